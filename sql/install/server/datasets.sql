-- The functions behind the REST routes under /v1/catalog for browsing, searching, tables and access to them.
-- server/routes.c maps each URL to its function.  The COMMENT ON a route's function is its summary in /openapi.json.
--
-- These routes use camelCase keys, and name a table by its "fqn", or fully qualified name: connection.path, such as
-- shop.db.sales.orders.

-- "depth" is the last level to list: 1 for databases, 2 for schemas or an API's namespaces, 3 for tables and 4 for
-- columns.  "wanted" is a filter, {database, schema, table}, in which NULL matches any name.  In the result, each
-- level's key is its plural, such as "schemas".
CREATE FUNCTION catalog_http.browse_below(source text, path text[], depth integer, wanted text[]) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(kinds.key, kinds.entries), '{}')
        FROM (SELECT b.level || 's' AS key,
                     jsonb_agg(jsonb_build_object('name', b.name, 'last_synced_at', b.last_synced_at)
                               || CASE WHEN b.level IN ('table', 'operation') THEN jsonb_build_object('fqn', catalog_http.fqn(b.ref))
                                       WHEN b.level <> 'column' THEN jsonb_build_object('table_count', b.dataset_count)
                                       ELSE '{}' END
                               || CASE WHEN b.level <> 'column' AND depth > CASE b.level WHEN 'database' THEN 1 WHEN 'schema' THEN 2
                                                                                         WHEN 'namespace' THEN 2 ELSE 3 END
                                       THEN catalog_http.browse_below(source, path || b.name, depth, wanted) ELSE '{}' END
                               ORDER BY b.ordinality) AS entries
              FROM catalog.browse_named(source, path, CASE WHEN path <> '{}' THEN wanted[2] END, wanted[3]) WITH ORDINALITY AS b
              WHERE coalesce(b.name = wanted[CASE b.level WHEN 'database' THEN 1 WHEN 'schema' THEN 2 WHEN 'namespace' THEN 2
                                                          WHEN 'column' THEN 4 ELSE 3 END], true)
              GROUP BY 1) kinds);
END
$$;
COMMENT ON FUNCTION catalog_http.browse_below IS 'the children of a path, nested down to a depth';

