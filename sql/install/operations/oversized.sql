-- Finding and clearing stored values that are over today's limits.
--
-- Version 0.1.0 limited JSON only by its stored size, and some texts not at all.  One value that prints as more than
-- 1 GB makes pg_dump fail, so nothing here may convert a stored value to text.

CREATE FUNCTION catalog_store.size_of(value anyelement, OUT bytes bigint, OUT depth integer, OUT printed bigint, OUT indented bigint)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_size_of';
COMMENT ON FUNCTION catalog_store.size_of IS 'measures a jsonb, text or text[] without printing it; src/base/jsonb_size.h explains the columns';

CREATE FUNCTION catalog_store.limit_named(name text) RETURNS integer
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_limit_named';
COMMENT ON FUNCTION catalog_store.limit_named IS 'the value of one of the limits in src/base/limits.h';

-- The result depends on the value alone.  So an aspect and the copies of it in its history still agree afterwards.
CREATE FUNCTION catalog_store.members_that_fit(object jsonb, most_bytes integer, most_levels integer) RETURNS jsonb
LANGUAGE sql IMMUTABLE STRICT
RETURN (
    SELECT jsonb_object_agg(key, value)
    FROM (SELECT key, value, sum(size.bytes) OVER (ORDER BY size.bytes, key COLLATE "C") AS total
          FROM jsonb_each(CASE jsonb_typeof(object) WHEN 'object' THEN object END),
               catalog_store.size_of(CASE WHEN (catalog_store.size_of(value)).depth < most_levels
                                          THEN jsonb_build_object(key, value) END) AS size
          WHERE size.bytes IS NOT NULL) member
    WHERE total <= most_bytes);
COMMENT ON FUNCTION catalog_store.members_that_fit IS
    'an object without its largest and deepest members, so that it is within the limits; NULL if none is left, or it is no object';

-- "object" is an expression that names a row, which is called r.  "clearing" is the SET clause that clears the value.  In
-- it, %1$I is the column, and %2$s and %3$s are the limits.  Every jsonb column that is not listed has the limits of
-- jsonb_require_storable().
--
-- Of the aspects, only structured properties are listed, since no other can hold a large number.  Another that 0.1.0
-- stored may be a little over the limit as printed, but it does no harm, and clearing it would lose a whole list or page.
CREATE VIEW catalog_store.limited_column AS
WITH listed (table_name, column_names, kind, size_limit, depth_limit, object, clearing) AS (VALUES
    ('capture', '{suggested_changes}'::text[], 'suggested_changes', 'capture', 'curation nesting',
     $$format('mcp:%s:%s', entity, id)$$, $$%1$I = '[]'$$),
    ('capture', '{review_note}', 'review_note', 'prose', 'nesting', $$'mcp:insight:' || id$$, '%1$I = NULL'),
    ('aspect', '{value}', 'aspect', 'aspect', 'curation nesting',
     $$(SELECT format('%s of %s', name, ref) FROM catalog_store.named_aspect WHERE id = r.id)$$,
     '%1$I = catalog_store.members_that_fit(%1$I, %2$s, %3$s)'),
    ('change', '{previous,value}', 'history', 'aspect', 'curation nesting',
     $$(SELECT format('%s of %s, change %s', name, ref, r.id) FROM catalog_store.named_aspect WHERE id = r.aspect_id)$$,
     '%1$I = catalog_store.members_that_fit(%1$I, %2$s, %3$s)'),
    ('connection', '{document}', 'schema_document', 'document', 'nesting', 'name', $$%1$I = '{}'$$),
    -- Emptying "deny" alone would give the persona more connections.
    ('persona', '{allow,deny}', 'persona', 'array argument', 'nesting', 'name', $$allow = '{}', deny = '{}'$$),
    ('scan_interval', '{written}', 'setting', 'option', 'nesting', $$'scan_interval'$$,
     $$%1$I = round(extract(epoch FROM duration)) || 's'$$),
    ('audit', '{before,after}', 'audit', 'document', 'nesting', $$format('%s, entry %s', action, id)$$,
     '%1$I = catalog_store.members_that_fit(%1$I, %2$s, %3$s)'),
    ('import', '{url}', 'import', 'text argument', 'nesting', 'id', '%1$I = left(%1$I, 200)'),
    ('job', '{target}', 'job', 'text argument', 'nesting', 'id', '%1$I = left(%1$I, 200)'),
    -- A call or a view whose tables are unknown has a problem recorded, so that it is not taken to read none.
    ('call', '{reads}', 'call', 'ref list', 'nesting', $$'mcp:call:' || id$$,
     $$%1$I = '{}', parse_error = 'it names too many tables'$$),
    ('view_reading', '{reads}', 'view', 'ref list', 'nesting', '(SELECT ref FROM catalog_store.dataset WHERE id = r.dataset_id)',
     $$%1$I = '{}', problem = 'it names too many tables'$$),
    ('openlineage_run', '{inputs,outputs,explained}', 'lineage_run', 'ref list', 'nesting', 'run_id', $$%1$I = '{}'$$)
), every_column AS (
    SELECT table_name, unnest(column_names) AS column_name, kind, size_limit, depth_limit, object, clearing FROM listed
    UNION ALL
    SELECT c.relname::text COLLATE "default", a.attname::text COLLATE "default", 'other', 'stored json', 'nesting',
           quote_literal(c.relname || '.' || a.attname) COLLATE "default",
           $$%1$I = coalesce(catalog_store.members_that_fit(%1$I, %2$s, %3$s),
                             CASE jsonb_typeof(%1$I) WHEN 'array' THEN '[]' ELSE '{}' END::jsonb)$$
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = 'catalog_store') AND c.relkind = 'r'
      AND a.atttypid = 'jsonb'::regtype
      AND NOT EXISTS (SELECT FROM listed WHERE table_name = c.relname AND a.attname = ANY (column_names))
)
SELECT table_name, column_name, kind, object, format(clearing, column_name, most_bytes, most_levels) AS clearing,
       format('(SELECT bytes > %s OR depth > %s FROM catalog_store.size_of(r.%I))', most_bytes, most_levels, column_name) ||
       CASE kind WHEN 'aspect' THEN $$ AND name = 'structured_properties'$$
                 WHEN 'history' THEN $$ AND (SELECT name FROM catalog_store.aspect WHERE id = r.aspect_id) = 'structured_properties'$$
                 ELSE '' END AS is_oversized
