-- The SQL part of catalog_purge(): deletes a dropped connection and everything that is stored about it.
-- scan/drop_connection.c checks the caller and calls it.

CREATE FUNCTION catalog_store.delete_connection(purged_id integer) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    datasets bigint[] := ARRAY(SELECT id FROM catalog_store.dataset WHERE connection_id = purged_id);
BEGIN
    -- drop_rights() ran when the connection was dropped.  It runs again for any access request that was made
    -- concurrently with the drop.
    PERFORM catalog_store.purge_curation(purged_id), catalog_store.drop_rights(purged_id), catalog_store.purge_lineage(purged_id);
    PERFORM catalog_store.purge_imports(purged_id);
    PERFORM catalog_store.request_rebuild(datasets);
    PERFORM catalog_store.purge_profiles(datasets);
    DELETE FROM catalog_store.job j USING catalog_store.connection c
    WHERE c.id = purged_id AND (j.target = c.name OR j.target IN (SELECT ref::text FROM catalog_store.dataset WHERE connection_id = purged_id));
    DELETE FROM catalog_store.job WHERE kind = 'scan' AND options -> 'connections' @> to_jsonb(purged_id);
    DELETE FROM catalog_store.dataset_version WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_estimate WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_detail WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset WHERE connection_id = purged_id;
    DELETE FROM catalog_store.document WHERE connection_id = purged_id;
    DELETE FROM catalog_store.scan WHERE connection_id = purged_id;
    DELETE FROM catalog_store.scan_request WHERE connection_id = purged_id;
    DELETE FROM catalog_store.structure_writer WHERE connection_id = purged_id;
    DELETE FROM catalog_store.connection WHERE id = purged_id;
    RETURN cardinality(datasets);
END
$$;
COMMENT ON FUNCTION catalog_store.delete_connection IS 'deletes a connection and everything that belongs to it; returns the number of datasets deleted';
