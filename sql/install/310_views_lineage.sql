-- The public views of lineage and calls.

CREATE FUNCTION catalog.lineage_is_on() RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_lineage_is_on';
COMMENT ON FUNCTION catalog.lineage_is_on IS 'for the views: false while catalog.semantic_provider is noop';

CREATE VIEW catalog.lineage WITH (security_barrier) AS
SELECT from_ref, to_ref, origin, recorded_by, first_seen_at, last_seen_at, kind
FROM catalog_store.named_edge
WHERE kind <> 'indirect' AND cataloged AND (SELECT catalog.lineage_is_on())
  AND ((SELECT catalog.caller_is_admin()) OR (catalog.caller_sees(from_ref) AND catalog.caller_sees(to_ref)));
COMMENT ON VIEW catalog.lineage IS 'edges of which the caller may see both ends';

CREATE VIEW catalog.calls WITH (security_barrier) AS
SELECT ('mcp:call:' || k.id)::@extschema@.mcp_ref AS ref, c.name AS connection, k.called_at, k.author, k.via,
       CASE WHEN k.succeeded THEN 'succeeded' ELSE 'failed' END AS status, k.sql, k.error, k.parse_error,
       ARRAY(SELECT r FROM unnest(k.reads::@extschema@.mcp_ref[]) AS r WHERE catalog.caller_sees(r)) AS reads,
       CASE WHEN catalog.caller_sees(k.writes) THEN k.writes::@extschema@.mcp_ref END AS writes,
       k.duration_ms, k.row_count, k.source_user, k.query_id, k.id
FROM catalog_store.call k
JOIN catalog_store.connection c ON c.id = k.connection_id
WHERE (SELECT catalog.caller_is_admin())
   OR (k.principal_id = ANY ((SELECT catalog.caller_as_author())::integer[])
       AND k.connection_id = ANY ((SELECT catalog.caller_reaches())::integer[]));
COMMENT ON VIEW catalog.calls IS 'the caller''s own calls; for administrators, all';
