-- Builds /openapi.json from the routes of server/routes.c, the installed functions and views, and the schemas of
-- server/responses/.  Building it takes too long for every request, so server/tokenless.c caches it until a function changes.

CREATE FUNCTION catalog_store.openapi_responses(id text, status integer, schema jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN jsonb_build_object(
    status, jsonb_build_object(
        'description', CASE status WHEN 201 THEN 'What was made.' WHEN 202 THEN 'The job, and the address at which to poll it.'
                                   ELSE 'The result.' END,
        'content', jsonb_build_object(CASE id WHEN 'metrics' THEN 'text/plain' WHEN 'download_document' THEN '*/*' ELSE 'application/json' END,
                                      jsonb_build_object('schema', schema))),
    'default', '{"$ref": "#/components/responses/problem"}'::jsonb)
    || CASE id WHEN 'mcp' THEN '{
        "202": {"description": "A notification was received."},
        "4XX": {"description": "The protocol or the server refused the request.", "content": {
            "application/json": {"schema": {"$ref": "#/components/schemas/McpResponse"}},
            "application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}}}' ELSE '{}' END::jsonb;
COMMENT ON FUNCTION catalog_store.openapi_responses IS 'the responses of an operation, given the status and schema of its success';

-- An argument that the path names in braces is a path parameter.  The others are query parameters for GET and DELETE,
-- and otherwise keys of the JSON body.  An argument called "body" takes the whole body, which may be any JSON.
CREATE FUNCTION catalog_store.openapi_request(id text, path text, method text, arguments jsonb) RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH argument AS (
        SELECT a.name, a.required, catalog_store.json_schema(to_jsonb(coalesce(catalog_store.type_notation(a.type), 'any'))) AS schema,
               CASE WHEN strpos(path, '{' || a.name || '}') > 0 THEN 'path'
                    WHEN method IN ('GET', 'DELETE') THEN 'query' ELSE 'body' END AS location,
               id ~ '^(create|update)_(term|data_product)$' AND a.name IN ('ref', 'url', 'health') AS is_read_only
        FROM jsonb_to_recordset(arguments) AS a (name text, type oid, required boolean)
    )
    SELECT jsonb_build_object(
        'parameters', ARRAY(SELECT jsonb_build_object('name', name, 'in', location, 'required', required OR location = 'path', 'schema', schema)
                            FROM argument WHERE location <> 'body'),
        'requestBody', (
            SELECT jsonb_build_object('required', bool_or(required), 'content', jsonb_build_object('application/json', jsonb_build_object(
                       'schema', CASE WHEN bool_or(name = 'body') THEN '{}' ELSE jsonb_build_object(
                           'type', 'object', 'additionalProperties', false,
                           'properties', jsonb_object_agg(name, schema || CASE WHEN is_read_only THEN '{"readOnly": true}' ELSE '{}' END::jsonb),
                           'required', array_agg(name) FILTER (WHERE required)) END)))
            FROM argument WHERE location = 'body' HAVING count(*) > 0));
END;
COMMENT ON FUNCTION catalog_store.openapi_request IS 'the parameters and the request body of an operation, given its function''s arguments';

-- The routes /rpc/{name} and /views/{name} become an operation for each function and each view.  A write_* function
-- serves both POST and PUT, whose operations are called create_* and update_*.  "in_c" describes the routes that the C
-- code answers without an SQL function.
CREATE FUNCTION catalog_store.openapi_operations(routes jsonb)
RETURNS TABLE (id text, summary text, method text, path text, status integer, needs_token boolean, arguments jsonb,
               rows_of text, result_type oid)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH served AS MATERIALIZED (
        SELECT f.name, f.is_public, obj_description(f.oid, 'pg_proc') AS summary, p.proretset, p.prorettype,
               (SELECT jsonb_agg(jsonb_build_object('name', a.name, 'type', a.type, 'required', a.position <= f.required) ORDER BY a.position)
                FROM unnest(f.argument_names, f.argument_types::oid[]) WITH ORDINALITY AS a (name, type, position)) AS arguments
        FROM catalog_store.http_function f JOIN pg_proc p USING (oid)
        WHERE f.left_out IS NULL
    ), route AS (
        SELECT * FROM jsonb_to_recordset(routes) AS r (method text, path text, name text, status integer, needs_token boolean)
    )
    SELECT CASE WHEN starts_with(r.name, 'write_')
                THEN replace(r.name, 'write', CASE r.method WHEN 'POST' THEN 'create' ELSE 'update' END) ELSE r.name END,
           coalesce(f.summary, in_c.summary), r.method, r.path, r.status, r.needs_token, coalesce(f.arguments, in_c.arguments::jsonb),
           NULL, f.prorettype
    FROM route r
    LEFT JOIN served f ON (f.name, f.is_public) = (r.name, false)
    LEFT JOIN (VALUES ('healthz', 'whether the server answers', NULL),
                      ('readyz', 'whether authorization can be evaluated', NULL),
                      ('openapi', 'this document', NULL),
                      ('mcp', 'the Model Context Protocol, over stateless Streamable HTTP', '[{"name": "body", "required": true}]')
              ) AS in_c (name, summary, arguments) ON in_c.name = r.name
    WHERE r.name NOT IN ('rpc', 'page_view')
    UNION ALL
    SELECT 'rpc_' || f.name, f.summary, r.method, replace(r.path, '{name}', f.name), r.status, true, f.arguments,
           CASE WHEN f.proretset THEN 'catalog_' || f.name END, f.prorettype
    FROM route r, served f WHERE r.name = 'rpc' AND f.is_public
    UNION ALL
    SELECT 'view_' || c.relname, obj_description(c.oid, 'pg_class'), r.method, replace(r.path, '{name}', c.relname), r.status, true,
           (SELECT jsonb_agg(jsonb_build_object('name', p.name, 'type', p.type, 'required', false))
            FROM (VALUES ('limit'::text, 'integer'::regtype::oid), ('offset', 'integer'::regtype), ('order', 'text'::regtype),
                         ('from_cursor', 'text'::regtype)
                  UNION ALL SELECT attname, atttypid FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) AS p (name, type)),
           'catalog.' || c.relname, NULL
    FROM route r, pg_class c
    WHERE r.name = 'page_view' AND c.relnamespace = 'catalog'::regnamespace AND c.relkind = 'v';
END;
COMMENT ON FUNCTION catalog_store.openapi_operations IS
    'every operation of these routes; "rows_of" names the view or function if it returns rows';

-- db/sql.c plans our queries with enable_seqscan off, which does not suit these joins of system catalogs.
CREATE FUNCTION catalog_store.openapi(routes jsonb) RETURNS jsonb
LANGUAGE sql STABLE SET enable_seqscan = on SET jit = off
BEGIN ATOMIC
    WITH row_type AS MATERIALIZED (
        SELECT source, jsonb_object_agg(name, catalog_store.type_notation(type)) AS columns FROM catalog_store.result_column GROUP BY source
    ), written AS MATERIALIZED (
        SELECT jsonb_object_agg(n.name, CASE WHEN t.columns IS NULL THEN n.notation::jsonb
                                             ELSE catalog_store.with_columns(n.notation::jsonb, t.columns) END) AS entries
        FROM catalog_store.response_notation n LEFT JOIN row_type t ON t.source = n.notation ->> '@columns'
    ), operation AS (
        SELECT o.*, CASE WHEN o.rows_of IS NULL THEN result
                         WHEN starts_with(o.id, 'view_')
                         THEN jsonb_build_object('rows', ARRAY[result], 'next_offset', 'NextOffset', 'next_cursor', 'NextCursor')
                         ELSE jsonb_build_array(result) END AS response
        FROM catalog_store.openapi_operations(routes) o LEFT JOIN row_type t ON t.source = o.rows_of, written,
             coalesce(entries -> o.id, t.columns, to_jsonb(catalog_store.type_notation(o.result_type))) AS result
    ), path AS (
        SELECT path, jsonb_object_agg(lower(method COLLATE "C"), jsonb_build_object(
                   'operationId', id, 'summary', upper(left(summary, 1) COLLATE "C") || substr(summary, 2),
                   'tags', ARRAY[coalesce(substring(path FROM '^(?:/api)?/v1/([a-z]+)'), 'server')],
                   'security', CASE WHEN NOT needs_token THEN '[]'::jsonb END,
                   'responses', catalog_store.openapi_responses(id, status, catalog_store.json_schema(response, entries)))
                   || catalog_store.openapi_request(id, path, method, arguments)) AS item
        FROM operation, written GROUP BY path
    ), schema AS MATERIALIZED (
        SELECT key AS name, catalog_store.json_schema(value, entries) AS schema FROM written, jsonb_each(entries) WHERE key ~ '^[A-Z]'
    ), referred AS (
        -- Publish only the schemas that some $ref, "#/components/schemas/Name", points to.  One that is only ever
        -- included in others with "..." (see json_schema.sql) is left out.
        SELECT split_part(target #>> '{}', '/', 4) AS name
        FROM (SELECT item FROM path UNION ALL SELECT schema FROM schema) AS part, jsonb_path_query(item, 'strict $.**."$ref"', silent => true) AS target
    )
    SELECT jsonb_build_object(
        'openapi', '3.1.0', 'security', '[{"token": []}]'::jsonb, 'servers', '[{"url": "/"}]'::jsonb,
        'info', jsonb_build_object('title', 'catalog', 'version', (SELECT extversion FROM pg_extension WHERE extname = 'catalog')),
        'paths', (SELECT jsonb_strip_nulls(jsonb_object_agg(path, item)) FROM path),
        'components', '{
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "From catalog_create_token()."}},
            "responses": {"problem": {"description": "What went wrong, as in RFC 9457.", "content": {
                "application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}}}}'::jsonb
            || jsonb_build_object('schemas', (SELECT jsonb_object_agg(name, schema) FROM schema WHERE name IN (TABLE referred) OR name = 'Problem')));
END;
COMMENT ON FUNCTION catalog_store.openapi IS 'the OpenAPI document of the HTTP server';
