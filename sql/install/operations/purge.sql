-- The SQL part of catalog_purge(): deletes a dropped connection and everything that is stored about it.
-- scan/drop_connection.c checks the caller and calls it.

-- The settings apply to the functions that this one calls too.  They keep each statement linear in the size of its
-- tables, whatever the statistics say: rows are matched by hashing or sorting, and an array in "= ANY" is hashed.
CREATE FUNCTION catalog_store.delete_connection(purged_id integer) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = on SET enable_nestloop = off
SET enable_hashjoin = on SET work_mem = '64MB' SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    purged_name CONSTANT text := (SELECT name FROM catalog_store.connection WHERE id = purged_id);
    datasets bigint[] := ARRAY(SELECT id FROM catalog_store.dataset WHERE connection_id = purged_id);
BEGIN
    PERFORM catalog_store.purge_watches(purged_name);
    PERFORM catalog_store.purge_curation(purged_name), catalog_store.purge_lineage(purged_id);
    PERFORM catalog_store.purge_imports(purged_id);
    PERFORM catalog_store.request_rebuild(datasets);
    PERFORM catalog_store.purge_profiles(datasets);

    -- The drop deleted the grants and requests, but a request may have been made concurrently with it.
    DELETE FROM catalog_store.access_request WHERE connection_id = purged_id;
    DELETE FROM catalog_store.job WHERE target = purged_name;
    DELETE FROM catalog_store.job WHERE target IN (SELECT ref::text FROM catalog_store.dataset WHERE connection_id = purged_id);
    DELETE FROM catalog_store.job WHERE kind = 'scan' AND options -> 'connections' @> to_jsonb(purged_id);
    DELETE FROM catalog_store.dataset_version WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_estimate WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_detail WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.key_target WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.recorded_rename WHERE connection_id = purged_id;
    DELETE FROM catalog_store.rename WHERE connection_id = purged_id;
    DELETE FROM catalog_store.dependency WHERE connection_id = purged_id;
    DELETE FROM catalog_store.dependency_reading WHERE connection_id = purged_id;
    DELETE FROM catalog_store.space_comment WHERE connection_id = purged_id;
    DELETE FROM catalog_store.dataset WHERE connection_id = purged_id;
    DELETE FROM catalog_store.document WHERE connection_id = purged_id;
    DELETE FROM catalog_store.scan WHERE connection_id = purged_id;
    DELETE FROM catalog_store.scan_request WHERE connection_id = purged_id;
    DELETE FROM catalog_store.space_count WHERE connection_id = purged_id;
    DELETE FROM catalog_store.structure_writer WHERE connection_id = purged_id;

    -- This comes last, because it locks insights, definitions and pages that may concern other connections too.
    PERFORM catalog_store.purge_references(purged_name);
    DELETE FROM catalog_store.event WHERE connection = purged_name;
    DELETE FROM catalog_store.connection WHERE id = purged_id;

    -- The columns of other connections lose the labels that came from this one.
    DELETE FROM catalog_store.label_mark WHERE @extschema@.mcp_ref_connection(ref) = purged_name;
    DELETE FROM catalog_store.label_backlog WHERE @extschema@.mcp_ref_connection(dataset) = purged_name;
    PERFORM catalog_store.follow_labels(all_marked => true);
    RETURN cardinality(datasets);
END
$$;
COMMENT ON FUNCTION catalog_store.delete_connection IS 'deletes a connection and everything that belongs to it; returns the number of datasets deleted';

-- Any other row of a connection is written only together with a change or a row of those that are counted here.
CREATE FUNCTION catalog_store.count_connection_rows(counted_id integer, counted_name text) RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = on SET enable_nestloop = off
SET enable_hashjoin = on SET work_mem = '64MB' SET jit = off AS $$
BEGIN
    RETURN (WITH nodes AS (SELECT id FROM catalog_store.lineage_node WHERE @extschema@.mcp_ref_connection(ref) = counted_name)
            SELECT count(*) FROM (
                SELECT FROM catalog_store.dataset WHERE connection_id = counted_id
                UNION ALL SELECT FROM catalog_store.scan WHERE connection_id = counted_id
                UNION ALL SELECT FROM catalog_store.scan_request WHERE connection_id = counted_id
                UNION ALL SELECT FROM catalog_store.pipeline_run WHERE connection_id = counted_id
                UNION ALL SELECT FROM catalog_store.call WHERE connection_id = counted_id
                UNION ALL SELECT FROM catalog_store.access_request WHERE connection_id = counted_id
                UNION ALL SELECT FROM catalog_store.event WHERE connection = counted_name
                UNION ALL SELECT FROM catalog_store.watch WHERE @extschema@.mcp_ref_connection(ref) = counted_name
                UNION ALL SELECT FROM catalog_store.subject WHERE @extschema@.mcp_ref_connection(ref) = counted_name
                UNION ALL SELECT FROM catalog_store.label_mark WHERE @extschema@.mcp_ref_connection(ref) = counted_name
                UNION ALL SELECT FROM catalog_store.link WHERE catalog_store.connection_in(target) = counted_name
                UNION ALL SELECT FROM catalog_store.capture, unnest(refs) AS link WHERE catalog_store.connection_in(link) = counted_name
                UNION ALL SELECT FROM catalog_store.openlineage_run, unnest(inputs || outputs) AS link
                          WHERE catalog_store.connection_in(link) = counted_name
                UNION ALL SELECT FROM catalog_store.job j JOIN catalog_store.dataset d ON d.ref::text = j.target
                          WHERE d.connection_id = counted_id
                UNION ALL SELECT FROM catalog_store.lineage_edge WHERE from_id IN (SELECT id FROM nodes)
                UNION ALL SELECT FROM catalog_store.lineage_edge WHERE target_id IN (SELECT id FROM nodes)) AS counted);
END
$$;
COMMENT ON FUNCTION catalog_store.count_connection_rows IS 'counts the rows that belong or refer to a connection, to tell whether any were added';
