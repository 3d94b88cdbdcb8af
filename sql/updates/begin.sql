\echo Use "ALTER EXTENSION catalog UPDATE" to load this file. \quit

-- The start of every update script.  It clears the earlier version's routines and views away, so that
-- a migration may change any table, and so that nobody has to list what a version no longer has.

-- Nothing that a user planted in the extension's schema may be picked up by this script.
SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
DECLARE
    -- An OID is unique only within one system catalog, so relations and routines are listed apart.
    own_extension oid := (SELECT oid FROM pg_extension WHERE extname = 'catalog');
    relations oid[] := ARRAY(
        SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e' AND refobjid = own_extension);
    routines oid[] := ARRAY(
        SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e' AND refobjid = own_extension);
    internal_schemas oid[] := ARRAY['catalog_store', 'catalog_http']::regnamespace[];
    statement text;
BEGIN
    -- Users' own views and grants may depend on a public view or function, so it is never dropped.
    -- It gets an empty body, which depends on nothing, until the script replaces it.
    FOR statement IN
        SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s', c.oid::regclass, string_agg(
                   format('NULL::%s%s AS %I', format_type(a.atttypid, a.atttypmod),
                          ' COLLATE ' || nullif(a.attcollation, 0)::regcollation, a.attname), ', ' ORDER BY a.attnum))
        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
        WHERE c.oid = ANY (relations) AND c.relkind = 'v' AND c.relnamespace <> ALL (internal_schemas)
        GROUP BY c.oid
        UNION ALL
        SELECT format('CREATE OR REPLACE FUNCTION %s.%I(%s) RETURNS %s LANGUAGE plpgsql AS ''BEGIN END''',
                      pronamespace::regnamespace, proname, pg_get_function_arguments(oid), pg_get_function_result(oid))
        FROM pg_proc
        WHERE oid = ANY (routines) AND prosqlbody IS NOT NULL AND pronamespace <> ALL (internal_schemas)
    LOOP
        EXECUTE statement;
    END LOOP;

    -- Internal routines and views use each other, so each round drops those that nothing uses any more.
    LOOP
        SELECT string_agg(format('DROP %s %s', o.kind, o.name), '; ') INTO statement
        FROM (SELECT 'VIEW', oid::regclass::text, tableoid, oid, reltype, relnamespace
              FROM pg_class WHERE oid = ANY (relations) AND relkind = 'v'
              UNION ALL
              SELECT 'ROUTINE', oid::regprocedure::text, tableoid, oid, 0, pronamespace
              FROM pg_proc WHERE oid = ANY (routines)) AS o (kind, name, class, id, row_type, schema)
        WHERE o.schema = ANY (internal_schemas)
          AND NOT EXISTS (
              SELECT FROM pg_depend d LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
              WHERE (d.refclassid, d.refobjid) IN ((o.class, o.id), ('pg_type'::regclass, o.row_type)) AND d.deptype = 'n'
                AND (d.classid = 'pg_proc'::regclass AND d.objid = ANY (routines)
                     OR r.ev_class = ANY (relations) AND (o.kind, o.id) <> ('VIEW', r.ev_class)));
        EXIT WHEN statement IS NULL;
        EXECUTE statement;
    END LOOP;

    -- privileges.sql leaves the remaining objects as the administrator has them.
    PERFORM set_config('catalog_update.kept_objects', ARRAY(
        SELECT classid || '/' || objid FROM pg_depend WHERE deptype = 'e' AND refobjid = own_extension)::text, true);
END
$$;
