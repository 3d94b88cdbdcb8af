-- pgbench script: walks three hops downstream from a random dataset.
\set table random(0, :datasets - 1)
SELECT hops, from_ref, to_ref, origin, recorded_by, last_seen_at
FROM catalog_lineage('mcp:' || 'dataset:(registered,estate,lake.table_' || :table || ')', 'downstream', 3);
