-- pgbench script: fetches one of the 1,000 datasets that grants.sql grants to the roles group_0 to group_19.
\set table 2 * (1000 * random(0, 49) + random(0, 19))
\set schema :table / 500
SELECT catalog_fetch('mcp:' || 'dataset:(trino,estate,lake.area_' || :schema || '.table_' || :table || ')');
