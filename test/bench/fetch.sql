-- pgbench script: fetches a random dataset.  The reference is split after its first colon, because pgbench
-- reads a colon followed by a word as a variable, even inside a string.
\set table random(0, :datasets - 1)
\set schema :table / 500
SELECT catalog_fetch('mcp:' || 'dataset:(trino,estate,lake.area_' || :schema || '.table_' || :table || ')');
