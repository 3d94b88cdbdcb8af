-- pgbench script: gives a random dataset a new description.
\set table random(0, :datasets - 1)
\set schema :table / 500
\set edition random(1, 1000000000)
SELECT catalog_apply('mcp:' || 'dataset:(trino,estate,lake.area_' || :schema || '.table_' || :table || ')',
                     jsonb_build_object('change_type', 'update_description', 'detail', 'Edition ' || :edition));
