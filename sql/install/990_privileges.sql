-- Start from no privilege at all, whatever the installer's ALTER DEFAULT PRIVILEGES say.

DO $$
DECLARE
    grantee text;
    routine regprocedure;
BEGIN
    FOR grantee IN
        SELECT 'PUBLIC'
        UNION SELECT a.grantee::regrole::text FROM pg_default_acl d, aclexplode(d.defaclacl) a
        WHERE a.grantee NOT IN (0, (SELECT oid FROM pg_roles WHERE rolname = current_user))
    LOOP
        EXECUTE format('REVOKE ALL ON SCHEMA catalog, catalog_http, catalog_store FROM %s', grantee);
        EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA catalog, catalog_store FROM %s', grantee);
        EXECUTE format('REVOKE ALL ON ALL SEQUENCES IN SCHEMA catalog_store FROM %s', grantee);
        EXECUTE format('REVOKE ALL ON ALL ROUTINES IN SCHEMA catalog_store FROM %s', grantee);
    END LOOP;

    -- Anyone may call the public functions: each one checks its caller itself.
    FOR routine IN
        SELECT p.oid FROM pg_proc p
        JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
        JOIN pg_extension e ON e.oid = d.refobjid
        WHERE e.extname = 'catalog' AND p.pronamespace <> 'catalog_store'::regnamespace
    LOOP
        EXECUTE format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', routine);
    END LOOP;
END
$$;

GRANT USAGE ON TYPE @extschema@.mcp_ref TO PUBLIC;
GRANT USAGE ON SCHEMA catalog, catalog_http TO PUBLIC;
GRANT SELECT ON ALL TABLES IN SCHEMA catalog TO PUBLIC;
