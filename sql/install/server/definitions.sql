-- The functions behind the REST routes under /v1/catalog for glossary terms and data products, which are both kinds of
-- "definition".  server/routes.c maps each URL to its function.  The COMMENT ON a route's function is its summary in
-- /openapi.json.
--
-- These routes name a table by its "fqn", or fully qualified name: connection.path.

CREATE FUNCTION catalog_http.definition_ref(entity text, id text) RETURNS @extschema@.mcp_ref
LANGUAGE sql IMMUTABLE STRICT RETURN ('mcp:' || entity || ':' || id)::@extschema@.mcp_ref;
COMMENT ON FUNCTION catalog_http.definition_ref IS 'the reference of a definition, by its id or its slug';

-- There is no route for defining a domain, so naming a new one in a term or a data product defines it.
CREATE FUNCTION catalog_http.ensure_domain(given text) RETURNS text
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT starts_with(given, 'mcp:') AND NOT EXISTS (
        SELECT FROM catalog.definitions d
        WHERE d.entity = 'domain' AND catalog_http.fold_case(given) IN (catalog_http.fold_case(d.name), d.slug))
    THEN
        RETURN @extschema@.catalog_define('domain', jsonb_build_object('name', given));
    END IF;
    RETURN given;
END
$$;
COMMENT ON FUNCTION catalog_http.ensure_domain IS 'defines a domain of this name unless one exists, and returns its reference or name';

CREATE FUNCTION catalog_http.with_refs(list jsonb, what text) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF jsonb_typeof(list) <> 'array'
       OR EXISTS (SELECT FROM catalog_http.items(list) WHERE jsonb_typeof(item -> 'fqn') IS DISTINCT FROM 'string') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('"%s" must be a list of objects, each with an "fqn"', what);
    END IF;
    RETURN to_jsonb(ARRAY(
        SELECT item - '{fqn,type}'::text[] || jsonb_build_object('ref', @extschema@.catalog_resolve(item ->> 'fqn'))
        FROM catalog_http.items(list) ORDER BY n));
END
$$;
COMMENT ON FUNCTION catalog_http.with_refs IS 'a list of objects from a request, each with the table''s reference in place of its fqn';

