-- Tells pg_dump to include the rows of every table and sequence in catalog_store, except those whose comment begins
-- "not dumped".  By default, it dumps no data of an extension.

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

-- Leave out the principals whose role was dropped.  After a restore, catalog_resume() finds roles by name, and would give
-- such a principal's rights to a newer role of the same name.  A principal that was restored and is not yet bound to a
-- role is dumped.  The filter cannot use the view live_principal, because pg_dump refuses to read views.
SELECT pg_extension_config_dump('catalog_store.principal',
    'WHERE pg_get_userbyid(role_oid) = name '
    'OR id NOT IN (SELECT principal_id FROM catalog_store.bound_principal)');
