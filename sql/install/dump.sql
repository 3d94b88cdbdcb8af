-- pg_dump takes every table and sequence, except those whose comment begins "not dumped".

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

-- A principal whose role was dropped stays behind, or catalog_resume() would hand its rights to
-- a newer role of the same name.  pg_dump refuses to read a view, so this cannot use live_principal.
SELECT pg_extension_config_dump('catalog_store.principal',
    'WHERE pg_get_userbyid(role_oid) = name '
    'OR id NOT IN (SELECT principal_id FROM catalog_store.bound_principal)');
