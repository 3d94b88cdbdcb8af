-- The functions behind the tools that AI assistants call through MCP, the Model Context Protocol.  mcp_tools.sql
-- describes the tools to the client.
--
-- server/mcp.c calls tool_<name>, or tool_<name>_<action> for a tool with actions, and shortens a result that is too
-- long.

CREATE FUNCTION catalog_http.resolve_reference(reference text) RETURNS @extschema@.mcp_ref
LANGUAGE sql STABLE
RETURN CASE WHEN reference ~ '^\s*(mcp|urn):' THEN reference::@extschema@.mcp_ref ELSE @extschema@.catalog_resolve(reference) END;
COMMENT ON FUNCTION catalog_http.resolve_reference IS 'the reference that a tool was given, or that of the dataset with this dotted name';

-- To keep the result short for the model, descriptions are cut to 300 characters, and facets (the counts of matches by
-- tag, schema and so on) are given only if there are more results to narrow down.  The 300 is written as .{150}.{150}
-- because a regular expression's repeat count cannot exceed 255.
CREATE FUNCTION catalog_http.tool_search(query text, filters jsonb DEFAULT '{}', "limit" integer DEFAULT 10, "offset" integer DEFAULT 0)
RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT jsonb_build_object(
        'total', answer -> 'total', 'fallback', answer -> 'fallback', 'corrections', nullif(answer -> 'corrections', '{}'),
        'next_offset', CASE WHEN has_more THEN "offset" + "limit" END,
        'results', ARRAY(
            SELECT jsonb_build_object(
                'ref', item -> 'ref', 'name', item -> 'name', 'type', item -> 'type', 'tags', item -> 'tags',
                'class', nullif(item -> 'class', '"data"'),
                'removed', nullif(item -> 'removed', 'false'), 'matched', (item -> 'highlights') - '{name,path,description,tags}'::text[],
                'description', regexp_replace(left(item ->> 'description', 301), '^(.{150}.{150}).', '\1...'))
            FROM catalog_http.items(answer -> 'results') ORDER BY n),
        'facets', (SELECT jsonb_object_agg(key, jsonb_path_query_array(value, '$[0 to 4]'))
                   FROM jsonb_each(answer -> 'facets') WHERE has_more))
    FROM @extschema@.catalog_search(query, CASE WHEN filters -> 'class' <> 'null' THEN filters ELSE coalesce(filters, '{}') || '{"class": "*"}' END,
                                    catalog_http.bounded('limit', "limit"::text, 10, 1, 50), "offset") AS answer,
         LATERAL (SELECT "offset"::bigint + "limit" < (answer -> 'total')::bigint) AS page (has_more);
END;
COMMENT ON FUNCTION catalog_http.tool_search IS 'the tool search';

CREATE FUNCTION catalog_http.tool_fetch(reference text, as_of timestamptz DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    d CONSTANT jsonb := @extschema@.catalog_fetch(catalog_http.resolve_reference(reference), as_of);
BEGIN
    IF d IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('"%s" does not exist', reference), HINT = 'Find its reference with search or browse.';
    ELSIF d ->> 'entity' <> 'dataset' THEN
        RETURN d;
    END IF;
    -- A column's reference follows from its dataset's and its name, so it is left out to save space.  So is an empty list of tags.
    RETURN d || jsonb_build_object('columns', ARRAY(
        SELECT item - 'ref' - CASE item -> 'effective_tags' WHEN '[]' THEN 'effective_tags' ELSE '' END
        FROM catalog_http.items(d -> 'columns') ORDER BY n));
END
$$;
COMMENT ON FUNCTION catalog_http.tool_fetch IS 'the tool fetch';

CREATE FUNCTION catalog_http.tool_browse(connection text DEFAULT NULL, path text[] DEFAULT '{}') RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object('entries', ARRAY(SELECT to_jsonb(b) - 'last_synced_at' FROM @extschema@.catalog_browse(connection, path) b));
COMMENT ON FUNCTION catalog_http.tool_browse IS 'the tool browse';

CREATE FUNCTION catalog_http.tool_lineage(reference text, direction text DEFAULT 'both', max_hops integer DEFAULT 3) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('edges', coalesce(jsonb_agg(to_jsonb(e) - '{truncated,last_seen_at}'::text[]), '[]'),
                                  'truncated', coalesce(bool_or(e.truncated), false))
        FROM @extschema@.catalog_lineage(catalog_http.resolve_reference(reference), direction, max_hops) e);
COMMENT ON FUNCTION catalog_http.tool_lineage IS 'the tool lineage';

CREATE FUNCTION catalog_http.tool_impact(reference text) RETURNS jsonb
LANGUAGE sql STABLE RETURN @extschema@.catalog_impact(catalog_http.resolve_reference(reference));
COMMENT ON FUNCTION catalog_http.tool_impact IS 'the tool impact';

