-- The public view of connections.

CREATE VIEW catalog.connections WITH (security_barrier) AS
SELECT c.name, c.kind, c.governed, c.paused,
       CASE WHEN a.admin THEN c.options END AS options,
       CASE WHEN a.admin THEN c.secret_names END AS secret_names,
       CASE WHEN a.admin THEN (SELECT name FROM catalog_store.principal WHERE id = c.principal_id) END AS role,
       CASE WHEN a.admin THEN octet_length(c.document) END AS document_bytes,
       CASE WHEN a.admin THEN (SELECT due_at FROM catalog_store.schedule WHERE connection_id = c.id) END AS next_scan_at,
       c.created_at
FROM catalog_store.connection c, (SELECT (SELECT catalog.caller_is_admin()) AS admin) a
WHERE c.dropped_at IS NULL AND c.id = ANY ((SELECT catalog.caller_reaches())::integer[]);
COMMENT ON VIEW catalog.connections IS 'connections that the caller reaches; their set-up is for administrators';
