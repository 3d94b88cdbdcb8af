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
-- a newer role of the same name.
SELECT pg_extension_config_dump('catalog_store.principal',
    'WHERE id IN (SELECT id FROM catalog_store.live_principal) '
    'OR id NOT IN (SELECT principal_id FROM catalog_store.bound_principal)');