-- The report repeats the findings, so it is left out to save space.
CREATE FUNCTION catalog_http.tool_check_migration(connection text, sql text, catalog text DEFAULT NULL, schema text DEFAULT NULL)
RETURNS jsonb LANGUAGE sql STABLE
RETURN @extschema@.catalog_check_migration(connection, sql, jsonb_build_object('catalog', catalog, 'schema', schema)) - 'report';
COMMENT ON FUNCTION catalog_http.tool_check_migration IS 'the tool check_migration';

-- "sink" says what to write: 'catalog' for changes to an entity, or 'knowledge_page' for a page.  The other actions of
-- apply_knowledge accept it too, and ignore it.
CREATE FUNCTION catalog_http.tool_apply_knowledge_apply(
    sink text DEFAULT 'catalog', reference text DEFAULT NULL, changes jsonb DEFAULT NULL, page jsonb DEFAULT NULL,
    insight_ids bigint[] DEFAULT NULL, note text DEFAULT NULL, dry_run boolean DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    written @extschema@.mcp_ref;
    changeset bigint;
BEGIN
    IF catalog_http.choose(sink, '{catalog,knowledge_page}', 'sink') = 'catalog' THEN
        IF changes IS NULL OR page IS NOT NULL THEN
            RAISE invalid_parameter_value USING MESSAGE = 'the sink "catalog" takes "changes", and no "page"';
        END IF;
        RETURN @extschema@.catalog_apply(catalog_http.resolve_reference(reference), changes,
            jsonb_strip_nulls(jsonb_build_object('insight_ids', insight_ids, 'note', note, 'dry_run', dry_run)));
    ELSIF page IS NULL OR num_nonnulls(reference, changes, insight_ids, nullif(dry_run, false)) > 0 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'the sink "knowledge_page" takes "page", and none of "reference", "changes", "insight_ids" and "dry_run"';
    END IF;

    -- catalog_write_page returns only the reference, so look up the changeset that this transaction wrote.
    written := @extschema@.catalog_write_page(page);
    SELECT h.changeset_id INTO changeset FROM @extschema@.catalog_history_page(written, NULL, 1) h WHERE h.written_at >= now();
    RETURN jsonb_build_object('ref', written, 'changeset_id', changeset);
END
$$;
COMMENT ON FUNCTION catalog_http.tool_apply_knowledge_apply IS 'the action apply';

CREATE FUNCTION catalog_http.tool_apply_knowledge_rollback(
    changeset_id bigint, sink text DEFAULT NULL, note text DEFAULT NULL, dry_run boolean DEFAULT NULL) RETURNS jsonb
LANGUAGE sql RETURN @extschema@.catalog_rollback(changeset_id, jsonb_strip_nulls(jsonb_build_object('note', note, 'dry_run', dry_run)));
COMMENT ON FUNCTION catalog_http.tool_apply_knowledge_rollback IS 'the action rollback';

CREATE FUNCTION catalog_http.id_in_cursor(list text, given text) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    id CONSTANT text := catalog_http.read_cursor(list, given);
BEGIN
    IF id !~ '^[0-9]{1,18}$' THEN
        PERFORM catalog_http.refuse_cursor();
    END IF;
    RETURN id::bigint;
END
$$;
COMMENT ON FUNCTION catalog_http.id_in_cursor IS 'the last id of the previous page, from the cursor of a list that is sorted by ids';

CREATE FUNCTION catalog_http.page_events(filters jsonb, size integer, from_cursor text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    events CONSTANT jsonb[] := ARRAY(
        SELECT jsonb_build_object('cursor', e.cursor, 'at', e.at, 'type', e.type, 'ref', e.ref, 'actor', e.actor,
                                  'breaking', e.breaking, 'detail', e.detail)
        FROM @extschema@.catalog_events_before(catalog_http.id_in_cursor('changes', from_cursor), size + 1, filters) e);
    wanted CONSTANT text := filters ->> 'connection';
BEGIN
    -- An empty list would say that nothing has changed there.  A dropped connection still has its events.
    IF events = '{}' AND wanted IS NOT NULL AND NOT EXISTS (SELECT FROM catalog.connections WHERE name = wanted)
       AND NOT EXISTS (SELECT FROM @extschema@.catalog_events_before(NULL, 1, jsonb_build_object('connection', wanted))) THEN
        RAISE undefined_object USING MESSAGE = format('connection "%s" does not exist', wanted);
    END IF;
    RETURN jsonb_build_object(
        'events', events[:size],
        'next_cursor', CASE WHEN cardinality(events) > size THEN catalog_http.make_cursor('changes', events[size] -> 'cursor') END);
END
$$;
COMMENT ON FUNCTION catalog_http.page_events IS 'a page of events, newest first';

CREATE FUNCTION catalog_http.tool_changes(
    reference text DEFAULT NULL, connection text DEFAULT NULL, types text[] DEFAULT NULL, since timestamptz DEFAULT NULL,
    breaking boolean DEFAULT NULL, "limit" integer DEFAULT 20, from_cursor text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE
RETURN catalog_http.page_events(
    jsonb_build_object('under', CASE WHEN reference IS NOT NULL THEN catalog_http.resolve_reference(reference) END,
                       'connection', connection, 'types', nullif(types, '{}'), 'since', since, 'breaking', breaking),
    catalog_http.bounded('limit', "limit"::text, 20, 1, 100), from_cursor);
COMMENT ON FUNCTION catalog_http.tool_changes IS 'the tool changes';

-- catalog_history would build every past value of the entity.  So only its last change is read that way, which checks the
-- reference and gives its stored form.
CREATE FUNCTION catalog_http.changesets_of(wanted @extschema@.mcp_ref) RETURNS bigint[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    changed CONSTANT @extschema@.mcp_ref := (SELECT h.ref FROM @extschema@.catalog_history_page(wanted, NULL, 1) h);
    is_column CONSTANT boolean := @extschema@.mcp_ref_entity(wanted) = 'column';
BEGIN
    RETURN ARRAY(SELECT DISTINCT c.changeset_id FROM catalog.changes c
                 WHERE c.subject OPERATOR(@extschema@.=) catalog.subject_of(changed)
                   AND (NOT is_column OR c.ref OPERATOR(@extschema@.=) changed));
END
$$;
COMMENT ON FUNCTION catalog_http.changesets_of IS 'the ids of the changesets that changed an entity, or a column of it';

-- This and page_insights are planned at each call, so that the view is read in order, and only as far as the page needs.
CREATE FUNCTION catalog_http.page_changesets(reference text, wanted_size integer, skipped integer, from_cursor text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    size CONSTANT integer := catalog_http.bounded('limit', wanted_size::text, 20, 1, 100);
    list CONSTANT text := concat_ws(' ', 'list_changesets', reference);
    last_id CONSTANT bigint := catalog_http.id_in_cursor(list, from_cursor);
    ids CONSTANT bigint[] := catalog_http.changesets_of(catalog_http.resolve_reference(reference));
    found_rows jsonb[];
BEGIN
    found_rows := ARRAY(
        SELECT row_to_json(page)::jsonb - 'id' || jsonb_build_object('changeset_id', page.id)
        FROM (SELECT * FROM catalog.changesets s WHERE (ids IS NULL OR s.id = ANY (ids)) AND (last_id IS NULL OR s.id < last_id)
              ORDER BY s.id DESC LIMIT size + 1 OFFSET skipped) page);
    RETURN catalog_http.snake_page('changesets', found_rows, size, skipped) || jsonb_build_object(
        'next_cursor', CASE WHEN cardinality(found_rows) > size THEN catalog_http.make_cursor(list, found_rows[size] -> 'changeset_id') END);
END
$$;
COMMENT ON FUNCTION catalog_http.page_changesets IS 'a page of the changesets, newest first, of one entity or of all';

CREATE FUNCTION catalog_http.tool_apply_knowledge_list_changesets(
    sink text DEFAULT NULL, reference text DEFAULT NULL, "limit" integer DEFAULT 20, "offset" integer DEFAULT 0,
    from_cursor text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE RETURN catalog_http.page_changesets(reference, "limit", "offset", from_cursor);
COMMENT ON FUNCTION catalog_http.tool_apply_knowledge_list_changesets IS 'the action list_changesets';

CREATE FUNCTION catalog_http.page_insights(reference text, status text, wanted_size integer, skipped integer, from_cursor text)
RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    size CONSTANT integer := catalog_http.bounded('limit', wanted_size::text, 20, 1, 100);
    wanted CONSTANT text := catalog_http.choose(status, '{pending,approved,rejected,applied}', 'status');
    list CONSTANT text := concat_ws(' ', 'review', wanted, reference);
    last_id CONSTANT bigint := catalog_http.id_in_cursor(list, from_cursor);
    ids CONSTANT bigint[] := catalog.insights_about(catalog_http.resolve_reference(reference));
    found_rows jsonb[];
BEGIN
    -- row_to_json() would print the suggested changes, which may be oversized if 0.1.0 stored them.
    found_rows := ARRAY(
        SELECT to_jsonb(page) - 'may_review'
        FROM (SELECT * FROM catalog.insights i
              WHERE i.may_review AND i.status = wanted AND (reference IS NULL OR i.id = ANY (ids)) AND (last_id IS NULL OR i.id > last_id)
              ORDER BY i.id LIMIT size + 1 OFFSET skipped) page);
    RETURN catalog_http.snake_page('insights', found_rows, size, skipped) || jsonb_build_object(
        'next_cursor', CASE WHEN cardinality(found_rows) > size THEN catalog_http.make_cursor(list, found_rows[size] -> 'id') END);
END
$$;
COMMENT ON FUNCTION catalog_http.page_insights IS 'a page of the insights with a status that the caller may review, oldest first';

CREATE FUNCTION catalog_http.tool_apply_knowledge_review(
    sink text DEFAULT NULL, reference text DEFAULT NULL, status text DEFAULT 'pending', "limit" integer DEFAULT 20,
    "offset" integer DEFAULT 0, from_cursor text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE RETURN catalog_http.page_insights(reference, status, "limit", "offset", from_cursor);
COMMENT ON FUNCTION catalog_http.tool_apply_knowledge_review IS 'the action review';

CREATE FUNCTION catalog_http.decide_insights(ids bigint[], decision text, note text) RETURNS jsonb
LANGUAGE sql
RETURN jsonb_build_object('insights', ARRAY(
    SELECT @extschema@.catalog_review(catalog_http.definition_ref('insight', id::text), decision, note) FROM unnest(ids) AS id));
COMMENT ON FUNCTION catalog_http.decide_insights IS 'approves or rejects several insights; if one fails, none is decided';

CREATE FUNCTION catalog_http.tool_apply_knowledge_approve(insight_ids bigint[], sink text DEFAULT NULL, note text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.decide_insights(insight_ids, 'approve', note);
COMMENT ON FUNCTION catalog_http.tool_apply_knowledge_approve IS 'the action approve';

CREATE FUNCTION catalog_http.tool_apply_knowledge_reject(insight_ids bigint[], sink text DEFAULT NULL, note text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.decide_insights(insight_ids, 'reject', note);
COMMENT ON FUNCTION catalog_http.tool_apply_knowledge_reject IS 'the action reject';

CREATE FUNCTION catalog_http.tool_memory_capture(
    "text" text, entity text DEFAULT NULL, category text DEFAULT NULL, refs text[] DEFAULT '{}', suggested_changes jsonb DEFAULT NULL)
RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    made CONSTANT @extschema@.mcp_ref := @extschema@.catalog_capture(jsonb_build_object(
        'entity', coalesce(entity, CASE WHEN suggested_changes <> '[]' THEN 'insight' ELSE 'memory' END),
        'text', "text", 'category', category, 'suggested_changes', suggested_changes,
        'refs', ARRAY(SELECT CASE WHEN starts_with(r, 'urn:') THEN r ELSE catalog_http.resolve_reference(r)::text END FROM unnest(refs) AS r)));
BEGIN
    RETURN jsonb_build_object('ref', made, 'id', @extschema@.mcp_ref_name(made)::bigint);
END
$$;
COMMENT ON FUNCTION catalog_http.tool_memory_capture IS 'the tool memory_capture';

-- If the statement fails at the source, its error is part of the result ('raise' is false).  Raising it would roll back
-- the catalog's record that the statement was run.
CREATE FUNCTION catalog_http.run_sql(capability text, connection text, sql text, catalog text, schema text, max_rows integer) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    possible CONSTANT text[] := catalog_http.trino_connections(capability);
BEGIN
    IF connection IS NULL AND cardinality(possible) <> 1 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'the argument "connection" is missing', HINT = format('The choices are: %s.', array_to_string(possible, ', '));
    END IF;
    RETURN @extschema@.catalog_execute(coalesce(connection, possible[1]), sql, jsonb_build_object(
        'catalog', catalog, 'schema', schema, 'max_rows', catalog_http.bounded('max_rows', max_rows::text, 100, 1, 1000),
        'read_only', capability = 'query', 'raise', false));
END
$$;
COMMENT ON FUNCTION catalog_http.run_sql IS
    'runs a statement for the tools trino_query and trino_execute; the connection may be left out if the caller has only one';

CREATE FUNCTION catalog_http.tool_trino_query(
    sql text, connection text DEFAULT NULL, catalog text DEFAULT NULL, schema text DEFAULT NULL, max_rows integer DEFAULT NULL) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.run_sql('query', connection, sql, catalog, schema, max_rows);
COMMENT ON FUNCTION catalog_http.tool_trino_query IS 'the tool trino_query';

CREATE FUNCTION catalog_http.tool_trino_execute(
    sql text, connection text DEFAULT NULL, catalog text DEFAULT NULL, schema text DEFAULT NULL, max_rows integer DEFAULT NULL) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.run_sql('execute', connection, sql, catalog, schema, max_rows);
COMMENT ON FUNCTION catalog_http.tool_trino_execute IS 'the tool trino_execute';
