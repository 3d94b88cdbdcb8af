-- The responses about the event log.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.event_responses AS SELECT * FROM json_each($json${
    "view_events": "CatalogEvent",
    "rpc_events_since": "CatalogEvent",
    "rpc_events_before": "CatalogEvent",
    "CatalogEvent": {
        "@columns": "catalog.events",
        "cursor": "-- Its place in the order of commits. Pass the last one to go on.",
        "type": "-- Such as column.removed.",
        "ref": "| null -- Null if it is about a whole connection.",
        "actor": "-- A role, or 'scan'.",
        "breaking": "-- Whether it removes, renames or narrows something that had dependents.",
        "detail": "EventDetail",
        "connection": "| null",
        "subject": "| null -- The entity, or the dataset of a column."},
    "EventDetail": {
        "--": "Its keys depend on the type of event. A reference that is hidden from the caller is null.",
        "connection?": "string", "first_scan?": "true", "datasets?": "integer", "reason?": "string",
        "type?": "string | null", "previous_type?": "string | null", "definition_changed?": "boolean",
        "from_ref?": "ref | null", "to_ref?": "ref | null", "name_reused?": "boolean",
        "column?": "string", "to?": "string | null", "nullable?": "boolean", "previous_nullable?": "boolean",
        "key?": "'primary' | 'unique' | 'foreign'", "change?": "'added' | 'removed'", "columns?": "string[]", "references?": "ref | null",
        "changeset_id?": "integer", "action?": "string", "aspects?": "string[]", "id?": "string", "title?": "string",
        "rule?": "string", "severity?": "string | null", "status?": "string", "run?": "integer",
        "failing_rows?": "integer | null", "total_rows?": "integer | null",
        "error?": "string", "failures?": "integer", "run_id?": "string | null",
        "request_id?": "integer", "requester?": "string", "level?": "string",
        "insight_id?": "integer", "category?": "string | null"}
}$json$);
COMMENT ON VIEW catalog_store.event_responses IS 'the schemas of responses about the event log';
