-- The responses about connections, scans, registrations and settings.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.connection_responses AS SELECT * FROM json_each($json${
    "view_connections": "Connection",
    "Connection": {
        "--": "Only administrators see options, secret_names, role, document_bytes and next_scan_at. Others get nulls.",
        "@columns": "catalog.connections", "options": "map<any> | null -- Its keys depend on the kind.", "secret_names": "| null",
        "role": "| null -- The role that reads this database.", "document_bytes": "| null", "next_scan_at": "| null"},
    "rpc_add_connection": "ConnectionSummary",
    "rpc_alter_connection": {
        "...": "ConnectionSummary", "secrets_changed": "boolean",
        "secrets_cleared": "boolean -- Whether the secrets were deleted because the address changed."},
    "ConnectionSummary": {
        "name": "string", "kind": "string", "options": "map<any> -- Its keys depend on the kind.", "secret_names": "string[]",
        "role?": "string -- The role that reads this database.", "document_bytes?": "integer"},
    "rpc_test_connection": {
        "connection": "string", "ok": "boolean", "detail?": "string -- What the source answered, if ok.",
        "error?": "string -- Why it failed, if not.", "sqlstate?": "string"},
    "rpc_drop_connection": {"name": "string", "dropped": "true", "datasets_removed": "integer"},
    "rpc_purge": {"name": "string", "purged": "true", "datasets_forgotten": "integer"},

    "view_source_kinds": "SourceKind",
    "SourceKind": {
        "@columns": "catalog.source_kinds", "dialect": "| null -- Null if it has no SQL.", "abilities": "SourceAbility[]",
        "form": "FormField[] -- The options and secrets that a form should show.", "position": "-- Its place in a list of choices."},
    "SourceAbility": "'scan' | 'profile' | 'execute' | 'local' -- With local, it can read this database.",
    "FormField": {
        "name": "string", "type": "'text' | 'address' | 'document' | 'boolean' | 'secret'", "label": "string",
        "hint": "string | null", "placeholder": "string | null"},

    "rpc_settings": "Settings",
    "rpc_update_settings": "Settings",
    "get_settings": "Settings",
    "update_settings": "Settings",
    "Settings": {
        "scan_interval": "string -- A duration, such as 6h.",
        "exclusions": "map<string> -- For each connection, the paths that its scans leave out.",
        "retention": "map<string> -- For each kind of record that is not kept for ever, a duration such as 365d."},

    "ScanStatus": "'ok' | 'partial' | 'failed' -- A partial scan could not read some parts of its source.",
    "view_scans": "Scan",
    "view_scan_history": "Scan",
    "Scan": {
        "@columns": "catalog.scans", "status": "ScanStatus", "error": "| null", "warnings": "string[]",
        "written": "-- The datasets that the source declared.", "changed": "-- Those of them that were new or different.",
        "unread": [{"--": "A part of the source that could not be read.", "path": "string", "error": "string"}],
        "last_success_at": "| null", "read_ms": "| null", "write_ms": "| null"},
    "view_scan_progress": "ScanProgress",
    "ScanProgress": {
        "@columns": "catalog.scan_progress", "connection": "| null -- Null until a new connection is committed.",
        "phase": "'reading' | 'writing' | 'describing'", "datasets_total": "| null -- Null while it is unknown."},
    "list_scans": {"scans": "Scan[]", "running": "ScanProgress[]"},
    "rpc_request_scan": "RequestedScan",
    "start_scan": {"...": "RequestedScan", "url": "string -- Where to poll the job."},
    "RequestedScan": {"job": "integer", "requested": "string[] -- The names of the connections."},

    "rpc_register": {
        "connection": "string", "written": "integer", "changed": "integer", "ref?": "ref -- Set if one dataset was given, and not an array.",
        "unmatched?": "ref[] -- If upstream was given: the datasets in it that are not cataloged."},
    "rpc_unregister": {"ref": "ref", "removed": "true", "changed": "integer -- 0 if it was removed already."},

    "view_documents": "DocumentRow",
    "DocumentRow": {"--": "The schema document of an API connection, without its text.", "@columns": "catalog.documents"},
    "list_documents": {"documents": "DocumentRow[]"},
    "rpc_download_document": "string | null -- Null for a null reference.",
    "download_document": "any -- The document as a file, under its own media type: YAML, JSON or GraphQL SDL."
}$json$);
COMMENT ON VIEW catalog_store.connection_responses IS 'the schemas of responses about connections and scans';
