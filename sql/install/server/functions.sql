-- The list of functions that the HTTP server may call, and helpers for reading their arguments.
--
-- The functions of catalog_http adapt the public SQL interface to the arguments and responses of REST routes and
-- MCP tools.  They run with their caller's privileges and cannot reach catalog_store, so a mistake in one of them
-- cannot bypass an access check.

-- Every public catalog_* function is served at /api/v1/rpc, under its name without that prefix.  A function with a
-- "left_out" is refused instead, and that text is the error's hint.
--
-- Slow requests wait in queues for a limited number of executor processes.  The functions that wait for a source have a
-- queue of their own, so that a slow source cannot occupy every executor.
CREATE VIEW catalog_store.http_exception (name, queue, left_out) AS VALUES
    ('execute', 'source', NULL),
    ('test_connection', 'source', NULL),
    ('test_notifier', 'source', NULL),
    ('run_checks', 'source', NULL),
    ('start_import', 'source', NULL),
    ('tool_trino_query', 'source', NULL),
    ('tool_trino_execute', 'source', NULL),
    ('scan', NULL, 'Call request_scan, and poll its job.'),
    ('profile', NULL, 'Call request_profile, and poll its job.'),
    ('import_datahub', NULL, 'POST to /api/v1/admin/catalog/imports, and poll its job.'),
    ('import_dbt', NULL, 'POST to /api/v1/admin/catalog/imports, and poll its job.'),
    ('export', NULL, 'Its result has no bound: call it in SQL.');
COMMENT ON VIEW catalog_store.http_exception IS 'the functions that wait for a source, and those that are not served over HTTP';

-- server/functions.c caches these rows.  "call" is a query that gives the result as jsonb, with %s for the arguments.
-- With "reads_rows" it gives each row of the result by itself, so that a long result need not be in memory at once.
-- "required" counts the leading arguments that have no default.
CREATE VIEW catalog_store.http_function AS
SELECT f.name, f.is_public,
       format(CASE WHEN reads_rows THEN 'SELECT to_jsonb(r) FROM %I.%I(%%s) AS r'
                   WHEN p.proretset THEN 'SELECT coalesce(jsonb_agg(r), ''[]'') FROM %I.%I(%%s) AS r'
                   WHEN p.prorettype = 'jsonb'::regtype THEN 'SELECT %I.%I(%%s)'
                   ELSE 'SELECT to_jsonb(%I.%I(%%s))' END, n.nspname, p.proname) AS call,
       x.left_out,
       coalesce(x.queue, CASE p.provolatile WHEN 'v' THEN 'write' ELSE 'quick' END) AS queue,
       (p.pronargs - p.pronargdefaults)::integer AS required,
       coalesce(p.proargnames[:p.pronargs], '{}') AS argument_names, p.proargtypes AS argument_types, p.oid, reads_rows
FROM pg_extension e
JOIN pg_depend d ON (d.refclassid, d.refobjid, d.classid, d.deptype) = ('pg_extension'::regclass, e.oid, 'pg_proc'::regclass, 'e')
JOIN pg_proc p ON p.oid = d.objid AND p.prokind = 'f'
JOIN pg_namespace n ON n.oid = p.pronamespace
CROSS JOIN LATERAL (SELECT regexp_replace(p.proname, '^catalog_', '') COLLATE "default", n.oid = e.extnamespace) AS f (name, is_public)
CROSS JOIN LATERAL (SELECT f.is_public AND p.proretset AND p.provolatile <> 'v') AS r (reads_rows)
LEFT JOIN catalog_store.http_exception x ON x.name = f.name
WHERE e.extname = 'catalog' AND (n.nspname = 'catalog_http' OR (f.is_public AND starts_with(p.proname, 'catalog_')));
COMMENT ON VIEW catalog_store.http_function IS 'the functions that the HTTP server may call, and how it calls each';

CREATE FUNCTION catalog_http.bounded(what text, given text, fallback integer, smallest integer, largest integer) RETURNS integer
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF given IS NULL THEN
        RETURN fallback;
    ELSIF coalesce(substring(given FROM '^[0-9]{1,10}$')::bigint, -1) NOT BETWEEN smallest AND largest THEN
        RAISE invalid_parameter_value USING MESSAGE = format('"%s" must be a whole number from %s to %s', what, smallest, largest);
    END IF;
    RETURN given::integer;
END
$$;
COMMENT ON FUNCTION catalog_http.bounded IS 'a whole number from a request, or its default; an error if it is out of range';

CREATE FUNCTION catalog_http.choose(name text, choices text[], what text) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_choose';
COMMENT ON FUNCTION catalog_http.choose IS 'the name if it is one of the choices, else an error that suggests the nearest';

-- SQL's lower() follows the database's locale, and in the C locale changes only ASCII.
CREATE FUNCTION catalog_http.fold_case(name text) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_fold_case';
COMMENT ON FUNCTION catalog_http.fold_case IS 'a name in the form in which the catalog compares names without regard to case';

CREATE FUNCTION catalog_http.as_list(value jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT
RETURN ARRAY(SELECT jsonb_array_elements_text(CASE jsonb_typeof(value) WHEN 'array' THEN value ELSE jsonb_build_array(value) END));
COMMENT ON FUNCTION catalog_http.as_list IS 'the values of a parameter that may have been given more than once';
