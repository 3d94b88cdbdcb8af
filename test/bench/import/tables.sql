-- Registers the tables that the generated entities of datahub-mock.mjs describe, so that the import can match them.
SELECT FROM generate_series(0, :datasets - 1, 1000) AS first, LATERAL (
    SELECT catalog_register('estate', jsonb_agg(jsonb_build_object(
        'path', ARRAY['lake', 'area_' || n / 500, 'table_' || n],
        'columns', (SELECT jsonb_agg(jsonb_build_object('name', 'c' || c, 'type', 'varchar')) FROM generate_series(0, 9) c))))
    FROM generate_series(first, first + 999) n) registered (result)
WHERE result IS NOT NULL;
CHECKPOINT;
