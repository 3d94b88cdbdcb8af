-- The descriptions of the tools that AI assistants call through MCP, the Model Context Protocol, and which callers are
-- offered each.  mcp_calls.sql implements them.

-- needs          what the caller must have: any persona, or a capability
-- effect         what the tool changes, from which list_tools derives MCP's annotations
-- for_the_rest   what a truncated result advises the model to do.  If it is NULL, the tool takes the arguments
--                "part" and "part_offset", with which the model reads the rest.
-- required, properties   the JSON Schema of its arguments; list_tools adds those that several tools share
CREATE FUNCTION catalog_http.tools()
RETURNS TABLE (name text, title text, needs text, effect text, for_the_rest text, description text, required text[], properties jsonb)
LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    VALUES
    ('search', 'Search the catalog', 'persona', 'none', NULL,
     'Find tables, views, API operations, routines, dashboards, pipelines, glossary terms, data products and knowledge pages '
     'by words from their names, '
     'columns, descriptions and tags. Start here. Give a few keywords, not a sentence: all must match, and when nothing does, '
     '"fallback" says how the search was loosened. Results come best first; fetch one''s ref for its columns and all the rest.',
     '{query}', '{
        "query": {"type": "string", "description": "Keywords, or the name of a table. Empty lists all that the filters allow."},
        "filters": {"type": "object", "description": "Narrows the results, as in {\"connection\": \"warehouse\", \"tags\": [\"pii\"]}. Its keys are connection, schema, type, tags, owner, domain, classification, class, entity and removed; the facets of a result show values to use."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 50, "default": 10},
        "offset": {"type": "integer", "minimum": 0, "description": "The next_offset of the last result, for more."}}'),

    ('fetch', 'Fetch an entity', 'persona', 'none', NULL,
     'Read all that the catalog knows of one entity. For a dataset: its columns, keys, descriptions, tags, owners, open '
     'incidents, curated example queries and nearby lineage. Fetch a table before you write SQL against it. It also reads '
     'columns, glossary terms, domains, tags, data products, knowledge pages, insights, memories, calls and schema documents. '
     'A column''s effective_classification and effective_tags include what it inherits from the columns that it copies. '
     'A column''s reference is its dataset''s with the column added: mcp:column:(trino,warehouse,hive.sales.orders,total).',
     '{reference}'::text[], '{
        "reference": {"type": "string", "description": "A ref from another result, such as mcp:dataset:(trino,warehouse,hive.sales.orders). A dataset may also be named as connection.path, or by an ending of that which is unique, such as sales.orders."},
        "as_of": {"type": "string", "description": "An ISO 8601 time, to see the entity as it was then."}}'::jsonb),

    ('browse', 'Browse the hierarchy', 'persona', 'none', NULL,
     'List one level of the hierarchy: connections, databases, schemas, tables, columns. With no arguments it lists the '
     'connections. Use it to see what exists; to find something by name or meaning, use search.',
     '{}', '{
        "connection": {"type": "string", "description": "The name of a connection."},
        "path": {"type": "array", "items": {"type": "string"}, "description": "The names that lead down from the connection, such as [\"hive\", \"sales\"]."}}'),

    ('lineage', 'Trace lineage', 'persona', 'none', NULL,
     'Follow where the data of a dataset, column or file comes from (upstream) and where it goes (downstream). Gives edges, '
     'each with its distance and what recorded it. To learn what a change would break, use impact.',
     '{reference}', '{
        "reference": {"type": "string", "description": "The ref of a dataset, column or file, or the dotted name of a dataset."},
        "direction": {"type": "string", "enum": ["upstream", "downstream", "both"], "default": "both"},
        "max_hops": {"type": "integer", "minimum": 1, "default": 3}}'),

    ('impact', 'Assess the impact of a change', 'persona', 'none', NULL,
     'Say what would break if a dataset or column were dropped or changed: all that depends on it at any depth, the owners to '
     'tell, the data products that are hit, and who read it lately. Do not call a change safe while "unresolved" or '
     '"blind_spots" is not empty: each means that more may depend on it.',
     '{reference}', '{
        "reference": {"type": "string", "description": "The ref of a dataset, column or file, or the dotted name of a dataset."}}'),

    ('changes', 'List what has changed', 'persona', 'none', 'Ask for a smaller limit.',
     'List what has happened lately, newest first: tables and columns that were added, removed, renamed or changed, curation, '
     'incidents, failed checks and failed runs. Use it when a query that worked has broken, or figures look wrong. "breaking" '
     'marks a change that removed, renamed or narrowed something on which other things depended.',
     '{}', '{
        "reference": {"type": "string", "description": "Only what happened to this entity or inside it: the ref of a space, dataset or column, or the dotted name of a dataset."},
        "connection": {"type": "string", "description": "The name of a connection."},
        "types": {"type": "array", "items": {"type": "string"}, "description": "Such as column.removed, or whole kinds: dataset, column, key, curation, incident, check, scan, run, access, insight."},
        "since": {"type": "string", "description": "An ISO 8601 time."},
        "breaking": {"type": "boolean"},
        "limit": {"type": "integer", "minimum": 1, "maximum": 100, "default": 20},
        "from_cursor": {"type": "string", "description": "The next_cursor of the last result, for older events."}}'),

    ('check_migration', 'Check a migration', 'persona', 'none', NULL,
     'Say whether a SQL migration would break anything, without running it. It judges drops, renames, changes of type and '
     'nullability, and replaced views, in order. The verdict is "safe", "breaking" or "unknown", and each finding names the '
     'dependents and their owners. Never report "unknown" as safe: it means that something could not be read or seen.',
     '{connection,sql}', '{
        "connection": {"type": "string", "description": "The name of the connection on which it would run."},
        "sql": {"type": "string", "description": "The whole migration, with any number of statements."},
        "catalog": {"type": "string", "description": "The database or catalog of names that lack one."},
        "schema": {"type": "string", "description": "The schema of names that lack one."}}'),

    ('apply_knowledge', 'Curate the catalog', 'curate', 'undoable',
     'Fetch the entity for its whole state, or list with a smaller limit.',
     'Change what the catalog says, for everyone. Actions: "apply" writes changes to an entity (sink "catalog") or writes a '
     'Markdown page (sink "knowledge_page"), all or nothing, as one changeset; "rollback" undoes a changeset; "list_changesets" '
     'lists them, newest first; "review" lists the insights that wait for a decision; "approve" and "reject" decide insights. '
     'Approving changes nothing by itself: then apply the insight''s suggested_changes with its id in insight_ids.',
     '{action}', '{
        "action": {"type": "string", "enum": ["apply", "rollback", "list_changesets", "review", "approve", "reject"]},
        "sink": {"type": "string", "enum": ["catalog", "knowledge_page"], "default": "catalog"},
        "reference": {"type": "string", "description": "apply: the entity to change. list_changesets, review: only those about this entity."},
        "changes": {"type": "array", "description": "apply to the catalog.", "items": {"type": "object", "required": ["change_type"], "properties": {
            "change_type": {"type": "string", "enum": [
                "update_description", "add_tag", "remove_tag", "add_glossary_term", "remove_glossary_term", "add_owner", "remove_owner",
                "set_domain", "remove_domain", "set_classification", "remove_classification", "set_custom_property",
                "remove_custom_property", "set_structured_property", "remove_structured_property", "add_documentation",
                "remove_documentation", "add_curated_query", "remove_curated_query", "raise_incident", "resolve_incident",
                "flag_quality_issue", "add_context_document", "update_context_document", "remove_context_document"]},
            "detail": {"description": "The value: the text, tag, term, owner, domain, classification (PUBLIC, INTERNAL, CONFIDENTIAL or RESTRICTED), the value of a property or the name of a query."},
            "target": {"type": "string", "description": "The key of a property, the URL of a link, the title of a new incident or document, or the id of an existing one."},
            "column": {"type": "string", "description": "Aims the change at this column of the dataset."},
            "ref": {"type": "string", "description": "Aims the change at another entity."},
            "query_sql": {"type": "string", "description": "For add_curated_query."},
            "query_description": {"type": "string"},
            "expected_version": {"type": "integer", "description": "Refuses the change if the aspect no longer has the version that you fetched."}}}},
        "page": {"type": "object", "description": "apply to a knowledge_page. An existing slug is updated.", "properties": {
            "slug": {"type": "string"}, "title": {"type": "string"}, "summary": {"type": "string"},
            "body": {"type": "string", "description": "Markdown. An mcp: reference in it becomes a citation."},
            "references": {"type": "array", "items": {"type": "string"}}}},
        "changeset_id": {"type": "integer", "description": "rollback."},
        "insight_ids": {"type": "array", "items": {"type": "integer"}, "description": "approve, reject: the insights to decide. apply to the catalog: the approved ones that this applies."},
        "note": {"type": "string", "description": "Why. It is kept with the changeset or the decision."},
        "dry_run": {"type": "boolean", "description": "apply to the catalog, rollback: shows what would change, and writes nothing."},
        "status": {"type": "string", "enum": ["pending", "approved", "rejected", "applied"], "default": "pending", "description": "review."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 100, "default": 20, "description": "list_changesets, review."},
        "offset": {"type": "integer", "minimum": 0, "description": "list_changesets, review: how many to skip."},
        "from_cursor": {"type": "string", "description": "list_changesets, review: the next_cursor of the last result, for more."}}'),

    ('memory_capture', 'Record what you learned', 'persona', 'additive', 'Fetch the ref.',
     'Record something that you learned about the data, so that it outlasts this conversation. An insight is a correction or '
     'missing context that others should have: it waits for a curator, and changes nothing until one applies it. A memory is '
     'private to this role.',
     '{text}', '{
        "text": {"type": "string", "description": "What you learned, written to be understood without the conversation."},
        "entity": {"type": "string", "enum": ["insight", "memory"], "description": "By default an insight if there are suggested_changes, and else a memory."},
        "category": {"type": "string", "description": "Such as correction, business_context or data_quality."},
        "refs": {"type": "array", "items": {"type": "string"}, "description": "The refs of what it is about."},
        "suggested_changes": {"type": "array", "items": {"type": "object"}, "description": "For the first of refs, such as [{\"change_type\": \"update_description\", \"column\": \"total\", \"detail\": \"In cents\"}]."}}'),

    ('trino_query', 'Query Trino', 'query', 'remote read', 'Select fewer rows or columns, or page with ORDER BY, OFFSET and LIMIT.',
     'Run one read-only SQL statement on Trino. Gives its columns and rows, and what the catalog knows of the tables that it '
     'read: heed the incidents and notes in "enrichment". Name tables as catalog.schema.table. A statement that could write is refused.',
     '{sql}', '{}'),

    ('trino_execute', 'Run a statement that writes on Trino', 'execute', 'remote write', 'The statement has run: do not run it again for the rest.',
     'Run one SQL statement on Trino that may create, change or drop data. It cannot be undone. What it reads and writes is '
     'recorded as lineage. Check impact before you drop or alter anything, and use trino_query to read.',
     '{sql}', '{}');
