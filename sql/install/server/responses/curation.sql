-- The responses about aspects, changesets and their history.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.curation_responses AS SELECT * FROM json_each($json${
    "Aspects": {
        "--": "What was curated. An aspect that has no value is left out.",
        "description?": {"...": "AspectVersion", "value": "string"},
        "tags?": {"...": "AspectVersion", "value": "string[]"},
        "glossary_terms?": {"...": "AspectVersion", "value": "NamedRef[]"},
        "owners?": {"...": "AspectVersion", "value": "Owner[]"},
        "domain?": {"...": "AspectVersion", "value": "NamedRef"},
        "classification?": {"...": "AspectVersion", "value": "Classification"},
        "custom_properties?": {"...": "AspectVersion", "value": "map<string>"},
        "structured_properties?": {"...": "AspectVersion", "value": "map<Scalar[]>"},
        "documentation?": {"...": "AspectVersion", "value": "DocumentationLink[]"},
        "curated_queries?": {"...": "AspectVersion", "value": "CuratedQuery[]"},
        "incidents?": {"...": "AspectVersion", "value": "Incident[]"},
        "context_documents?": {"...": "AspectVersion", "value": "ContextDocument[]"}},
    "AspectVersion": {"version": "integer", "written_by": "string", "written_at": "time"},
    "AspectValue": "string | string[] | NamedRef | NamedRef[] | Owner[] | map<string> | map<Scalar[]> | DocumentationLink[] | CuratedQuery[] | Incident[] | ContextDocument[] | DefinitionRecord | PageRecord | Asset[] | Mapping[] | Rule[] -- Its shape depends on the aspect.",

    "Scalar": "string | number | boolean",
    "NamedRef": {"ref": "ref", "name": "string"},
    "Owner": {"id": "string", "type": "string -- Such as TECHNICAL_OWNER."},
    "Classification": "'PUBLIC' | 'INTERNAL' | 'CONFIDENTIAL' | 'RESTRICTED'",
    "DocumentationLink": {"url": "string", "description": "string | null"},
    "CuratedQuery": {"id": "string", "name": "string", "sql": "string", "description": "string | null"},
    "Incident": {
        "id": "string", "title": "string", "description": "string | null", "status": "'open' | 'resolved'",
        "resolution?": "string", "rule?": "string -- The quality rule that raised it."},
    "ContextDocument": {"id": "string", "title": "string", "content": "string -- Markdown."},

    "WriteResult": {
        "changeset_id": "integer | null -- Null if nothing changed, and for a dry run.", "aspects_written": "integer"},
    "DryRun": {
        "dry_run?": "true",
        "changes?": [{
            "--": "What a dry run would write.",
            "ref": "ref", "aspect": "string", "before": "AspectValue | null", "after": "AspectValue | null"}]},
    "rpc_apply": {
        "...": "WriteResult, DryRun", "changes_applied": "integer",
        "resulting_state": "Aspects | null -- Null if the call names no entity of its own.",
        "errors?": [{
            "--": "A change that a dry run found to be invalid.", "position": "integer -- From 1.",
            "sqlstate": "string", "message": "string", "detail": "string | null", "hint": "string | null"}]},
    "rpc_rollback": "Rollback",
    "rpc_rollback_change": "Rollback",
    "Rollback": {"...": "WriteResult, DryRun", "rolled_back": "integer -- The changeset.", "conflicts": "RollbackConflict[]"},
    "RollbackConflict": {
        "--": "An aspect that is left as it is, because a later changeset wrote it.",
        "ref": "ref", "aspect": "string", "changeset_id": "integer"},
    "rpc_move": {
        "...": "WriteResult, DryRun", "from": "ref", "to": "ref", "datasets_moved": "integer",
        "unmatched": "ref[] -- What has no counterpart at the destination."},
    "rpc_follow_renames": {
        "...": "WriteResult, DryRun", "followed": "RenamedNames[]",
        "skipped": "RenamedNames[] -- The renames whose new name is gone.",
        "has_more": "boolean -- Whether there are more renames than one call follows."},
    "RenamedNames": {"from_ref": "ref", "to_ref": "ref"},
    "view_renames": "Rename",
    "Rename": {
        "--": "A dataset or column that was renamed at its source.", "@columns": "catalog.renames",
        "name_reused": "-- Whether the old name is, or has been, in use again.",
        "changeset_id": "| null -- The changeset in which it was followed."},

    "view_aspects": {"@columns": "catalog.aspects", "value": "AspectValue", "dormant": "-- Whether its column no longer exists."},
    "ChangedValue": {
        "previous": "AspectValue | null -- Null if the aspect had no value.", "value": "AspectValue | null -- Null if it was removed."},
    "rpc_history": {"@columns": "catalog_history", "...": "ChangedValue"},
    "rpc_history_page": {"@columns": "catalog_history_page", "...": "ChangedValue", "change_id": "-- Pass the last one as the cursor to go on."},
    "rpc_changes_since": {"@columns": "catalog_changes_since", "...": "ChangedValue", "cursor": "-- Pass the last one to go on."},
    "view_changes": "ChangeRow",
    "ChangeRow": {"@columns": "catalog.changes", "...": "ChangedValue", "subject": "-- The entity, or the dataset of a column."},
    "view_changesets": "Changeset",
    "Changeset": {
        "@columns": "catalog.changesets", "token_name": "| null", "note": "| null",
        "rolls_back": "| null -- The changeset that this one rolls back.", "last_rollback": "| null -- The last one that rolled this one back."}
}$json$);
COMMENT ON VIEW catalog_store.curation_responses IS 'the schemas of responses about curation';
