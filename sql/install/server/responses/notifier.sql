-- The responses about notifiers.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.notifier_responses AS SELECT * FROM json_each($json${
    "view_notifiers": "Notifier",
    "Notifier": {
        "@columns": "catalog.notifiers", "options": "map<any> -- As they were given.", "format": "NotifierFormat",
        "status": "'ok' | 'failing' | 'gone' | 'lapsed'", "pending": "-- The events that wait and match its filters, counted up to 10,000.",
        "last_error": "| null", "retry_at": "| null", "last_success_at": "| null"},
    "NotifierFormat": "'json' | 'slack'",
    "view_deliveries": "Delivery",
    "Delivery": {
        "@columns": "catalog.deliveries", "first_cursor": "| null", "last_cursor": "| null",
        "status": "| null -- The HTTP status, if a reply came.", "error": "| null -- Null if the batch was delivered."},
    "rpc_add_notifier": {
        "name": "string", "options": "map<any>", "format": "NotifierFormat", "role": "string", "signed": "boolean", "cursor": "integer"},
    "rpc_drop_notifier": {"name": "string", "dropped": "true", "cursor": "integer -- How far it had come."},
    "rpc_test_notifier": {
        "notifier": "string", "ok": "boolean", "status?": "integer -- The HTTP status, if a reply came.", "error?": "string"}
}$json$);
COMMENT ON VIEW catalog_store.notifier_responses IS 'the schemas of responses about notifiers';
