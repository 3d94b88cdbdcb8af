-- The responses about jobs and imports.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.job_responses AS SELECT * FROM json_each($json${
    "JobStatus": "'queued' | 'running' | 'succeeded' | 'failed'",
    "view_jobs": "Job",
    "get_job": "Job",
    "Job": {
        "@columns": "catalog.jobs", "kind": "-- Such as scan, profile, checks or import.", "status": "JobStatus",
        "target": "| null -- A connection, a reference or an address.", "started_at": "| null", "finished_at": "| null",
        "total": "| null -- Null while it is unknown.", "error": "| null",
        "result": "ScanJobResult | ProfileSummary | ConnectionProfileResult | ChecksJobResult | ImportJobResult | null"},
    "rpc_cancel_job": {
        "job": "integer", "kind": "string", "cancelled": "boolean -- False if the job had already ended.",
        "status": "'succeeded' | 'failed' -- A cancelled job has failed.", "error": "string | null"},
    "ScanJobResult": {
        "scans": [{
            "--": "The figures are null if the connection was dropped first.", "connection": "string", "status": "ScanStatus | null",
            "written": "integer | null", "changed": "integer | null", "removed": "integer | null"}]},
    "ConnectionProfileResult": {
        "--": "The result of profiling a connection's tables after a scan.",
        "profiled": "integer", "unchanged": "integer", "failed": "integer", "checked": "integer",
        "errors": [{"dataset": "ref", "error": "string"}]},
    "ChecksJobResult": {"status": "string -- The status that run_checks gave."},
    "ImportJobResult": {"...": "ImportSummary", "report_url?": "string -- Set if the import was started over HTTP."},

    "start_import": {"job": "integer -- It is also the id of the import.", "url": "string -- Where to poll the job."},
    "view_imports": "ImportRun",
    "get_import": "ImportRun",
    "list_imports": {"imports": "ImportRun[]", "next_offset": "NextOffset", "next_cursor": "NextCursor"},
    "ImportRun": {
        "@columns": "catalog.imports", "source": "ImportSource | null", "status": "JobStatus", "url": "| null",
        "started_at": "| null", "finished_at": "| null", "dry_run": "| null", "report": "ImportReport | null -- Null unless it succeeded.",
        "done": "| null", "total": "| null", "error": "| null"},
    "ImportSource": "'datahub' | 'dbt'",
    "ImportSummary": {"import_id": "integer", "source": "ImportSource", "dry_run": "boolean"},
    "ImportReport": {
        "...": "ImportSummary", "changesets": "integer[]",
        "definitions": "integer", "definitions_removed": "integer", "definitions_by_entity": "map<integer>",
        "datasets": "integer", "datasets_from_removed": "integer", "took_from_removed": "ref[]",
        "aspects_written": "integer", "aspects_removed": "integer", "aspects_unchanged": "integer", "aspects_kept": "integer",
        "lineage_edges": "integer", "column_edges": "integer", "edges_added": "integer", "edges_removed": "integer",
        "references_rewritten": "integer",
        "kept": [{
            "--": "An aspect that the import left alone, because someone else wrote it or uses it.",
            "ref": "ref", "aspect": "string", "written_by?": "string", "imported_from?": "string | null", "reason?": "string"}],
        "not_imported": "SkippedRecord[]", "parts_not_imported": [{"...": "SkippedRecord", "part": "string"}],
        "unresolved_urns": [{"urn": "string", "table": "string", "row": "integer", "ref": "ref"}],
        "unlisted": "map<integer> -- For each list that was truncated, how many entries it lacks."},
    "SkippedRecord": {"urn?": "string -- For DataHub.", "unique_id?": "string -- For dbt.", "reason": "string"},
    "rpc_rollback_import": {"rolled_back": "integer -- The import.", "changesets": "integer[]", "conflicts": "ImportConflict[]"},
    "ImportConflict": "RollbackConflict | RefusedRollback",
    "RefusedRollback": {"stands": "integer -- A changeset that could not be rolled back at all.", "reason": "string"}
}$json$);
COMMENT ON VIEW catalog_store.job_responses IS 'the schemas of responses about jobs and imports';
