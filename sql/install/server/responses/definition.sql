-- The responses about definitions, knowledge pages, insights and memories.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.definition_responses AS SELECT * FROM json_each($json${
    "DefinitionKind": "'glossary_term' | 'glossary_node' | 'domain' | 'data_product' | 'tag'",
    "Definition": "GlossaryTerm | DefinitionGroup | DataProduct | Tag",
    "DefinitionBase": {
        "ref": "ref", "name": "string", "description": "string | null", "owners": "Owner[]", "parent": "ref | null",
        "aspects": "Aspects", "created_by": "string", "created_at": "time",
        "members": "ref[] -- The first of the entities that carry it.", "member_count": "integer",
        "note?": "string -- Set if members is not complete."},
    "DefinitionStatus": {"domain": "NamedRef | null", "status_changed_by?": "string", "status_changed_at?": "time"},
    "GlossaryTerm": {
        "...": "DefinitionBase, DefinitionStatus", "entity": "'glossary_term'", "slug": "string", "status": "TermStatus | null",
        "synonyms": "string[]", "formula": "string | null", "mappings": "Mapping[]",
        "related_terms": [{"ref": "ref | null -- Null if no term has this name.", "name": "string"}]},
    "DefinitionGroup": {"...": "DefinitionBase", "entity": "'glossary_node' | 'domain'", "slug": "string"},
    "DataProduct": {
        "...": "DefinitionBase, DefinitionStatus", "entity": "'data_product'", "slug": "string", "status": "string | null",
        "assets": "Asset[]", "sla": "Sla | null", "consumers": "string[]", "quality_checks": "Rule[]",
        "documentation": "string | null -- A URL.", "version": "string | null", "health": "ProductHealth"},
    "Tag": {"...": "DefinitionBase", "entity": "'tag'", "display_name": "string | null"},

    "TermStatus": "'draft' | 'review' | 'approved' | 'deprecated'",
    "Mapping": {"--": "A dataset or column that a term stands for.", "ref": "ref", "relationship": "string | null"},
    "Asset": {"--": "A dataset or column of a data product.", "ref": "ref", "role": "string | null"},
    "Rule": {"rule": "string", "severity": "string | null"},
    "Sla": {
        "--": "The targets of a data product, as they were written.",
        "freshness?": "string | number", "availability?": "string | number", "quality_score?": "string | number"},
    "DefinitionRecord": {
        "--": "The value of the aspect named definition: the fields that have no aspect of their own.",
        "name": "string", "slug?": "string", "display_name?": "string", "synonyms?": "string[]", "formula?": "string",
        "related_terms?": [{"ref?": "ref", "name?": "string"}],
        "sla?": "Sla", "consumers?": "string[]", "documentation?": "string", "version?": "string"},

    "view_definitions": "DefinitionRow",
    "DefinitionRow": {
        "@columns": "catalog.definitions", "entity": "DefinitionKind",
        "description": "| null", "parent": "| null", "domain": "| null", "status": "| null"},
    "rpc_members": "Member",
    "rpc_members_after": "Member",
    "Member": {"@columns": "catalog_members", "via": "-- The aspect that links it, or asset."},
    "rpc_delete_definition": "DeletedDefinition",
    "DeletedDefinition": {"...": "WriteResult", "ref": "ref", "deleted": "true", "uses_removed": "integer"},

    "Page": {
        "ref": "ref", "entity": "'knowledge_page'", "slug": "string", "title": "string", "summary": "string | null",
        "body": "string | null -- Markdown.", "references": "ref[] -- What it cites.",
        "references_withheld": "integer -- How many more it cites that the caller may not see.",
        "unresolved_references": "string[] -- DataHub URNs that no import has resolved.",
        "...": "AspectVersion", "created_by": "string", "created_at": "time"},
    "PageRecord": {
        "--": "The value of the aspect named page.",
        "slug": "string", "title": "string", "summary?": "string", "body?": "string", "references?": "string[]"},
    "view_pages": "PageRow",
    "PageRow": {"@columns": "catalog.pages", "summary": "| null"},

    "SuggestedChange": {"--": "A change as catalog_apply takes it.", "change_type": "string", "*": "any"},
    "CapturedNote": {"category": "string | null", "suggested_changes": "SuggestedChange[]"},
    "view_insights": "InsightRow",
    "rpc_review": "InsightRow",
    "InsightRow": {
        "@columns": "catalog.insights", "...": "CapturedNote", "status": "'pending' | 'approved' | 'rejected' | 'applied'",
        "reviewed_by": "| null", "reviewed_at": "| null", "review_note": "| null", "changeset_id": "| null -- The one that applied it."},
    "Insight": {"...": "InsightRow", "entity": "'insight'"},
    "view_memories": "MemoryRow",
    "MemoryRow": {"@columns": "catalog.memories", "...": "CapturedNote"},
    "Memory": {"...": "MemoryRow", "entity": "'memory'"},
    "rpc_delete_insight": {"ref": "ref", "deleted": "true"},
    "rpc_forget": {"ref": "ref", "forgotten": "true"}
}$json$);
COMMENT ON VIEW catalog_store.definition_responses IS 'the schemas of responses about definitions and knowledge';
