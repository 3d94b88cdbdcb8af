-- Sets the owner and the privileges of the extension's objects, at the end of both the install and the update script.
--
-- Each new object first loses all privileges, including any from the installer's ALTER DEFAULT PRIVILEGES.  An object
-- that existed before an update is skipped, so an administrator's own grants and revokes on it survive.

DO $$
DECLARE
    -- The objects that survive an update, as sql/updates/begin.sql lists them; NULL for a new install.  Each is
    -- "classid/objid", since an OID is unique only within one system catalog.
    kept text[] := nullif(current_setting('catalog_update.kept_objects', true), '');
    extension pg_extension := (SELECT e FROM pg_extension e WHERE extname = 'catalog');
    -- Everyone who may have got a privilege on a new object by default.  The grantee 0 is PUBLIC.
    default_grantees text := (
        SELECT string_agg(name, ', ')
        FROM (SELECT 'PUBLIC'
              UNION SELECT a.grantee::regrole::text FROM pg_default_acl d, aclexplode(d.defaclacl) a
              WHERE a.grantee NOT IN (0, extension.extowner)) AS g (name));
    object record;
BEGIN
    FOR object IN
        SELECT o.*
        FROM (SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, oid::regclass::text, tableoid, oid, relnamespace, relowner, 'SELECT'
              FROM pg_class WHERE relkind IN ('r', 'v', 'S')
              UNION ALL
              SELECT 'ROUTINE', oid::regprocedure::text, tableoid, oid, pronamespace, proowner, 'EXECUTE' FROM pg_proc
             ) AS o (kind, name, class, id, schema, owner, privilege)
        JOIN pg_depend d ON (d.classid, d.objid) = (o.class, o.id) AND d.deptype = 'e'
        WHERE d.refobjid = extension.oid AND o.class || '/' || o.id <> ALL (coalesce(kept, '{}'))
        ORDER BY o.kind DESC    -- tables first: an identity column's sequence changes its owner with its table
    LOOP
        IF object.owner <> extension.extowner THEN
            EXECUTE format('ALTER %s %s OWNER TO %s', object.kind, object.name, extension.extowner::regrole);
        END IF;
        EXECUTE format('REVOKE ALL ON %s %s FROM %s', object.kind, object.name, default_grantees);

        -- Anyone may use the public views and functions: each one checks its caller itself.
        IF object.schema <> 'catalog_store'::regnamespace THEN
            EXECUTE format('GRANT %s ON %s %s TO PUBLIC', object.privilege, object.kind, object.name);
        END IF;
    END LOOP;

    IF kept IS NULL THEN
        EXECUTE format('REVOKE ALL ON SCHEMA catalog, catalog_http, catalog_store FROM %s', default_grantees);
        GRANT USAGE ON SCHEMA catalog, catalog_http TO PUBLIC;
        GRANT USAGE ON TYPE @extschema@.mcp_ref TO PUBLIC;
    END IF;
    PERFORM set_config('catalog_update.kept_objects', '', true);
END
$$;
