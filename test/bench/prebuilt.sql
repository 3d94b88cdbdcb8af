-- pgbench script, the baseline for fetch.sql: reads the same document by primary key from the table of readers.sql.
\set table random(0, :datasets - 1)
\set schema :table / 500
SELECT document FROM prebuilt WHERE ref = 'mcp:' || 'dataset:(trino,estate,lake.area_' || :schema || '.table_' || :table || ')';
