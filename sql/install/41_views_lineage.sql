-- The public views of lineage.

CREATE VIEW catalog.lineage WITH (security_barrier) AS
SELECT from_ref, to_ref, origin, recorded_by, first_seen_at, last_seen_at
FROM catalog_store.named_edge
WHERE to_connection_id = ANY ((SELECT catalog.caller_discovers())::integer[]);
COMMENT ON VIEW catalog.lineage IS 'edges into datasets that the caller may see';
