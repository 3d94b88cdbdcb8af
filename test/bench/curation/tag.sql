-- pgbench script: tags a random column of the table that has :width columns.  It rolls back, so the tag is always new.
\set column random(1, :width)
BEGIN;
SELECT catalog_apply('mcp:' || 'dataset:(registered,widths,of_' || :width || ')',
                     jsonb_build_object('change_type', 'add_tag', 'column', 'c' || :column, 'detail', 'audited'));
ROLLBACK;
