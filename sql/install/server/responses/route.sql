-- The responses of the routes under /v1/catalog, whose keys are in camelCase.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.route_responses AS SELECT * FROM json_each($json${
    "browse": "SourceList | SourceTree -- A list for the level sources, and else a tree.",
    "SourceList": {
        "dataSources": [{"name": "string", "type": "string", "tableCount": "integer", "lastSyncedAt": "time | null"}]},
    "SourceTree": {"...": "TreeChildren", "dataSource": "string", "type": "string -- The kind, in upper case.", "databases": "TreeNode[]"},
    "TreeChildren": {
        "schemas?": "TreeNode[]", "namespaces?": "TreeNode[]", "tables?": "TreeNode[]", "operations?": "TreeNode[]", "columns?": "TreeNode[]"},
    "TreeNode": {
        "...": "TreeChildren", "name": "string", "lastSyncedAt": "time | null",
        "fqn?": "string -- Set for a table or an operation.", "tableCount?": "integer -- Set for what holds them."},

    "TableHeading": {
        "fqn": "string -- connection.path", "ref": "ref", "name": "string", "type": "string -- Such as TABLE or VIEW.",
        "dataSource": "string", "database": "string | null", "schema": "string | null", "description": "string | null", "tags": "string[]",
        "classification": "Classification | null", "rowCount": "integer | null -- An estimate.", "sizeBytes": "integer | null"},
    "list_tables": {
        "tables": [{"...": "TableHeading", "columnCount": "integer", "error": "string | null"}],
        "nextOffset": "NextOffset", "nextCursor": "NextCursor"},
    "get_table": {
        "...": "TableHeading", "removed": "boolean", "columns": "TableColumn[]", "location": "string | null",
        "partitioning": "TablePartitioning | null", "owner": "string | null -- The first owner.", "owners": "string[]",
        "glossaryTerms": "string[]", "domain": "string | null", "lineage": "camel<Lineage>",
        "lastUpdatedAt": "time | null", "qualityScore": "number | null", "popularity": "integer | null",
        "error?": "string -- Set if the last scan could not read all of it.", "enrichmentError?": "string"},
    "TableColumn": {
        "name": "string", "type": "string", "nullable": "boolean", "description": "string | null", "primaryKey?": "true",
        "foreignKey?": {"table": "string", "fqn": "string", "column": "string"},
        "classification?": "Classification", "tags?": "string[]", "glossaryTerms?": "string[]"},
    "TablePartitioning": {"...": "Partitioning", "type": "string | null -- On PostgreSQL: RANGE, LIST or HASH."},
    "get_schema_history": {
        "tableFqn": "string",
        "changes": [{
            "version": "integer", "timestamp": "time", "changeType": "SchemaChangeType", "changedBy": "string", "column?": "string",
            "columnType?": "string -- Of an added or removed column.", "previousType?": "string", "newType?": "string"}]},
    "get_profile": {"...": "camel<Profile>", "tableFqn": "string"},

    "search": {
        "query": "string", "totalResults": "integer", "fallback": "SearchFallback | null", "corrections": "map<string>",
        "facets": {"...": "CommonFacets", "dataSource": "FacetCount[]"},
        "results": [{
            "...": "RankedHit", "type": "string -- Such as TABLE or GLOSSARY_TERM.", "fqn": "string | null",
            "highlights": "camel<Highlights>", "qualityScore": "number | null", "popularity": "integer | null", "owner": "string | null"}]},

    "list_grants": {"tableFqn": "string", "grants": "camel<Privilege>[]"},
    "add_grant": "TableGrantChange",
    "revoke_grant": "TableGrantChange",
    "TableGrantChange": "camel<GrantChange>",
    "can_manage": {"tableFqn": "string", "canManage": "boolean"},
    "request_access": "TableAccessRequest",
    "list_access_requests": {"requests": "TableAccessRequest[]", "nextOffset": "NextOffset", "nextCursor": "NextCursor"},
    "TableAccessRequest": {"...": "camel<AccessRequest>", "fqn": "string"},
    "decide_access": "camel<AccessDecision>",

    "DefinitionHeading": {"ref": "ref", "domain": "string | null", "owner": "string | null -- The first owner."},
    "get_term": "Term",
    "list_terms": {"terms": "Term[]", "nextOffset": "NextOffset", "nextCursor": "NextCursor"},
    "create_term": "WrittenTerm",
    "update_term": "WrittenTerm",
    "WrittenTerm": {"...": "Term", "url": "string"},
    "Term": {
        "...": "DefinitionHeading", "id": "string", "slug": "string", "term": "string", "definition": "string | null",
        "status": "TermStatus | null", "synonyms": "string[]", "formula": "string | null", "relatedTerms": "string[]",
        "tables": [{"fqn": "string", "column": "string | null", "relationship": "string | null"}]},
    "get_data_product": "Product",
    "list_data_products": {"dataProducts": "Product[]", "nextOffset": "NextOffset", "nextCursor": "NextCursor"},
    "create_data_product": "WrittenProduct",
    "update_data_product": "WrittenProduct",
    "WrittenProduct": {"...": "Product", "url": "string"},
    "Product": {
        "...": "DefinitionHeading", "id": "string -- Its slug.", "name": "string", "description": "string | null", "status": "string | null",
        "sla": "camel<Sla> | null", "consumers": "string[]", "qualityChecks": "Rule[]", "documentation": "string | null",
        "version": "string | null", "health": "camel<ProductHealth>",
        "assets": [{"type": "string", "fqn": "string", "role": "string | null", "column?": "string"}]},
    "delete_term": "Deletion",
    "delete_data_product": "Deletion",
    "Deletion": "camel<DeletedDefinition>"
}$json$);
COMMENT ON VIEW catalog_store.route_responses IS 'the schemas of responses about the routes under /v1/catalog';
