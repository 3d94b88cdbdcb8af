-- The responses about lineage, impact, and the statements and events that it is recorded from.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.lineage_responses AS SELECT * FROM json_each($json${
    "EdgeOrigin": "string -- What wrote the edge: sql, view, routine, trigger, rule, script, registration, declared, openlineage, datahub, dbt or manual.",
    "EdgeKind": "'table' | 'indirect' | 'value' | 'copy'",
    "Lineage": {
        "upstream": "Edge[]", "downstream": "Edge[]", "truncated": "boolean",
        "withheld": "integer -- How many neighbours the caller may not see."},
    "Edge": {"from": "ref", "to": "ref", "hops": "integer", "origin": "EdgeOrigin", "recorded_by": "ref"},
    "rpc_lineage": "LineageStep",
    "LineageStep": {"@columns": "catalog_lineage", "direction": "'upstream' | 'downstream'", "origin": "EdgeOrigin", "kind": "EdgeKind"},
    "view_lineage": {"@columns": "catalog.lineage", "origin": "EdgeOrigin", "kind": "EdgeKind"},

    "rpc_add_edge": "EdgeEdit",
    "rpc_remove_edge": "EdgeEdit",
    "EdgeEdit": {
        "changeset_id": "integer | null -- Null if nothing changed, and for a dry run.", "from": "ref", "to": "ref",
        "edges": "integer -- How many edges were added or removed.", "dry_run?": "true"},

    "rpc_impact": {
        "ref": "ref", "dependents": "Dependent[]", "unresolved": "Dependent[] -- What may depend on it, each with a reason.",
        "also_dropped": "DroppedObject[] -- What the source would drop along with it, without an error.",
        "blind_spots": "string[] -- A sentence for each reason why there may be more dependents.",
        "owners": "Owner[] -- Whom to tell.",
        "data_products": "AffectedProduct[]",
        "recent_readers": [{"reader": "string", "reads": "integer", "last_read_at": "time"}],
        "withheld": "integer -- How many dependents the caller may not see.", "truncated": "boolean",
        "note?": "string -- Set if lineage is switched off."},
    "AffectedProduct": {"ref": "ref", "name": "string", "assets": "ref[]", "owners": "Owner[]"},
    "Dependent": {
        "ref": "ref", "hops": "integer", "through": "ref -- The entity before it on the way.", "owners": "Owner[]",
        "indirect?": "boolean -- Whether the column only filters, joins or groups its rows.", "reason?": "string",
        "dataset?": "ref", "cataloged?": "boolean", "removed?": "boolean",
        "via": "Via", "objects": "DependentObject[] -- The objects of it that the source knows to depend on something affected."},
    "Via": "'lineage' | 'foreign_key' | 'routine' | 'trigger' | 'policy' | 'same_table'",
    "ObjectKind": "string -- Such as view, routine, foreign_key, trigger, rule, policy, generated_column, index or publication.",
    "DependentObject": {"kind": "ObjectKind", "name": "string | null", "blocks": "boolean -- Whether it makes the source refuse the drop."},
    "DroppedObject": {"kind": "ObjectKind", "name": "string | null -- Null if it is hidden.", "dataset": "ref | null"},

    "rpc_check_migration": {
        "verdict": "Verdict", "statements": "integer", "findings": "MigrationFinding[]",
        "blind_spots": "string[] -- What the catalog cannot see.", "report": "string -- The same in Markdown."},
    "Verdict": "'safe' | 'breaking' | 'unknown'",
    "MigrationFinding": {
        "statement": "integer -- Its number, from 1.", "line": "integer", "sql": "string -- The start of the statement.",
        "action": "string -- Such as drop_column, or unread.", "ref": "ref | null", "severity": "Verdict", "message": "string",
        "dependents": "Dependent[]", "unresolved": "Dependent[] -- What may depend on it, each with a reason.",
        "owners": "Owner[] -- Whom to tell.",
        "data_products": "AffectedProduct[]",
        "withheld": "integer -- How many dependents the caller may not see.", "truncated": "boolean"},

    "rpc_enrich": "EnrichedTables",
    "rpc_enrich_dataset": "EnrichedTables | null -- Null for a null reference.",
    "EnrichedTables": {"tables": "EnrichedTable[]"},
    "CuratedSummary": {
        "name": "string", "description": "string | null", "tags": "string[]", "glossary_terms": "NamedRef[]",
        "classification": "Classification | null"},
    "EnrichedTable": {
        "...": "CuratedSummary", "ref": "ref", "path": "string[]", "type": "DatasetType", "removed": "boolean", "owners": "Owner[]",
        "domain": "NamedRef | null", "incidents": "Incident[] -- The open ones.", "columns": "EnrichedColumn[]"},
    "EnrichedColumn": {
        "...": "CuratedSummary, EffectiveLabel", "inherited": "boolean", "inherited_from?": "ref -- The column that this one is a copy of."},

    "rpc_sql_lineage": {
        "...": "StatementLineage", "statements?": "StatementLineage[] -- Set for several statements and for a DO block, which the other keys sum up."},
    "StatementLineage": {
        "--": "A table is an array of the parts of its name. A column has its own name as one more part.",
        "reads": "string[][]", "writes": "string[] | null", "columns": "map<string[][]> -- For each output, the columns that it is computed from.",
        "indirect": "string[][] -- The columns that only filter, join or group.", "unresolved": "string[]"},

    "rpc_execute": {
        "call": "ref | null", "columns": [{"name": "string", "type": "string"}], "rows": "any[][]", "truncated": "boolean",
        "update_count?": "integer", "enrichment?": "EnrichedTables | EnrichmentFailure",
        "error?": "string -- Set if the statement failed, and the option raise is false.", "sqlstate?": "string",
        "status?": "'failed' | 'unknown' -- Set with error. It is unknown if the source may have run the statement."},
    "EnrichmentFailure": {"tables": "EnrichedTable[]", "error": "string"},
    "CallDetails": {
        "via": "'execute' | 'record' | 'trino_event'", "sql": "string | null",
        "status": "'succeeded' | 'failed' | 'unknown' -- It is unknown if the source may have run it, but did not say so.",
        "error": "string | null", "parse_error": "string | null -- Why no lineage could be read from the SQL.", "writes": "ref | null",
        "duration_ms": "integer | null", "row_count": "integer | null", "source_user": "string | null", "query_id": "string | null"},
    "view_calls": {"@columns": "catalog.calls", "...": "CallDetails"},
    "Call": {
        "--": "A statement that ran on a source.", "...": "CallDetails", "ref": "ref", "entity": "'call'", "name": "string",
        "connection": "string", "called_at": "time", "author": "string", "reads": "ref[]", "lineage": "Lineage"},
    "FileOrScript": {"ref": "ref", "entity": "'resource' | 'asset' | 'script'", "name": "string", "lineage": "Lineage"},
    "rpc_promote_call": {"...": "WriteResult", "call": "ref", "datasets": "ref[]", "changes_applied": "integer"},

    "EdgeCounts": {
        "edges": "integer", "edges_added": "integer", "column_edges": "integer",
        "edges_refused": "integer -- Those that the caller has no right to record.",
        "unmatched": "ref[] -- The tables at their ends that are not cataloged."},
    "rpc_record_script_run": {
        "...": "EdgeCounts", "script": "ref", "unparsed": [{"query": "integer -- Its position, from 1.", "error": "string"}]},
    "rpc_record_trino_event": "RecordedTrinoEvent",
    "take_trino_event": "RecordedTrinoEvent",
    "RecordedTrinoEvent": {"...": "EdgeCounts", "call": "ref | null -- Null if the event is ignored.", "recorded": "boolean -- False for a duplicate too."},
    "rpc_record_openlineage": "RecordedOpenLineage",
    "take_openlineage": "RecordedOpenLineage",
    "RecordedOpenLineage": {
        "...": "EdgeCounts", "job": "ref | null", "pipeline?": "ref | null -- The job's dataset, if it has one.",
        "unmatched": [{
            "--": "A name that matches no cataloged dataset.", "namespace": "string", "name": "string",
            "ref?": "ref -- What it would be, if it belongs to a connection."}]},
    "rpc_unmatched_edges": {"edges": "integer", "ends": "integer", "listed": "UnmatchedEnd[] -- The 100 with the most edges."},
    "UnmatchedEnd": {
        "ref": "ref | null -- Null if it matches no connection.", "namespace": "string | null -- Set only if it matches no connection.",
        "name": "string", "edges": "integer", "recorded_by": "ref", "last_seen_at": "time"},
    "take_openlineage_batch": {
        "status": "'success' | 'partial_success'", "summary": {"received": "integer", "successful": "integer", "failed": "integer"},
        "failed_events": [{"index": "integer -- From 0.", "reason": "string", "retriable": "boolean"}]}
}$json$);
COMMENT ON VIEW catalog_store.lineage_responses IS 'the schemas of responses about lineage and calls';
