-- The public view of calls, which are the records of SQL statements that ran on sources.

CREATE VIEW catalog.calls WITH (security_barrier) AS
SELECT ('mcp:call:' || k.id)::@extschema@.mcp_ref AS ref, c.name AS connection, k.called_at, k.author, k.via,
       CASE WHEN k.succeeded THEN 'succeeded' WHEN k.is_unknown THEN 'unknown' ELSE 'failed' END AS status, k.sql, k.error, k.parse_error,
       ARRAY(SELECT r FROM unnest(k.reads::@extschema@.mcp_ref[]) AS r WHERE catalog.caller_sees(r)) AS reads,
       CASE WHEN catalog.caller_sees(k.writes) THEN k.writes::@extschema@.mcp_ref END AS writes,
       k.duration_ms, k.row_count, k.source_user, k.query_id, k.id
FROM catalog_store.call k
JOIN catalog_store.connection c ON c.id = k.connection_id
WHERE (SELECT catalog.caller_is_admin())
   OR (k.principal_id = ANY ((SELECT catalog.caller_as_author())::integer[])
       AND k.connection_id = ANY ((SELECT catalog.caller_reaches())::integer[]));
COMMENT ON VIEW catalog.calls IS 'the caller''s own calls; for administrators, all';