END;
COMMENT ON FUNCTION catalog_http.tools IS 'every MCP tool, in the order in which they are listed';

CREATE FUNCTION catalog_http.trino_connections(capability text) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT c.name FROM catalog.connections c, @extschema@.catalog_whoami() AS me
             WHERE c.kind = 'trino' AND me -> 'connections' -> c.name ?| ARRAY[capability, 'execute'] ORDER BY c.name);
COMMENT ON FUNCTION catalog_http.trino_connections IS
    'the Trino connections on which the caller has this capability, or execute, which includes query';

CREATE FUNCTION catalog_http.is_offered(needs text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A tag is visible to every caller who has a persona, so checking the made-up tag "any" tests for a persona.
    CASE needs
    WHEN 'persona' THEN RETURN catalog.caller_sees('mcp:tag:any');
    WHEN 'curate' THEN RETURN @extschema@.catalog_may('curate');
    ELSE RETURN catalog_http.trino_connections(needs) <> '{}';
    END CASE;
END
$$;
COMMENT ON FUNCTION catalog_http.is_offered IS 'whether the caller has what a tool needs';

CREATE FUNCTION catalog_http.tool_facts(name text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT CASE WHEN catalog_http.is_offered(t.needs)
                        THEN jsonb_build_object('for_the_rest', t.for_the_rest, 'actions', t.properties #> '{action,enum}') END
            FROM catalog_http.tools() t WHERE t.name = tool_facts.name);
END
$$;
COMMENT ON FUNCTION catalog_http.tool_facts IS
    'a tool''s actions and its advice for truncated results, or NULL if the caller is not offered the tool';

-- A standby lists only the tools that can answer there: those that read, and apply_knowledge for its listing actions.
CREATE FUNCTION catalog_http.list_tools() RETURNS jsonb
LANGUAGE sql STABLE
RETURN to_jsonb(ARRAY(
    SELECT jsonb_build_object(
        'name', t.name, 'title', t.title, 'description', t.description,
        'annotations', jsonb_build_object(
            'readOnlyHint', t.effect IN ('none', 'remote read'), 'idempotentHint', t.effect IN ('none', 'remote read'),
            'destructiveHint', t.effect IN ('undoable', 'remote write'), 'openWorldHint', t.effect LIKE 'remote%'),
        'inputSchema', jsonb_build_object('type', 'object', 'additionalProperties', false, 'required', t.required, 'properties',
            t.properties || CASE
                WHEN t.for_the_rest IS NULL THEN '{
                    "part": {"type": "string", "description": "Gives only this part of the result: a JSON Pointer, as a cut result lists them in omitted."},
                    "part_offset": {"type": "integer", "minimum": 0, "description": "Where in that part to go on."}}'
                WHEN t.effect LIKE 'remote%' THEN '{
                    "sql": {"type": "string", "description": "One statement in Trino''s dialect, with no semicolon."},
                    "catalog": {"type": "string", "description": "The catalog of names that have none."},
                    "schema": {"type": "string", "description": "The schema of names that have none."},
                    "max_rows": {"type": "integer", "minimum": 1, "maximum": 1000, "default": 100}}'
                    || jsonb_build_object('connection', jsonb_build_object(
                           'type', 'string', 'enum', catalog_http.trino_connections(t.needs), 'description', 'Needed if there is more than one.'))
                ELSE '{}' END))
    FROM catalog_http.tools() WITH ORDINALITY AS t
    WHERE catalog_http.is_offered(t.needs) AND (t.effect IN ('none', 'undoable') OR NOT pg_is_in_recovery())
    ORDER BY t.ordinality));
COMMENT ON FUNCTION catalog_http.list_tools IS 'the tools that the caller is offered, as the result of MCP''s tools/list';
