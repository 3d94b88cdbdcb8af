-- The parts of catalog_purge() and catalog_verify() that concern imports.

CREATE FUNCTION catalog_store.purge_imports(purged_id integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    purged_name CONSTANT text := (SELECT name FROM catalog_store.connection WHERE id = purged_id);
BEGIN
    DELETE FROM catalog_store.pipeline_run WHERE connection_id = purged_id;
    DELETE FROM catalog_store.import_target WHERE dataset_id IN (SELECT id FROM catalog_store.dataset WHERE connection_id = purged_id);
    IF NOT FOUND THEN   -- no import ever matched one of its datasets
        RETURN;
    END IF;
    DELETE FROM catalog_store.import_changeset m WHERE NOT EXISTS (SELECT FROM catalog_store.changeset WHERE id = m.changeset_id);
    -- These two lists of an import's report hold references: the aspects that it did not overwrite, and the datasets
    -- that took something from a record that DataHub marks as removed.
    UPDATE catalog_store.import SET report = report || jsonb_build_object(
        'kept', catalog_store.without_connections(report -> 'kept', ARRAY[purged_name]),
        'took_from_removed', catalog_store.without_connections(report -> 'took_from_removed', ARRAY[purged_name]))
    WHERE EXISTS (SELECT FROM unnest(ARRAY['kept', 'took_from_removed']) AS list, jsonb_array_elements(report -> list) AS item,
                              unnest(catalog_store.refs_in_item(item)) AS link
                  WHERE catalog_store.connection_in(link) = purged_name);
END
$$;
COMMENT ON FUNCTION catalog_store.purge_imports IS 'deletes a connection''s pipeline runs, and removes it from the targets, reports and changesets of imports; call it after purging the curation';

CREATE VIEW catalog_store.import_problem (problem, object) AS
SELECT 'row of a missing dataset', format('import target of dataset %s', dataset_id)
FROM catalog_store.import_target t WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = t.dataset_id)
UNION ALL
SELECT 'row of a missing connection', format('run %s of connection %s', run_id, connection_id)
FROM catalog_store.pipeline_run r WHERE NOT EXISTS (SELECT FROM catalog_store.connection WHERE id = r.connection_id)
UNION ALL
SELECT 'changeset of a missing import', changeset_id::text
FROM catalog_store.import_changeset m WHERE NOT EXISTS (SELECT FROM catalog_store.import WHERE id = m.import_id)
UNION ALL
SELECT 'key of a missing definition', key COLLATE "default"
FROM catalog_store.import_definition k
WHERE NOT EXISTS (SELECT FROM catalog_store.definition WHERE catalog_store.same_ref(ref, k.ref));
COMMENT ON VIEW catalog_store.import_problem IS 'integrity problems in the tables of imports';
