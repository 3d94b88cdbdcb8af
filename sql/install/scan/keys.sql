-- The table key_target, by which the foreign keys that point at a dataset are found.  src/scan/key_targets.c keeps it as
-- datasets are written.

CREATE VIEW catalog_store.declared_key_target AS
SELECT DISTINCT d.id AS dataset_id, (target #>> '{}') COLLATE "C" AS target
FROM catalog_store.dataset d, jsonb_path_query(d.structure, '$.foreign_keys[*].references') AS target;
COMMENT ON VIEW catalog_store.declared_key_target IS 'the rows that key_target should have, as the structure of each dataset gives them';

CREATE FUNCTION catalog_store.fill_key_targets() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    INSERT INTO catalog_store.key_target TABLE catalog_store.declared_key_target ON CONFLICT DO NOTHING;
END
$$;
COMMENT ON FUNCTION catalog_store.fill_key_targets IS 'adds the rows that key_target lacks, as after a restore or an update';
