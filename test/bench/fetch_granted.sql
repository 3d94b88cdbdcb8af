-- One of the 1,000 datasets that the first 20 groups of grants.sql see.
\set table 2 * (1000 * random(0, 49) + random(0, 19))
\set schema :table / 500
SELECT catalog_fetch('mcp:' || 'dataset:(trino,estate,lake.area_' || :schema || '.table_' || :table || ')');
