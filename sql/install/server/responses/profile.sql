-- The responses about profiles, quality checks and the health of data products.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.profile_responses AS SELECT * FROM json_each($json${
    "rpc_request_profile": "RequestedProfile",
    "start_profile": {"...": "RequestedProfile", "url": "string -- Where to poll the job."},
    "RequestedProfile": {"job": "integer", "ref": "ref", "status": "'queued'"},

    "ProfileSummary": {"profiled_at": "time", "row_count": "integer", "sampled": "boolean"},
    "rpc_last_profile": "Profile | null -- Null if the dataset was never profiled, or is not visible.",
    "Profile": {
        "...": "ProfileSummary", "ref": "ref", "size_bytes": "integer | null", "column_count": "integer", "sample": "Sample | null",
        "last_modified": "time | null -- Null if the source does not tell.",
        "modified_between": "OptionalTime[] -- The earliest and the latest time at which it can have last changed.",
        "growth_rate": "number | null -- Rows a day.", "schema_stability": "integer -- Changes of columns in the last 90 days.",
        "estimated": "string[] -- The keys whose values are estimates.", "columns": "ColumnProfile[]"},
    "OptionalTime": "time | null",
    "Sample": {
        "rows": "integer | null", "fraction": "number | null", "confidence": "number",
        "ratio_margin": "number -- The margin of error of a ratio.", "row_count_margin": "integer"},
    "ColumnProfile": {
        "--": "A figure is null if it does not apply to the type, could not be read, or is withheld.",
        "name": "string", "type": "string", "error?": "string", "estimated": "string[] -- The keys whose values are estimates.",
        "null_count": "integer | null", "null_ratio": "number | null", "non_finite_count?": "integer",
        "distinct_count": "integer | null", "distinct_ratio": "number | null", "distinct_range?": "integer[] -- Its bounds, for a sample.",
        "min": "number | string | null", "max": "number | string | null", "mean": "number | null", "mean_margin?": "number",
        "median": "number | null", "stddev": "number | null", "min_length": "integer | null", "max_length": "integer | null",
        "histogram": "Histogram | null", "top_values": "TopValue[] | null", "patterns": "PatternCount[] | null",
        "values_withheld": "'restricted' | 'sensitive' | 'permission' | null -- Why the figures that reveal values are null.",
        "sensitive": "SensitiveFinding | null"},
    "Histogram": {"buckets": "Bucket[]"},
    "Bucket": {"min": "number", "max": "number", "count": "integer"},
    "TopValue": {
        "value": "string | number | boolean | null", "count": "integer", "pattern?": "string -- Set in place of a value that looks sensitive."},
    "PatternCount": {"pattern": "string -- Such as email or uuid.", "count": "integer", "percentage": "number -- From 0 to 1."},
    "SensitiveFinding": {
        "kind": "string -- Such as email or card_number.", "confidence": "number", "evidence": "string[] -- name, values or both.",
        "tags": "string[]", "classification": "Classification", "insight": "ref | null -- The insight that proposes them."},
    "view_profile_history": {"@columns": "catalog.profile_history", "size_bytes": "| null"},

    "CheckStatus": "'passed' | 'failed' | 'error' | 'unreachable' | 'pending' -- A pending rule has not run yet.",
    "CheckOutcome": {"severity": "string | null", "status": "CheckStatus", "failing_rows": "integer | null", "total_rows": "integer | null"},
    "Check": {"--": "A rule with its last result.", "...": "CheckOutcome", "rule": "string", "checked_at": "time | null"},
    "CheckRun": {"...": "CheckOutcome", "dataset": "ref", "rule": "string | null -- Null for a dataset with no rules.", "error": "string | null"},
    "view_check_runs": {"@columns": "catalog.check_runs", "...": "CheckRun", "reached": "-- Whether the source answered."},
    "Quality": {
        "--": "Each figure is from 0 to 1.",
        "score": "number | null", "validity": "number | null", "completeness": "number | null", "checks": "Check[]"},
    "rpc_run_checks": {
        "ref": "ref", "status": "'passed' | 'failed' | 'error' | 'unreachable' | 'skipped'", "score": "number | null",
        "checks": "CheckRun[]", "skipped": [{"dataset": "ref", "reason": "string"}], "health?": "ProductHealth"},

    "ProductHealth": {
        "score": "number | null -- The mean quality score of its assets.", "checks": [{"...": "Check", "dataset": "ref"}],
        "sla": {
            "freshness": {"--": "The age of the data, in seconds.", "...": "ServiceLevel", "as_of": "time | null"},
            "availability": {"--": "The share of runs that reached the source.", "...": "ServiceLevel", "runs": "integer"},
            "quality_score": "ServiceLevel"}},
    "ServiceLevel": {"target": "string | number | null", "actual": "number | null", "met": "boolean | null -- Null if it is unknown."}
}$json$);
COMMENT ON VIEW catalog_store.profile_responses IS 'the schemas of responses about profiles and quality';
