-- Tells pg_dump to include the rows of every table and sequence in catalog_store, except those whose COMMENT begins
-- "not dumped".  By default, pg_dump leaves out the data of an extension's tables.

DO $$
DECLARE
    dumped oid;
BEGIN
    FOR dumped IN
        SELECT oid FROM pg_class
        WHERE relnamespace = 'catalog_store'::regnamespace AND relkind IN ('r', 'S')
          AND coalesce(obj_description(oid, 'pg_class'), '') NOT LIKE 'not dumped%'
    LOOP
        PERFORM pg_extension_config_dump(dumped, '');
    END LOOP;
END
$$;

-- A principal is our stored record of a role.  Leave out those whose role was dropped or renamed: after a restore,
-- catalog_resume() finds roles by name, and would give their rights to a newer role of the same name.
--
-- A principal that is not in bound_principal came from an earlier restore and has not been matched to a role yet.  Its
-- OID means nothing here, so it is always dumped.  The filter cannot use the view live_principal, because pg_dump
-- refuses to read views.
SELECT pg_extension_config_dump('catalog_store.principal',
    'WHERE pg_get_userbyid(role_oid) = name '
    'OR id NOT IN (SELECT principal_id FROM catalog_store.bound_principal)');
