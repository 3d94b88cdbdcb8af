-- The public views of connections and of their kinds.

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
COMMENT ON VIEW catalog.connections IS 'the connections that are visible to the caller; only administrators see their configuration';

-- A view's functions run with the reader's privileges, so this one cannot be in catalog_store.
CREATE FUNCTION catalog.registered_kinds() RETURNS jsonb
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_registered_kinds';
COMMENT ON FUNCTION catalog.registered_kinds IS 'the rows of catalog.source_kinds, as a JSON array';

CREATE VIEW catalog.source_kinds WITH (security_barrier) AS
SELECT * FROM jsonb_to_recordset(catalog.registered_kinds())
    AS k (kind text, options text[], secrets text[], dialect text, abilities text[], label text, form jsonb, "position" integer)
WHERE (SELECT catalog.caller_sees('mcp:tag:any'));    -- any tag is visible to an administrator, and to a role with a persona
COMMENT ON VIEW catalog.source_kinds IS 'the kinds of connection, with the options and secrets that each takes and what it can do';
