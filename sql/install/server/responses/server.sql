-- The responses about the server itself: errors, probes, health and MCP.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.server_responses AS SELECT * FROM json_each($json${
    "Problem": {
        "--": "An error, as in RFC 9457.", "type": "string", "title": "string", "status": "integer", "detail": "string",
        "sqlstate?": "string", "hint?": "string"},
    "NextOffset": "integer | null -- The offset of the next page, or null on the last.",
    "NextCursor": "string | null -- The cursor from which to ask for the next page, or null on the last.",

    "healthz": {"status": "'ok'"},
    "readyz": {"status": "'ready'"},
    "metrics": "string -- Prometheus's text format.",
    "openapi": {"openapi": "string -- The version of OpenAPI.", "info": "map<string>", "paths": "map<any>", "*": "any"},

    "rpc_health": {
        "ready": "boolean", "authorization": "string -- ok, or the error.", "structure": "string -- ok, or the error.",
        "enrichment": "string -- ok, off, or the error.", "worker": "'running' | 'starting' | 'off' | 'standby' | 'not preloaded'",
        "search_index": "SearchIndexHealth | SearchIndexFailure", "activated": "boolean | null -- False until a restored catalog is resumed.",
        "failed_scans": "string[] | null", "overdue_scans": "string[] | null", "note": "string | null", "checked_at": "time",
        "failed_notifiers": "string[] | null", "overdue_notifiers": "string[] | null"},
    "SearchIndexHealth": {
        "built": "boolean", "entries": "integer", "segments": "integer", "bytes": "integer",
        "queued": "integer -- Changes that wait to be merged into the index.", "lag_seconds": "number -- The age of the oldest.",
        "folded_at": "time | null -- The last merge.", "rebuilt_at": "time | null"},
    "SearchIndexFailure": {"error": "string"},
    "rpc_resume": {"activated": "true", "roles_bound": "string[]", "roles_missing": "string[] -- Stored roles that this cluster lacks."},
    "rpc_reindex": {"indexed": "integer"},
    "rpc_oversized": "OversizedValue",
    "OversizedValue": {
        "@columns": "catalog_oversized", "kind": "-- What sort of value it is, such as suggested_changes or history.",
        "bytes": "-- Its size with all numbers written out.", "depth": "-- Its levels of nesting."},
    "rpc_clear_oversized": {"cleared": "integer", "by_kind": "map<integer>"},

    "mcp": "McpResponse | McpResponse[] -- An array answers a batch.",
    "McpResponse": {
        "--": "A JSON-RPC response, with a result or an error.", "jsonrpc": "'2.0'", "id?": "string | number",
        "result?": "map<any> -- As the Model Context Protocol defines it for the method.",
        "error?": {"code": "integer", "message": "string", "data?": "map<any>"}}
}$json$);
COMMENT ON VIEW catalog_store.server_responses IS 'the schemas of responses about the server itself';
