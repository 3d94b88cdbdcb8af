-- Helpers that several REST routes use to build their responses: names of tables, camelCase keys, and paging of lists.

CREATE FUNCTION catalog_http.require_admin(action text) RETURNS void
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_require_admin';
COMMENT ON FUNCTION catalog_http.require_admin IS
    'raises an error unless the caller is an administrator; for routes whose view would give others an empty list';

CREATE FUNCTION catalog_http.dotted(path text[]) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_path_text';
COMMENT ON FUNCTION catalog_http.dotted IS 'a path as a dotted name';

CREATE FUNCTION catalog_http.fqn(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN @extschema@.mcp_ref_path(ref) IS NOT NULL
            THEN catalog_http.dotted(@extschema@.mcp_ref_connection(ref) || @extschema@.mcp_ref_path(ref)) END;
COMMENT ON FUNCTION catalog_http.fqn IS
    'the fully qualified name, connection.path, of a dataset or of a column''s dataset; NULL if the reference has no path';

CREATE FUNCTION catalog_http.shown_type(type text) RETURNS text
LANGUAGE sql IMMUTABLE RETURN CASE type WHEN 'partitioned_table' THEN 'TABLE' ELSE upper(type COLLATE "C") END;
COMMENT ON FUNCTION catalog_http.shown_type IS 'a dataset''s type or an entity''s name in upper case, with a partitioned table as TABLE';

CREATE FUNCTION catalog_http.camel_key(key text) RETURNS text
LANGUAGE sql IMMUTABLE RETURN (left(key, 1) || substr(replace(initcap(key COLLATE "C"), '_', ''), 2)) COLLATE "default";
COMMENT ON FUNCTION catalog_http.camel_key IS 'a snake_case key in camelCase';

-- It renames every key at every depth, so do not give it a document with keys that users chose.
CREATE FUNCTION catalog_http.camel(value jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE jsonb_typeof(value)
    WHEN 'array' THEN
        RETURN (SELECT coalesce(jsonb_agg(catalog_http.camel(e.item) ORDER BY e.n), '[]')
                FROM jsonb_array_elements(value) WITH ORDINALITY AS e (item, n));
    WHEN 'object' THEN
        RETURN (SELECT coalesce(jsonb_object_agg(
                    catalog_http.camel_key(m.key),
                    CASE WHEN jsonb_typeof(m.value) IN ('array', 'object') THEN catalog_http.camel(m.value)
                         WHEN m.key ~ '_at$|^timestamp$' THEN replace(m.value::text, '+00:00"', 'Z"')::jsonb
                         ELSE m.value END), '{}')
                FROM jsonb_each(value) AS m);
    ELSE
        RETURN value;
    END CASE;
END
$$;
COMMENT ON FUNCTION catalog_http.camel IS 'a document with its keys in camelCase, and with Z in place of +00:00 in its times';

CREATE FUNCTION catalog_http.items(list jsonb) RETURNS TABLE (item jsonb, n bigint)
LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    SELECT * FROM jsonb_array_elements(nullif(list, 'null')) WITH ORDINALITY;
END;
COMMENT ON FUNCTION catalog_http.items IS 'the items of a JSON array, each with its position; none for null';

CREATE FUNCTION catalog_http.page_size(given integer) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN catalog_http.bounded('limit', given::text, 100, 1, 1000);
COMMENT ON FUNCTION catalog_http.page_size IS 'the parameter "limit", checked to be from 1 to 1000';

-- "found" has up to size + 1 items: the caller fetches one extra, to tell whether there is a next page.
CREATE FUNCTION catalog_http.snake_page(key text, found jsonb[], size integer, skipped integer) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object(key, found[:size], 'next_offset', CASE WHEN cardinality(found) > size THEN skipped + size END);
COMMENT ON FUNCTION catalog_http.snake_page IS 'a page of a list under this key, with the offset of the next page as next_offset';

CREATE FUNCTION catalog_http.accepted(requested jsonb) RETURNS jsonb
LANGUAGE sql STABLE RETURN requested || jsonb_build_object('url', '/api/v1/jobs/' || (requested ->> 'job'));
COMMENT ON FUNCTION catalog_http.accepted IS 'the result of a function that queued a job, with the address at which to poll the job';
