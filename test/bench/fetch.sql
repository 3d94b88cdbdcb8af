-- pgbench would take a colon before a word for a variable, even inside a string.
\set table random(0, :datasets - 1)
\set schema :table / 500
SELECT catalog_fetch('mcp:' || 'dataset:(trino,estate,lake.area_' || :schema || '.table_' || :table || ')');
