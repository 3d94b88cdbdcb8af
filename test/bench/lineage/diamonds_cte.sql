-- pgbench script, the baseline for diamonds.sql.
SELECT * FROM by_paths('mcp:' || 'dataset:(registered,estate,lake.top_0)', 24);
