-- Set-up for the import's baseline: the aspects that datahub-mock.mjs generates, as lists of changes for
-- catalog_apply.  Each list is just within the limit of 100,000 changes.
CREATE TABLE changes (list jsonb);
ALTER TABLE changes ALTER list SET STORAGE EXTERNAL;
INSERT INTO changes
SELECT jsonb_agg(change || jsonb_build_object('ref', format('mcp:dataset:(trino,estate,lake.area_%s.table_%s)', n / 500, n)))
FROM generate_series(0, :datasets - 1) n, LATERAL (
    VALUES (jsonb_build_object('change_type', 'update_description', 'detail', 'Table ' || n)),
           (jsonb_build_object('change_type', 'set_custom_property', 'target', 'ordinal', 'detail', n::text)),
           (jsonb_build_object('change_type', 'add_tag', 'detail', 'group' || n % 10)),
           (jsonb_build_object('change_type', 'add_owner', 'detail', 'team' || n % 7))
    UNION ALL
    SELECT jsonb_build_object('change_type', 'update_description', 'column', 'c' || c, 'detail', format('Column %s of table %s', c, n))
    FROM generate_series(0, 9) c) AS c (change)
GROUP BY n / (100000 / 14);
