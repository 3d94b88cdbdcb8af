-- The parts of catalog_purge() and catalog_verify() that concern imports.

-- Each item is a reference, an object with a "ref", or a change of a lineage edge: {"before": edge, "after": edge},
-- where an edge has the references "from" and "to".
CREATE FUNCTION catalog_store.without_connection(items jsonb, connection text) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN (SELECT coalesce(jsonb_agg(item ORDER BY n), '[]')
        FROM jsonb_array_elements(items) WITH ORDINALITY AS e (item, n)
        WHERE NOT EXISTS (
            SELECT FROM unnest(ARRAY[CASE jsonb_typeof(item) WHEN 'string' THEN item #>> '{}' END, item ->> 'ref',
                                     item #>> '{before,from}', item #>> '{before,to}',
                                     item #>> '{after,from}', item #>> '{after,to}']) AS named
            WHERE @extschema@.mcp_ref_connection(named::@extschema@.mcp_ref) = connection));
COMMENT ON FUNCTION catalog_store.without_connection IS 'a JSON array without the items that refer to an entity of the connection';

CREATE FUNCTION catalog_store.purge_imports(purged_id integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    purged_name CONSTANT text := (SELECT name FROM catalog_store.connection WHERE id = purged_id);
BEGIN
    DELETE FROM catalog_store.import_target WHERE dataset_id IN (SELECT id FROM catalog_store.dataset WHERE connection_id = purged_id);
    IF NOT FOUND THEN   -- no import ever matched one of its datasets
        RETURN;
    END IF;
    DELETE FROM catalog_store.import_changeset m WHERE NOT EXISTS (SELECT FROM catalog_store.changeset WHERE id = m.changeset_id);
    -- These two lists of an import's report hold references: the aspects that it did not overwrite, and the datasets
    -- that took something from a record that DataHub marks as removed.
    UPDATE catalog_store.import SET report = report || jsonb_build_object(
        'kept', catalog_store.without_connection(report -> 'kept', purged_name),
        'took_from_removed', catalog_store.without_connection(report -> 'took_from_removed', purged_name));

    -- A changeset's "effects" list the lineage edges that the import changed.  Remove the connection's edges from them
    -- too, or rolling the import back could restore those edges.
    UPDATE catalog_store.changeset s SET effects = catalog_store.build_move_effects(
        catalog_store.without_connection(effects -> 'moved', purged_name), '[]',
        catalog_store.without_connection(effects -> 'edges', purged_name), '[]')
    FROM catalog_store.import_changeset m WHERE m.changeset_id = s.id AND effects -> 'edges' <> '[]';
END
$$;
COMMENT ON FUNCTION catalog_store.purge_imports IS 'removes a connection from the targets, reports and changesets of imports; call it after purging the curation';

CREATE VIEW catalog_store.import_problem (problem, object) AS
SELECT 'row of a missing dataset', format('import target of dataset %s', dataset_id)
FROM catalog_store.import_target t WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = t.dataset_id)
UNION ALL
SELECT 'changeset of a missing import', changeset_id::text
FROM catalog_store.import_changeset m WHERE NOT EXISTS (SELECT FROM catalog_store.import WHERE id = m.import_id)
UNION ALL
SELECT 'key of a missing definition', key COLLATE "default"
FROM catalog_store.import_definition k
WHERE NOT EXISTS (SELECT FROM catalog_store.definition WHERE catalog_store.same_ref(ref, k.ref));
COMMENT ON VIEW catalog_store.import_problem IS 'integrity problems in the tables of imports';