FROM every_column, catalog_store.limit_named(size_limit) AS most_bytes, catalog_store.limit_named(depth_limit) AS most_levels;
COMMENT ON VIEW catalog_store.limited_column IS 'the columns that can hold an oversized value, with the SQL that finds and clears one';

CREATE FUNCTION @extschema@.catalog_oversized() RETURNS TABLE (kind text, object text, bytes bigint, depth integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    limited record;
BEGIN
    PERFORM catalog_store.require_admin('list oversized values');
    -- plpgsql_check would warn of SQL injection: it cannot tell that the view's clauses are our own constants.
    PERFORM 'PRAGMA:DISABLE:SECURITY_WARNINGS';
    FOR limited IN SELECT * FROM catalog_store.limited_column c ORDER BY c.kind, c.table_name, c.column_name LOOP
        FOR kind, object, bytes, depth IN EXECUTE format(
            'SELECT %L::text, (%s)::text COLLATE "default", size.bytes, size.depth '
            'FROM (SELECT * FROM catalog_store.%I r WHERE %s OFFSET 0) r, catalog_store.size_of(r.%I) size ORDER BY 2',
            limited.kind, limited.object, limited.table_name, limited.is_oversized, limited.column_name)
        LOOP
            RETURN NEXT;
        END LOOP;
    END LOOP;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_oversized IS 'for administrators: lists the stored values that are too large or too deeply nested';

-- Values are cleared where they are, and no changeset is written: it would store the oversized value once more.
CREATE FUNCTION @extschema@.catalog_clear_oversized() RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    counts jsonb;
    result jsonb;
    limited record;
BEGIN
    PERFORM catalog_store.require_admin('clear oversized values');
    SELECT jsonb_build_object('cleared', coalesce(sum(n), 0), 'by_kind', coalesce(jsonb_object_agg(kind, n), '{}')) INTO result
    FROM (SELECT kind, count(*) AS n FROM @extschema@.catalog_oversized() GROUP BY kind) found;
    counts := result -> 'by_kind';
    IF counts = '{}' THEN
        RETURN result;
    ELSIF counts ? 'persona' THEN
        PERFORM catalog_store.lock_administration();
    END IF;

    PERFORM 'PRAGMA:DISABLE:SECURITY_WARNINGS';
    -- Lock the subjects as their writers do.  Otherwise a writer that has already read an oversized value would copy it
    -- into the history after we have cleared that.
    IF counts ? 'aspect' THEN
        EXECUTE (SELECT format('SELECT FROM catalog_store.subject WHERE id IN (SELECT subject_id FROM catalog_store.aspect r WHERE %s) '
                               'ORDER BY ref FOR NO KEY UPDATE', is_oversized)
                 FROM catalog_store.limited_column WHERE kind = 'aspect');
    END IF;
    FOR limited IN SELECT * FROM catalog_store.limited_column WHERE counts ? kind OR (kind = 'history' AND counts ? 'aspect') LOOP
        EXECUTE format('UPDATE catalog_store.%I r SET %s WHERE %s', limited.table_name, limited.clearing, limited.is_oversized);
    END LOOP;

    PERFORM catalog_store.audit_record('clear_oversized', NULL, NULL, result);
    RETURN result;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_clear_oversized IS 'for administrators: permanently clears the values that catalog_oversized lists';
