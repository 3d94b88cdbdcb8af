-- Set-up for the apply benchmarks: two tables whose 5 and 5,000 columns are all tagged, for tag.sql, and the table
-- "bulk", which holds ready-made lists of 1,000 and 10,000 changes.
SELECT catalog_add_connection('widths', 'registered');
SELECT count(catalog_register('widths', jsonb_build_object('path', ARRAY['of_' || width], 'columns',
    (SELECT jsonb_agg(jsonb_build_object('name', 'c' || n, 'type', 'bigint')) FROM generate_series(1, width) n))))
FROM unnest('{5, 5000}'::int[]) width;
SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object('ref', ref, 'change_type', 'add_tag', 'detail', 'pii'))) -> 'aspects_written'
FROM catalog.columns WHERE mcp_ref_connection(ref) = 'widths';

CREATE TABLE bulk AS
SELECT size, (SELECT jsonb_agg(jsonb_build_object('ref', ref, 'change_type', 'update_description', 'detail', 'The ' || name))
              FROM (SELECT ref, name FROM catalog.columns WHERE mcp_ref_connection(ref) = 'estate' LIMIT size) c) AS changes
FROM unnest('{1000, 10000}'::int[]) size;
