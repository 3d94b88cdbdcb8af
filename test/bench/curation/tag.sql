-- Rolled back, so that each one is a new tag on the column.
\set column random(1, :width)
BEGIN;
SELECT catalog_apply('mcp:' || 'dataset:(registered,widths,of_' || :width || ')',
                     jsonb_build_object('change_type', 'add_tag', 'column', 'c' || :column, 'detail', 'audited'));
ROLLBACK;
