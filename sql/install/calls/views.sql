-- The public view of calls, which are the records of SQL statements that ran on sources.

-- An administrator reads the part whose "reader" is '', which is no role's name.  Anyone else reads the other part, which
-- has indexes by author.  See curation/views.sql for parts and for greatest().  OFFSET 0 makes the planner look up the
-- connection of each call in turn, and so keep the order of the calls.
CREATE VIEW catalog.calls WITH (security_barrier) AS
SELECT ('mcp:call:' || k.sorted_id::text)::@extschema@.mcp_ref AS ref, c.name AS connection, k.sorted_at AS called_at, k.author, k.via,
       CASE WHEN k.succeeded THEN 'succeeded' WHEN k.is_unknown THEN 'unknown' ELSE 'failed' END AS status, k.sql, k.error, k.parse_error,
       ARRAY(SELECT r FROM unnest(k.reads::@extschema@.mcp_ref[]) AS r WHERE catalog.caller_sees(r)) AS reads,
       CASE WHEN catalog.caller_sees(k.writes) THEN k.writes::@extschema@.mcp_ref END AS writes,
       k.duration_ms, k.row_count, k.source_user, k.query_id, k.sorted_id AS id
FROM (SELECT '' AS reader, id AS sorted_id, called_at AS sorted_at, * FROM catalog_store.call
      UNION ALL SELECT author, greatest(id), greatest(called_at), * FROM catalog_store.call) k,
     LATERAL (SELECT name FROM catalog_store.connection WHERE id = k.connection_id OFFSET 0) c
WHERE k.reader = (SELECT CASE WHEN catalog.caller_is_admin() THEN '' ELSE catalog.caller_name() END)
  AND ((SELECT catalog.caller_is_admin())
       OR (k.principal_id = ANY ((SELECT catalog.caller_as_author())::integer[])
           AND k.connection_id = ANY ((SELECT catalog.caller_reaches())::integer[])))
  AND catalog.takes_order_or(k.sorted_id) AND catalog.implied(c.name, k.connection_id = catalog.connection_id(c.name));
COMMENT ON VIEW catalog.calls IS 'the caller''s own calls; for administrators, all';
