-- pgbench script, the baseline for walk.sql.
\set table random(0, :datasets - 1)
SELECT * FROM by_levels('mcp:' || 'dataset:(registered,estate,lake.table_' || :table || ')', 3);