CREATE FUNCTION catalog_http.definition_heading(d jsonb) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object('ref', d -> 'ref', 'domain', d #> '{domain,name}', 'owner', d #> '{owners,0,id}', 'status', d -> 'status');
COMMENT ON FUNCTION catalog_http.definition_heading IS 'the keys that the responses for a term and for a data product share';

CREATE FUNCTION catalog_http.refuse_read_only(given jsonb) RETURNS void
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wrong CONSTANT text := (SELECT min(key) FROM jsonb_object_keys(jsonb_strip_nulls(given)) AS key);
BEGIN
    IF wrong IS NOT NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('"%s" is read-only', wrong), HINT = 'To change a definition, PUT to its address.';
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_http.refuse_read_only IS
    'raises an error if any of these read-only keys has a value; a POST refuses them, and a PUT ignores them';

CREATE FUNCTION catalog_http.get_term(id text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT catalog_http.definition_heading(d) || jsonb_build_object(
            'id', @extschema@.mcp_ref_name((d ->> 'ref')::@extschema@.mcp_ref), 'slug', d -> 'slug', 'term', d -> 'name',
            'definition', d -> 'description', 'synonyms', d -> 'synonyms', 'formula', d -> 'formula',
            'relatedTerms', jsonb_path_query_array(d, '$.related_terms[*].name'),
            'tables', ARRAY(SELECT jsonb_build_object('fqn', catalog_http.fqn(ref), 'column', @extschema@.mcp_ref_column(ref),
                                                      'relationship', item -> 'relationship')
                            FROM catalog_http.items(d -> 'mappings'), CAST(item ->> 'ref' AS @extschema@.mcp_ref) AS ref ORDER BY n))
        FROM @extschema@.catalog_fetch(catalog_http.definition_ref('glossary_term', id)) AS d WHERE d IS NOT NULL);
COMMENT ON FUNCTION catalog_http.get_term IS 'a glossary term, by its id or its slug';

-- This serves both POST, without an id, and PUT.
--
-- A client may GET a definition and PUT the response back.  That response is lossy: it has only the first owner, and it
-- gives domains and terms by name.  So this function and write_data_product ignore "owner", "domain" and the lists of
-- terms, tables and assets where the value equals the one that a GET gives.  The stored value then stays complete.
CREATE FUNCTION catalog_http.write_term(
    id text DEFAULT NULL, term text DEFAULT NULL, definition text DEFAULT NULL, domain text DEFAULT NULL,
    synonyms text[] DEFAULT NULL, "relatedTerms" text[] DEFAULT NULL, formula text DEFAULT NULL, owner text DEFAULT NULL,
    tables jsonb DEFAULT NULL, status text DEFAULT NULL, slug text DEFAULT NULL, ref text DEFAULT NULL, url text DEFAULT NULL)
RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored CONSTANT jsonb := catalog_http.get_term(id);
    written text;
BEGIN
    IF id IS NULL THEN
        PERFORM catalog_http.refuse_read_only(jsonb_build_object('ref', ref, 'url', url));
    END IF;
    written := @extschema@.mcp_ref_name(@extschema@.catalog_define('glossary_term', jsonb_strip_nulls(jsonb_build_object(
        'ref', catalog_http.definition_ref('glossary_term', id), 'name', term, 'slug', slug, 'description', definition,
        'domain', catalog_http.ensure_domain(nullif(domain, stored ->> 'domain')),
        'owners', CASE WHEN nullif(owner, stored ->> 'owner') IS NOT NULL THEN ARRAY[owner] END,
        'related_terms', nullif(to_jsonb("relatedTerms"), stored -> 'relatedTerms'),
        'mappings', catalog_http.with_refs(nullif(tables, stored -> 'tables'), 'tables'),
        'synonyms', synonyms, 'formula', formula, 'status', catalog_http.fold_case(status)))));
    RETURN catalog_http.get_term(written) || jsonb_build_object('url', '/v1/catalog/glossary/terms/' || written);
END
$$;
COMMENT ON FUNCTION catalog_http.write_term IS 'defines a glossary term, or with an id changes the keys that are given';

CREATE FUNCTION catalog_http.delete_term(id text, force boolean DEFAULT false) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.camel(@extschema@.catalog_delete_definition(catalog_http.definition_ref('glossary_term', id), force));
COMMENT ON FUNCTION catalog_http.delete_term IS 'deletes a glossary term; one that is in use needs force';

-- The cursor's place is the last definition's [name, reference].  The query is planned at each call, so that the view
-- is read in order, and only as far as the page needs.
CREATE FUNCTION catalog_http.page_definitions(
    of_entity text, size integer, skipped integer, from_cursor text, OUT ids text[], OUT next_page jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    place CONSTANT jsonb := catalog_http.read_cursor(of_entity, from_cursor);
    last_name CONSTANT text := place ->> 0;
    last_ref @extschema@.mcp_ref;
    places jsonb[];
BEGIN
    size := catalog_http.page_size(size);
    IF place IS NOT NULL AND (last_name IS NULL OR coalesce(place ->> 1, '') !~ '^mcp:(glossary_term|data_product):[0-9]{1,18}$') THEN
        PERFORM catalog_http.refuse_cursor();
    END IF;
    last_ref := place ->> 1;

    SELECT array_agg(@extschema@.mcp_ref_name(page.ref)), array_agg(jsonb_build_array(page.name, page.ref)) INTO ids, places
    FROM (SELECT d.name, d.ref FROM catalog.definitions d
          WHERE d.entity = of_entity
            AND (place IS NULL OR (d.name >= last_name AND (d.name > last_name OR d.ref OPERATOR(@extschema@.>) last_ref)))
          ORDER BY d.name, d.ref LIMIT size + 1 OFFSET skipped) page;
    next_page := jsonb_build_object(
        'nextOffset', CASE WHEN cardinality(ids) > size THEN skipped + size END,
        'nextCursor', CASE WHEN cardinality(ids) > size THEN catalog_http.make_cursor(of_entity, places[size]) END);
    ids := ids[:size];
END
$$;
COMMENT ON FUNCTION catalog_http.page_definitions IS
    'the ids of a page of definitions in the order of their names, and the keys that lead to the next page';

CREATE FUNCTION catalog_http.list_terms("limit" integer DEFAULT 100, "offset" integer DEFAULT 0, "fromCursor" text DEFAULT NULL)
RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('terms', ARRAY(SELECT catalog_http.get_term(id) FROM unnest(ids) AS id)) || next_page
        FROM catalog_http.page_definitions('glossary_term', "limit", "offset", "fromCursor"));
COMMENT ON FUNCTION catalog_http.list_terms IS 'a page of the glossary''s terms';

CREATE FUNCTION catalog_http.get_data_product(slug text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT catalog_http.definition_heading(d) || catalog_http.camel(jsonb_build_object(
            'id', d -> 'slug', 'name', d -> 'name', 'description', d -> 'description', 'sla', d -> 'sla',
            'consumers', d -> 'consumers', 'quality_checks', d -> 'quality_checks', 'documentation', d -> 'documentation',
            'version', d -> 'version', 'health', d -> 'health',
            'assets', ARRAY(SELECT jsonb_build_object('type', catalog_http.shown_type(coalesce(s.type, @extschema@.mcp_ref_entity(asset))),
                                                      'fqn', coalesce(catalog_http.fqn(asset), asset::text), 'role', item -> 'role')
                                   || jsonb_strip_nulls(jsonb_build_object('column', @extschema@.mcp_ref_column(asset)))
                            FROM catalog_http.items(d -> 'assets') CROSS JOIN CAST(item ->> 'ref' AS @extschema@.mcp_ref) AS asset
                            -- OFFSET 0 forces one lookup for each asset, and not a join with the whole view.
                            LEFT JOIN LATERAL (SELECT type FROM catalog.all_datasets WHERE ref OPERATOR(@extschema@.=) asset OFFSET 0) s ON true
                            ORDER BY n)))
        FROM @extschema@.catalog_fetch(catalog_http.definition_ref('data_product', slug)) AS d WHERE d IS NOT NULL);
COMMENT ON FUNCTION catalog_http.get_data_product IS 'a data product, with its assets and its health';

-- "slug" comes from the URL of a PUT, and is NULL for a POST.  "id" comes from the body, and is the slug to store.
CREATE FUNCTION catalog_http.write_data_product(
    slug text DEFAULT NULL, id text DEFAULT NULL, name text DEFAULT NULL, description text DEFAULT NULL,
    domain text DEFAULT NULL, owner text DEFAULT NULL, sla jsonb DEFAULT NULL, assets jsonb DEFAULT NULL,
    consumers text[] DEFAULT NULL, "qualityChecks" jsonb DEFAULT NULL, documentation text DEFAULT NULL,
    status text DEFAULT NULL, version text DEFAULT NULL, ref text DEFAULT NULL, url text DEFAULT NULL, health jsonb DEFAULT NULL)
RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored CONSTANT jsonb := catalog_http.get_data_product(slug);
    written text;
BEGIN
    IF slug IS NULL THEN
        PERFORM catalog_http.refuse_read_only(jsonb_build_object('ref', ref, 'url', url, 'health', health));
    END IF;
    written := @extschema@.mcp_ref_name(@extschema@.catalog_define('data_product', jsonb_strip_nulls(jsonb_build_object(
        'ref', catalog_http.definition_ref('data_product', slug), 'slug', id, 'name', name, 'description', description,
        'domain', catalog_http.ensure_domain(nullif(domain, stored ->> 'domain')),
        'owners', CASE WHEN nullif(owner, stored ->> 'owner') IS NOT NULL THEN ARRAY[owner] END,
        'sla', CASE WHEN jsonb_typeof(sla) = 'object' AND sla ? 'qualityScore'
                    THEN sla - 'qualityScore' || jsonb_build_object('quality_score', sla -> 'qualityScore') ELSE sla END,
        'assets', catalog_http.with_refs(nullif(assets, stored -> 'assets'), 'assets'), 'consumers', consumers,
        'quality_checks', "qualityChecks", 'documentation', documentation, 'status', status, 'version', version))));
    RETURN catalog_http.get_data_product(written) || jsonb_build_object('url', '/v1/catalog/data-products/' || written);
END
$$;
COMMENT ON FUNCTION catalog_http.write_data_product IS 'defines a data product, or at its address changes the keys that are given';

CREATE FUNCTION catalog_http.delete_data_product(slug text, force boolean DEFAULT false) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.camel(@extschema@.catalog_delete_definition(catalog_http.definition_ref('data_product', slug), force));
COMMENT ON FUNCTION catalog_http.delete_data_product IS 'deletes a data product';

CREATE FUNCTION catalog_http.list_data_products("limit" integer DEFAULT 100, "offset" integer DEFAULT 0, "fromCursor" text DEFAULT NULL)
RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_build_object('dataProducts', ARRAY(SELECT catalog_http.get_data_product(id) FROM unnest(ids) AS id)) || next_page
        FROM catalog_http.page_definitions('data_product', "limit", "offset", "fromCursor"));
COMMENT ON FUNCTION catalog_http.list_data_products IS 'a page of the data products';
