-- The responses about watches and the inbox.  server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.inbox_responses AS SELECT * FROM json_each($json${
    "view_watches": "Watch",
    "Watch": {
        "@columns": "catalog.watches", "types": "| null -- The types of event that it is limited to, or null for all.",
        "upstream": "-- Whether it also covers all that feeds the entity."},
    "rpc_watch": {"ref": "ref", "types": "string[] | null", "upstream": "boolean"},
    "rpc_unwatch": {"ref": "ref", "was_watched": "boolean"},

    "view_inbox": "InboxEvent",
    "InboxEvent": {
        "@columns": "catalog.inbox", "detail": "EventDetail", "ref": "| null", "subject": "| null",
        "connection": "| null", "why": "'watched' | 'upstream' | 'to_decide' | 'to_review' | 'your_request'",
        "watch": "| null -- The watched entity, if a watch covers the event."},

    "rpc_unread": "Unread",
    "rpc_mark_read": "Unread",
    "Unread": {
        "unread": "integer -- Counted up to 100.", "more": "boolean -- Whether there are more than were counted.",
        "incomplete": "boolean -- Whether the watches cover so many datasets that some are left out."}
}$json$);
COMMENT ON VIEW catalog_store.inbox_responses IS 'the schemas of responses about watches and the inbox';
