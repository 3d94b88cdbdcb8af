-- pgbench script: walks down the 12 stacked diamonds of graph.sql.
SELECT hops, from_ref, to_ref, origin, recorded_by, last_seen_at
FROM catalog_lineage('mcp:' || 'dataset:(registered,estate,lake.top_0)', 'downstream', 24);
