-- The responses about datasets: fetching, browsing, schema history and search.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.dataset_responses AS SELECT * FROM json_each($json${
    "rpc_fetch": "Entity",
    "Entity": "Dataset | Column | Space | SchemaDocument | Definition | Page | Insight | Memory | Call | FileOrScript -- The key entity says which.",

    "DatasetType": "string -- Such as table, partitioned_table, view, materialized_view, operation, query or mutation.",
    "DatasetClass": "'data' | 'routine' | 'dashboard' | 'chart' | 'pipeline' -- Tables, views and API operations are data.",
    "RemovalReason": "'gone' | 'excluded' | 'unregistered' | 'connection_dropped'",
    "InConnection": {"ref": "ref", "kind": "string -- The kind of its connection.", "connection": "string", "name": "string"},
    "Enrichment": {
        "description": "string | null -- The curated description, or else the source's comment.",
        "aspects": "Aspects", "lineage": "Lineage", "popularity?": "integer -- How often the dataset was read lately.",
        "enrichment_error?": "string -- Set if curation and lineage could not be read, and are therefore empty."},
    "DirectGrant": {"grantee": "string", "level": "AccessLevel"},

    "Dataset": {
        "...": "InConnection, Enrichment", "entity": "'dataset'", "path": "string[]", "type": "DatasetType", "schema_version": "integer",
        "class": "DatasetClass", "url": "string | null -- Where people open it in a browser.",
        "comment": "string | null -- The source's own comment.", "structure": "Structure", "columns": "DatasetColumn[]",
        "grants": "DirectGrant[]", "schema_document": "ref | null", "references": "ref[] -- The schema document, if there is one.",
        "removed": "boolean", "removed_at?": "time | null", "removed_reason?": "RemovalReason | null", "renamed_to?": "ref | null",
        "error?": "string -- Set if the last scan could not read all of it.",
        "profile?": "ProfileSummary | null", "quality?": "Quality | null",
        "runs?": "PipelineRun[] -- The last runs of a pipeline, latest first.",
        "job_lineage?": "Lineage -- The edges that a pipeline's runs recorded, all listed as downstream."},
    "PipelineRun": {
        "run_id": "string", "status": "'running' | 'succeeded' | 'failed' | 'aborted'", "started_at": "time | null",
        "finished_at": "time | null"},
    "DatasetColumn": {
        "...": "UserType, EffectiveLabel", "ref": "ref", "name": "string", "type": "string", "nullable": "boolean",
        "comment": "string | null -- The source's own comment.", "aspects": "Aspects"},
    "EffectiveLabel": {
        "--": "What a column has itself, or inherits. The keys are absent if curation could not be read.",
        "effective_classification?": "Classification | null", "effective_tags?": "string[] -- Its own tags, and the sensitive ones that it inherits.",
        "sensitivity_from?": "ref | null -- Set if it inherits: the column or dataset that it inherits from, or null if that is hidden."},
    "UserType": {"labels?": "string[] -- The values of an enum, in order.", "base_type?": "string -- The type that a domain is based on."},
    "Structure": {
        "--": "What the source declares. The optional keys depend on the kind of source.",
        "primary_key": "string[]", "unique_keys?": "string[][]", "foreign_keys": "ForeignKey[]", "partitioning": "Partitioning | null",
        "referenced_by?": {
            "--": "The foreign keys that point at it, if there are any.", "keys": "ReferencingKey[]",
            "withheld": "integer -- How many the caller may not see.", "truncated": "boolean"},
        "without_overlaps?": "string[][] -- The keys whose last column is WITHOUT OVERLAPS.",
        "not_valid_not_null?": "string[] -- The columns whose NOT NULL constraint was not checked for older rows.",
        "types?": "map<UserType> -- The enums and domains among the types of its columns.",
        "location": "string | null", "format?": "string | null -- The format of its files.",
        "row_count": "integer | null -- An estimate.", "size_bytes": "integer | null",
        "definition": "string | null -- The SQL of a view or a routine.",
        "definition_withheld?": "true -- The SQL names a dataset that the caller may not see.",
        "language?": "string -- The language of a routine.",
        "routine?": {"parameters": "string[] -- Their names. An unnamed one is empty.", "triggers": [{"name": "string", "table": "ref"}]},
        "rules?": [{"name": "string", "definition": "string | null -- Null if it names a dataset that the caller may not see."}],
        "method?": "string -- The HTTP method of an API operation.", "path?": "string -- Its URL path.",
        "parameters?": "OperationParameter[]", "tags?": "string[] -- Its tags in the API's document.", "deprecated?": "boolean",
        "returns?": "string -- The type of a GraphQL field.", "namespace?": "boolean -- Whether that field only groups others.",
        "deprecation_reason?": "string | null"},
    "ForeignKey": {
        "name": "string", "columns": "string[]", "references": "ref", "referenced_columns": "string[]",
        "not_valid?": "true -- Older rows were not checked.", "not_enforced?": "true", "period?": "true -- Its last column is a PERIOD."},
    "ReferencingKey": {"...": "ForeignKey", "dataset": "ref -- The dataset that has the key."},
    "Partitioning": {
        "columns": "string[]", "type?": "string -- On PostgreSQL: range, list or hash.",
        "expression?": "string -- On PostgreSQL: the whole key.", "transforms?": "string[] -- On Iceberg: the key's fields."},
    "OperationParameter": {
        "name": "string | null", "in": "string | null -- Such as path, query or header.", "required": "boolean",
        "type": "string | null", "description": "string | null"},

    "Column": {
        "...": "InConnection, Enrichment, DatasetColumn", "entity": "'column'", "dataset": "ref",
        "path": "string[] -- The path of its dataset.", "position": "integer -- From 1.", "removed": "boolean"},
    "Space": {
        "--": "A database or a schema.", "...": "InConnection", "entity": "'space'", "path": "string[]", "dataset_count": "integer",
        "comment?": "string -- The source's own comment.", "owners": "string[]", "grants": "DirectGrant[]"},
    "SchemaDocument": {
        "...": "InConnection", "entity": "'schema_document'", "media_type": "string", "version": "integer", "updated_at": "time",
        "size_bytes": "integer", "body": "string", "note?": "string -- Set if the body was truncated."},

    "view_datasets": "DatasetRow",
    "DatasetRow": {
        "@columns": "catalog.datasets", "type": "DatasetType", "comment": "| null -- The source's own comment.",
        "description": "| null -- The curated description.", "classification": "Classification | null",
        "row_count": "| null -- An estimate.", "size_bytes": "| null", "error": "| null -- Set if the last scan could not read all of it.",
        "removed_reason": "RemovalReason | null", "removed_at": "| null", "renamed_to": "| null"},
    "view_all_datasets": "AllDatasetRow",
    "AllDatasetRow": {
        "@columns": "catalog.all_datasets", "type": "DatasetType", "class": "DatasetClass", "comment": "| null -- The source's own comment.",
        "description": "| null -- The curated description.", "classification": "Classification | null",
        "row_count": "| null -- An estimate.", "size_bytes": "| null", "error": "| null -- Set if the last scan could not read all of it.",
        "removed_reason": "RemovalReason | null", "removed_at": "| null", "renamed_to": "| null", "url": "| null", "domain": "| null"},
    "view_columns": "ColumnRow",
    "ColumnRow": {
        "@columns": "catalog.columns", "comment": "| null -- The source's own comment.",
        "description": "| null -- The curated description.", "classification": "Classification | null"},
    "view_sensitive_columns": "SensitiveColumn",
    "SensitiveColumn": {
        "@columns": "catalog.sensitive_columns", "classification": "Classification | null",
        "inherited_from": "| null -- Null if it inherits nothing, or from something hidden."},

    "rpc_resolve": "ref | null -- Null for a null name.",
    "rpc_browse": "BrowseRow",
    "BrowseRow": {
        "@columns": "catalog_browse", "level": "'source' | 'database' | 'schema' | 'namespace' | 'table' | 'operation' | 'column'",
        "ref": "| null -- Null for a connection.", "dataset_count": "| null -- Null for a column.", "last_synced_at": "| null"},

    "rpc_schema_history": "SchemaChange",
    "SchemaChange": {
        "@columns": "catalog_schema_history", "change_type": "SchemaChangeType",
        "column_name": "| null", "previous_type": "| null", "new_type": "| null"},
    "SchemaChangeType": "'DATASET_CREATED' | 'DATASET_REMOVED' | 'DATASET_RETURNED' | 'DATASET_TYPE_CHANGED' | 'DATASET_REDEFINED' | 'KEY_ADDED' | 'KEY_REMOVED' | 'COLUMN_ADDED' | 'COLUMN_REMOVED' | 'COLUMN_TYPE_CHANGED' | 'COLUMN_NULLABILITY_CHANGED' | 'COLUMN_ORDER_CHANGED'",

    "rpc_search": "SearchResult",
    "SearchResult": {
        "total": "integer", "results": "SearchHit[]", "facets": "Facets", "fallback": "SearchFallback | null",
        "corrections": "map<string> -- For each misspelt word, the words that were searched for."},
    "SearchFallback": "'prefix' | 'spelling' | 'any_word' -- How the search was loosened, because nothing matched all words as typed.",
    "SearchHit": {
        "...": "RankedHit", "entity": "string", "connection": "string | null", "path": "string[] | null",
        "type": "string -- The type of a dataset, or else the entity.", "highlights": "Highlights"},
    "RankedHit": {
        "ref": "ref", "name": "string", "description": "string | null", "tags": "string[]", "removed": "boolean",
        "class": "DatasetClass | null -- Null unless it is a dataset.",
        "exact": "boolean -- Whether the query is its name.", "score": "number",
        "factors": {
            "--": "The parts of the score, each from 0 to 1.",
            "text": "number", "quality": "number", "freshness": "number", "popularity": "number", "completeness": "number"}},
    "Highlights": {
        "--": "Fragments of the fields that matched, as escaped HTML with <em> around each match.",
        "name?": "string[]", "path?": "string[]", "description?": "string[]", "comment?": "string[]", "tags?": "string[]",
        "glossary_terms?": "string[]", "synonyms?": "string[]", "body?": "string[]", "columns?": "string[]",
        "column_descriptions?": "string[]", "column_tags?": "string[]", "column_terms?": "string[]"},
    "Facets": {"...": "CommonFacets", "connection": "FacetCount[]"},
    "CommonFacets": {
        "entity": "FacetCount[]", "schema": "FacetCount[]", "type": "FacetCount[]", "tags": "FacetCount[]", "owner": "FacetCount[]",
        "domain": "FacetCount[]", "classification": "FacetCount[]", "class": "FacetCount[]"},
    "FacetCount": {"value": "string", "count": "integer"},
    "rpc_find": {"@columns": "catalog_find", "description": "| null", "fallback": "SearchFallback | null"}
}$json$);
COMMENT ON VIEW catalog_store.dataset_responses IS 'the schemas of responses about datasets';