-- Without a level, the most specific name that is given decides how deep the tree goes: a table gives its columns, a
-- schema its tables, and a source its schemas.
CREATE FUNCTION catalog_http.browse_tree(level text, source text, database text, schema text, table_name text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    levels CONSTANT text[] := ARRAY['sources', 'databases', 'schemas', 'tables', 'columns'];
    depth CONSTANT integer := array_position(levels, catalog_http.choose(coalesce(level, CASE
        WHEN table_name IS NOT NULL THEN 'columns' WHEN schema IS NOT NULL THEN 'tables'
        WHEN source IS NOT NULL THEN 'schemas' ELSE 'sources' END), levels, 'level')) - 1;
    types CONSTANT jsonb := (SELECT jsonb_object_agg(name, CASE kind WHEN 'postgres' THEN 'POSTGRESQL' ELSE upper(kind COLLATE "C") END)
                             FROM catalog.connections);
BEGIN
    IF depth = 0 THEN
        RETURN catalog_http.camel(jsonb_build_object('data_sources', ARRAY(
            SELECT jsonb_build_object('name', b.name, 'type', types -> b.name, 'table_count', b.dataset_count,
                                      'last_synced_at', b.last_synced_at)
            FROM @extschema@.catalog_browse() b WHERE coalesce(b.name = source, true))));
    ELSIF source IS NULL OR (depth = 4 AND table_name IS NULL) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the level "%s" needs "%s"', levels[depth + 1], CASE WHEN source IS NULL THEN 'dataSource' ELSE 'table' END);
    ELSIF depth = 3 AND coalesce(schema, table_name) IS NULL AND (
        SELECT sum(b.dataset_count) FROM @extschema@.catalog_browse(source) b WHERE coalesce(b.name = database, true)) > 10000
    THEN
        RAISE program_limit_exceeded USING
            MESSAGE = 'there are more than 10000 tables to list', HINT = 'Name a schema, or page through /v1/catalog/tables.';
    END IF;
    RETURN catalog_http.camel(
        jsonb_build_object('data_source', source, 'type', types -> source, 'databases', '[]'::jsonb)
        || catalog_http.browse_below(source, '{}', depth, ARRAY[database, schema, table_name]));
END
$$;
COMMENT ON FUNCTION catalog_http.browse_tree IS 'the response of the route browse, after checking its parameters';

CREATE FUNCTION catalog_http.browse(
    level text DEFAULT NULL, "dataSource" text DEFAULT NULL, database text DEFAULT NULL, schema text DEFAULT NULL,
    "table" text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE RETURN catalog_http.browse_tree(level, "dataSource", database, schema, "table");
COMMENT ON FUNCTION catalog_http.browse IS 'the hierarchy down to a level: sources, databases, schemas, tables or columns';

CREATE FUNCTION catalog_http.is_operation(type text) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_is_operation';
COMMENT ON FUNCTION catalog_http.is_operation IS 'catalog_store.is_operation, for the routes';

-- The first part of a table's two-part path is both its database, as browsing calls it, and its schema.
CREATE FUNCTION catalog_http.table_heading(ref @extschema@.mcp_ref, type text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object(
            'fqn', catalog_http.fqn(ref), 'ref', ref::text, 'name', path[cardinality(path)], 'type', catalog_http.shown_type(type),
            'dataSource', @extschema@.mcp_ref_connection(ref),
            'database', CASE WHEN cardinality(path) = 2 AND NOT catalog_http.is_operation(type) THEN path[1] ELSE path[cardinality(path) - 2] END,
            'schema', path[cardinality(path) - 1])
        FROM @extschema@.mcp_ref_path(ref) AS path);
COMMENT ON FUNCTION catalog_http.table_heading IS 'the keys that name a table in a response';

CREATE FUNCTION catalog_http.table_page(source text, database text, schema text, size integer, skipped integer, given_cursor text)
RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    list CONSTANT text := jsonb_build_array('tables', source, database, schema);
    after CONSTANT @extschema@.mcp_ref := catalog_http.read_cursor(list, given_cursor) #>> '{}';
    refs @extschema@.mcp_ref[];
BEGIN
    -- One extra table is read, to tell whether there is a next page.
    IF coalesce(database, schema) IS NULL THEN
        refs := ARRAY(SELECT ref FROM catalog.datasets
                      WHERE NOT removed AND (source IS NULL OR connection = source)
                        AND (after IS NULL OR ref OPERATOR(@extschema@.>) after)
                      ORDER BY ref LIMIT size + 1 OFFSET skipped);
    ELSE
        refs := ARRAY(SELECT * FROM catalog.datasets_within(source, database, schema, after, skipped::bigint + size + 1) OFFSET skipped);
    END IF;
    RETURN jsonb_build_object(
        'tables', ARRAY(SELECT catalog_http.table_heading(ref, type) || jsonb_build_object(
                                   'description', coalesce(description, comment), 'tags', tags, 'classification', classification,
                                   'columnCount', column_count, 'rowCount', row_count, 'sizeBytes', size_bytes, 'error', error)
                        FROM catalog.datasets WHERE ref OPERATOR(@extschema@.=) ANY (refs[:size]) ORDER BY ref),
        'nextOffset', CASE WHEN cardinality(refs) > size THEN skipped + size END,
        'nextCursor', CASE WHEN cardinality(refs) > size THEN catalog_http.make_cursor(list, to_jsonb(refs[size]::text)) END);
END
$$;
COMMENT ON FUNCTION catalog_http.table_page IS 'the response of the route list_tables';

CREATE FUNCTION catalog_http.list_tables(
    "dataSource" text DEFAULT NULL, database text DEFAULT NULL, schema text DEFAULT NULL,
    "limit" integer DEFAULT 100, "offset" integer DEFAULT 0, "fromCursor" text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE
RETURN catalog_http.table_page("dataSource", database, schema, catalog_http.page_size("limit"), "offset", "fromCursor");
COMMENT ON FUNCTION catalog_http.list_tables IS 'a page of the tables that the caller may discover';

CREATE FUNCTION catalog_http.table_column(col jsonb, structure jsonb) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object('name', col -> 'name', 'type', col -> 'type', 'nullable', col -> 'nullable',
                          'description', coalesce(col #> '{aspects,description,value}', col -> 'comment'))
    || jsonb_strip_nulls(jsonb_build_object(
        'primaryKey', nullif(structure -> 'primary_key' ? (col ->> 'name'), false),
        'foreignKey', (SELECT jsonb_build_object('table', @extschema@.mcp_ref_name(target), 'fqn', catalog_http.fqn(target),
                                                 'column', k.item -> 'referenced_columns' -> (c.n::integer - 1))
                       FROM catalog_http.items(structure -> 'foreign_keys') k, catalog_http.items(k.item -> 'columns') c,
                            CAST(k.item ->> 'references' AS @extschema@.mcp_ref) AS target
                       WHERE c.item = col -> 'name' ORDER BY k.n LIMIT 1),
        'classification', col #> '{aspects,classification,value}', 'tags', col #> '{aspects,tags,value}',
        'glossaryTerms', nullif(jsonb_path_query_array(col, '$.aspects.glossary_terms.value[*].name'), '[]')));
COMMENT ON FUNCTION catalog_http.table_column IS 'a column of a fetched dataset, in the form of the route get_table';

CREATE FUNCTION catalog_http.get_table(fqn text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ref CONSTANT @extschema@.mcp_ref := @extschema@.catalog_resolve(fqn);
    d CONSTANT jsonb := @extschema@.catalog_fetch(ref);
    structure CONSTANT jsonb := d -> 'structure';
    partitioning CONSTANT jsonb := nullif(structure -> 'partitioning', 'null');
BEGIN
    RETURN catalog_http.table_heading(ref, d ->> 'type') || jsonb_build_object(
        'description', d -> 'description', 'removed', d -> 'removed',
        'columns', ARRAY(SELECT catalog_http.table_column(item, structure) FROM catalog_http.items(d -> 'columns') ORDER BY n),
        'rowCount', structure -> 'row_count', 'sizeBytes', structure -> 'size_bytes', 'location', structure -> 'location',
        'partitioning', partitioning || jsonb_build_object('type', upper((partitioning ->> 'type') COLLATE "C")),
        'owner', d #> '{aspects,owners,value,0,id}', 'owners', jsonb_path_query_array(d, '$.aspects.owners.value[*].id'),
        'tags', coalesce(d #> '{aspects,tags,value}', '[]'), 'classification', d #> '{aspects,classification,value}',
        'glossaryTerms', jsonb_path_query_array(d, '$.aspects.glossary_terms.value[*].name'),
        'domain', d #> '{aspects,domain,value,name}', 'lineage', catalog_http.camel(d -> 'lineage'),
        'lastUpdatedAt', CASE WHEN d -> 'profile' <> 'null' THEN @extschema@.catalog_last_profile(ref) -> 'last_modified' END,
        'qualityScore', d #> '{quality,score}', 'popularity', d -> 'popularity')
        || jsonb_strip_nulls(jsonb_build_object('error', d -> 'error', 'enrichmentError', d -> 'enrichment_error'));
END
$$;
COMMENT ON FUNCTION catalog_http.get_table IS 'a table with its structure, curation and lineage';

CREATE FUNCTION catalog_http.get_schema_history(fqn text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT catalog_http.camel(jsonb_build_object('table_fqn', catalog_http.fqn(ref), 'changes', ARRAY(
            SELECT jsonb_strip_nulls(jsonb_build_object(
                       'version', h.version, 'timestamp', h.changed_at, 'change_type', h.change_type, 'column', h.column_name,
                       'changed_by', h.changed_by)
                   || CASE WHEN h.change_type IN ('COLUMN_ADDED', 'COLUMN_REMOVED')
                           THEN jsonb_build_object('column_type', coalesce(h.new_type, h.previous_type))
                           ELSE jsonb_build_object('previous_type', h.previous_type, 'new_type', h.new_type) END)
            FROM @extschema@.catalog_schema_history(ref) h)))
        FROM @extschema@.catalog_resolve(fqn) AS ref);
COMMENT ON FUNCTION catalog_http.get_schema_history IS 'how a table''s columns changed, newest first';

CREATE FUNCTION catalog_http.get_profile(fqn text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ref CONSTANT @extschema@.mcp_ref := @extschema@.catalog_resolve(fqn);
    profile CONSTANT jsonb := @extschema@.catalog_last_profile(ref);
BEGIN
    IF profile IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = format('table "%s" has not been profiled', catalog_http.fqn(ref)), HINT = 'POST to this address requests a profile.';
    END IF;
    RETURN catalog_http.camel(profile || jsonb_build_object('table_fqn', catalog_http.fqn(ref)));
END
$$;
COMMENT ON FUNCTION catalog_http.get_profile IS 'a table''s last profile';

CREATE FUNCTION catalog_http.start_profile(fqn text, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE sql RETURN catalog_http.accepted(@extschema@.catalog_request_profile(@extschema@.catalog_resolve(fqn), options));
COMMENT ON FUNCTION catalog_http.start_profile IS 'requests a profile of a table, and gives a job to poll';

CREATE FUNCTION catalog_http.search_hit(hit jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ref CONSTANT @extschema@.mcp_ref := hit ->> 'ref';
    d CONSTANT jsonb := @extschema@.catalog_fetch(ref);
BEGIN
    RETURN hit - '{path,connection,entity}'::text[] || jsonb_build_object(
        'type', catalog_http.shown_type(coalesce(hit ->> 'type', hit ->> 'entity')), 'fqn', catalog_http.fqn(ref),
        'highlights', catalog_http.camel(hit -> 'highlights'), 'qualityScore', d #> '{quality,score}', 'popularity', d -> 'popularity',
        'owner', d #> '{aspects,owners,value,0,id}');
END
$$;
COMMENT ON FUNCTION catalog_http.search_hit IS 'a hit of catalog_search, in the form of the route search';

-- The routes show a partitioned table as TABLE, so a filter for tables must match that type too.
CREATE FUNCTION catalog_http.search(
    q text DEFAULT '', type text[] DEFAULT NULL, tags text[] DEFAULT NULL, "dataSource" text[] DEFAULT NULL,
    schema text[] DEFAULT NULL, owner text[] DEFAULT NULL, domain text[] DEFAULT NULL, classification text[] DEFAULT NULL,
    entity text[] DEFAULT NULL, removed boolean DEFAULT NULL, "limit" integer DEFAULT 20, "offset" integer DEFAULT 0,
    class text[] DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT jsonb_build_object(
        'query', q, 'totalResults', answer -> 'total', 'fallback', answer -> 'fallback', 'corrections', answer -> 'corrections',
        'results', ARRAY(SELECT catalog_http.search_hit(item) FROM catalog_http.items(answer -> 'results') ORDER BY n),
        'facets', (answer -> 'facets') - 'connection' || jsonb_build_object('dataSource', answer #> '{facets,connection}'))
    FROM @extschema@.catalog_search(q, jsonb_strip_nulls(jsonb_build_object(
        'type', type || (SELECT '{partitioned_table}'::text[] FROM unnest(type) AS t WHERE catalog_http.fold_case(t) = 'table' LIMIT 1),
        'tags', string_to_array(array_to_string(tags, ','), ','), 'connection', "dataSource", 'schema', schema,
        'owner', owner, 'domain', domain, 'classification', classification, 'entity', entity, 'removed', removed, 'class', class)),
        catalog_http.bounded('limit', "limit"::text, 20, 0, 100), "offset") AS answer;
END;
COMMENT ON FUNCTION catalog_http.search IS 'ranked tables, definitions and pages, with a total and facets';

CREATE FUNCTION catalog_http.list_grants(fqn text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT catalog_http.camel(jsonb_build_object(
                   'table_fqn', catalog_http.fqn(ref), 'grants', ARRAY(SELECT to_jsonb(g) FROM @extschema@.catalog_grants(ref) g)))
        FROM @extschema@.catalog_resolve(fqn) AS ref);
COMMENT ON FUNCTION catalog_http.list_grants IS 'the direct grants on a table, and the privileges that its source reports';

CREATE FUNCTION catalog_http.add_grant(fqn text, role text, level text) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.camel(@extschema@.catalog_grant(@extschema@.catalog_resolve(fqn), role, level));
COMMENT ON FUNCTION catalog_http.add_grant IS 'grants a role an access level on a table: discover, read, curate or manage';

CREATE FUNCTION catalog_http.revoke_grant(fqn text, role text) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.camel(@extschema@.catalog_revoke(@extschema@.catalog_resolve(fqn), role));
COMMENT ON FUNCTION catalog_http.revoke_grant IS 'revokes a role''s grant on a table';

CREATE FUNCTION catalog_http.can_manage(fqn text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('tableFqn', catalog_http.fqn(ref), 'canManage', @extschema@.catalog_can_manage(ref))
        FROM @extschema@.catalog_resolve(fqn) AS ref);
COMMENT ON FUNCTION catalog_http.can_manage IS 'whether the caller may change a table''s grants, or must request access';

CREATE FUNCTION catalog_http.access_request(request catalog.access_requests) RETURNS jsonb
LANGUAGE sql STABLE RETURN catalog_http.camel(row_to_json(request)::jsonb || jsonb_build_object('fqn', catalog_http.fqn((request).ref)));
COMMENT ON FUNCTION catalog_http.access_request IS 'an access request in the form of the routes';

CREATE FUNCTION catalog_http.request_access(fqn text, level text, reason text) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    made CONSTANT bigint := @extschema@.catalog_request_access(@extschema@.catalog_resolve(fqn), level, reason);
BEGIN
    RETURN (SELECT catalog_http.access_request(r) FROM catalog.access_requests r WHERE r.id = made);
END
$$;
COMMENT ON FUNCTION catalog_http.request_access IS 'asks a table''s managers for an access level on it';

CREATE FUNCTION catalog_http.list_access_requests(
    status text DEFAULT NULL, "limit" integer DEFAULT 100, "offset" integer DEFAULT 0, "fromCursor" text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object(
            'requests', ARRAY(SELECT catalog_http.access_request(r) FROM jsonb_populate_recordset(NULL::catalog.access_requests, page -> 'rows') r),
            'nextOffset', page -> 'next_offset', 'nextCursor', page -> 'next_cursor')
        FROM catalog_http.page_view('access_requests', jsonb_strip_nulls(jsonb_build_object(
                 'status', catalog_http.choose(status, '{pending,approved,rejected}', 'status'), 'order', 'id.desc',
                 'limit', "limit", 'offset', "offset", 'from_cursor', "fromCursor"))) AS page);
COMMENT ON FUNCTION catalog_http.list_access_requests IS 'the caller''s requests for access, and those that the caller may decide';

CREATE FUNCTION catalog_http.decide_access(id bigint, approve boolean) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.camel(@extschema@.catalog_decide_access(id, approve));
COMMENT ON FUNCTION catalog_http.decide_access IS 'approves or rejects a request for access';
