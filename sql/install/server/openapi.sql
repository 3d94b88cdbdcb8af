-- /openapi.json, made from the routes and from the functions and views as they are installed.

CREATE FUNCTION catalog_store.json_schema(of_type oid) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT CASE WHEN t.oid = 'jsonb'::regtype THEN '{}'
                        WHEN t.typcategory = 'A' THEN jsonb_build_object('type', 'array', 'items', catalog_store.json_schema(t.typelem))
                        WHEN t.typcategory = 'B' THEN '{"type": "boolean"}'
                        WHEN t.oid = ANY ('{int2,int4,int8}'::regtype[]) THEN '{"type": "integer"}'
                        WHEN t.typcategory = 'N' THEN '{"type": "number"}'
                        WHEN t.typcategory = 'D' THEN '{"type": "string", "format": "date-time"}'
                        WHEN t.typname = 'mcp_ref' THEN '{"type": "string", "pattern": "^mcp:"}'
                        ELSE '{"type": "string"}' END
            FROM pg_type t WHERE t.oid = of_type);
END
$$;
COMMENT ON FUNCTION catalog_store.json_schema IS 'the JSON Schema of an argument''s type';

CREATE FUNCTION catalog_store.openapi_operation(id text, summary text, path text, status integer, method text, arguments jsonb)
RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH argument AS (
        SELECT a.*, CASE WHEN strpos(path, '{' || a.name || '}') > 0 THEN 'path'
                         WHEN method IN ('GET', 'DELETE') THEN 'query' ELSE 'body' END AS place,
               id ~ '^(create|update)_(term|data_product)$' AND a.name IN ('ref', 'url', 'health') AS is_read_only
        FROM jsonb_to_recordset(arguments) AS a (name text, schema jsonb, required boolean)
    )
    SELECT jsonb_build_object(
        'operationId', id, 'summary', upper(left(summary, 1)) || substr(summary, 2),
        'tags', ARRAY[coalesce(substring(path FROM '^(?:/api)?/v1/([a-z]+)'), 'server')],
        'parameters', ARRAY(SELECT jsonb_build_object('name', name, 'in', place, 'required', required OR place = 'path', 'schema', schema)
                            FROM argument WHERE place <> 'body'),
        'requestBody', (
            SELECT jsonb_build_object('required', bool_or(required), 'content', jsonb_build_object('application/json', jsonb_build_object(
                       'schema', CASE WHEN bool_or(name = 'body') THEN '{}' ELSE jsonb_build_object(
                           'type', 'object', 'additionalProperties', false,
                           'properties', jsonb_object_agg(name, schema || CASE WHEN is_read_only THEN '{"readOnly": true}' ELSE '{}' END::jsonb),
                           'required', array_agg(name) FILTER (WHERE required)) END)))
            FROM argument WHERE place = 'body' HAVING count(*) > 0),
        'responses', jsonb_build_object(
            status, jsonb_build_object(
                'description', CASE status WHEN 201 THEN 'What was made.' WHEN 202 THEN 'The job, and the address at which to poll it.'
                                           ELSE 'The result.' END,
                'content', jsonb_build_object(CASE id WHEN 'metrics' THEN 'text/plain' WHEN 'download_document' THEN '*/*'
                                                      ELSE 'application/json' END, '{"schema": {}}'::jsonb)),
            'default', '{"$ref": "#/components/responses/problem"}'::jsonb));
END;
COMMENT ON FUNCTION catalog_store.openapi_operation IS 'one operation of the OpenAPI document';

CREATE FUNCTION catalog_store.openapi(routes jsonb) RETURNS jsonb
LANGUAGE sql STABLE SET enable_seqscan = on
BEGIN ATOMIC
    WITH known AS MATERIALIZED (
        SELECT f.name, f.is_public, f.left_out, obj_description(f.oid, 'pg_proc') AS summary,
               (SELECT jsonb_agg(jsonb_build_object('name', a.name, 'schema', catalog_store.json_schema(a.type),
                                                    'required', a.position <= f.required) ORDER BY a.position)
                FROM unnest(f.argument_names, f.argument_types::oid[]) WITH ORDINALITY AS a (name, type, position)) AS arguments
        FROM catalog_store.http_function f
    ), route AS (
        SELECT * FROM jsonb_to_recordset(routes) AS r (method text, path text, name text, status integer, needs_token boolean)
    ), operation (id, summary, path, status, method, arguments, needs_token) AS (
        SELECT CASE WHEN starts_with(r.name, 'write_')
                    THEN replace(r.name, 'write', CASE r.method WHEN 'POST' THEN 'create' ELSE 'update' END) ELSE r.name END,
               coalesce(k.summary, own.summary), r.path, r.status, r.method, coalesce(k.arguments, own.arguments::jsonb), r.needs_token
        FROM route r
        LEFT JOIN known k ON (k.name, k.is_public) = (r.name, false)
        LEFT JOIN (VALUES ('healthz', 'whether the server answers', NULL),
                          ('readyz', 'whether authorization can be evaluated', NULL),
                          ('openapi', 'this document', NULL),
                          ('mcp', 'the Model Context Protocol, over stateless Streamable HTTP', '[{"name": "body", "required": true}]')
                  ) AS own (name, summary, arguments) ON own.name = r.name
        WHERE r.name NOT IN ('rpc', 'page_view')
        UNION ALL
        SELECT 'rpc_' || k.name, k.summary, replace(r.path, '{name}', k.name), r.status, r.method, k.arguments, true
        FROM route r, known k WHERE r.name = 'rpc' AND k.is_public AND k.left_out IS NULL
        UNION ALL
        SELECT 'view_' || c.relname, obj_description(c.oid, 'pg_class'), replace(r.path, '{name}', c.relname), r.status, r.method,
               (SELECT jsonb_agg(jsonb_build_object('name', p.name, 'schema', catalog_store.json_schema(p.type), 'required', false))
                FROM (VALUES ('limit'::text, 'integer'::regtype::oid), ('offset', 'integer'::regtype), ('order', 'text'::regtype)
                      UNION ALL SELECT attname, atttypid FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) AS p (name, type)),
               true
        FROM route r, pg_class c
        WHERE r.name = 'page_view' AND c.relnamespace = 'catalog'::regnamespace AND c.relkind = 'v'
    ), path AS (
        SELECT path, jsonb_object_agg(lower(method), catalog_store.openapi_operation(id, summary, path, status, method, arguments)
                                      || CASE WHEN needs_token THEN '{}' ELSE '{"security": []}'::jsonb END) AS item
        FROM operation GROUP BY path
    )
    SELECT '{"openapi": "3.0.3", "security": [{"token": []}], "servers": [{"url": "/"}], "components": {
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "From catalog_create_token()."}},
                "responses": {"problem": {"description": "What went wrong, as in RFC 9457.", "content": {"application/problem+json": {
                    "schema": {"type": "object", "properties": {
                        "type": {"type": "string"}, "title": {"type": "string"}, "status": {"type": "integer"},
                        "detail": {"type": "string"}, "sqlstate": {"type": "string"}, "hint": {"type": "string"}}}}}}}}}'::jsonb
           || jsonb_build_object(
                'info', jsonb_build_object('title', 'catalog', 'version', (SELECT extversion FROM pg_extension WHERE extname = 'catalog')),
                'paths', jsonb_strip_nulls(jsonb_object_agg(path, item)))
    FROM path;
END;
COMMENT ON FUNCTION catalog_store.openapi IS 'the OpenAPI document of the HTTP server';
