-- Deleting a connection with everything that is stored about it.

CREATE FUNCTION catalog_store.delete_connection(doomed integer) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    datasets bigint[] := ARRAY(SELECT id FROM catalog_store.dataset WHERE connection_id = doomed);
BEGIN
    -- The drop took the rights, but a request that raced with it may still be there.
    PERFORM catalog_store.purge_curation(doomed), catalog_store.drop_rights(doomed), catalog_store.purge_lineage(doomed);
    PERFORM catalog_store.purge_imports(doomed);
    PERFORM catalog_store.request_rebuild(datasets);
    PERFORM catalog_store.purge_profiles(datasets);
    DELETE FROM catalog_store.job j USING catalog_store.connection c
    WHERE c.id = doomed AND (j.target = c.name OR j.target IN (SELECT ref::text FROM catalog_store.dataset WHERE connection_id = doomed));
    DELETE FROM catalog_store.job WHERE kind = 'scan' AND options -> 'connections' @> to_jsonb(doomed);
    DELETE FROM catalog_store.dataset_version WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_estimate WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_detail WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset WHERE connection_id = doomed;
    DELETE FROM catalog_store.document WHERE connection_id = doomed;
    DELETE FROM catalog_store.scan WHERE connection_id = doomed;
    DELETE FROM catalog_store.scan_request WHERE connection_id = doomed;
    DELETE FROM catalog_store.structure_writer WHERE connection_id = doomed;
    DELETE FROM catalog_store.connection WHERE id = doomed;
    RETURN cardinality(datasets);
END
$$;
COMMENT ON FUNCTION catalog_store.delete_connection IS 'deletes a connection and all that hangs on it';
