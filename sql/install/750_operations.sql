-- Purging, resuming after a restore, and integrity: what concerns every table.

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

CREATE FUNCTION @extschema@.catalog_resume() RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    bound text[];
    result jsonb;
BEGIN
    PERFORM catalog_store.require_admin('resume the catalog');
    PERFORM catalog_store.lock_administration();

    -- Only principals that came from a dump: one whose role was dropped here stays lapsed.
    WITH rebound AS (
        UPDATE catalog_store.principal p SET role_oid = r.oid
        FROM pg_roles r
        WHERE r.rolname::text = p.name AND p.id NOT IN (SELECT principal_id FROM catalog_store.bound_principal)
        RETURNING p.id, p.name
    ), marked AS (
        INSERT INTO catalog_store.bound_principal SELECT id FROM rebound
    )
    SELECT ARRAY(SELECT DISTINCT name FROM rebound ORDER BY 1) INTO bound;

    result := jsonb_build_object(
        'activated', true,
        'roles_bound', bound,
        'roles_missing', ARRAY(
            SELECT DISTINCT name FROM catalog_store.principal
            WHERE id NOT IN (SELECT principal_id FROM catalog_store.bound_principal) ORDER BY 1));
    PERFORM catalog_store.request_rebuild();
    PERFORM catalog_store.record_act('resume', NULL, NULL, result);
    RETURN result;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_resume IS 'after a restore: binds roles by name again and lets background work start';

CREATE VIEW catalog_store.breach (problem, object) AS
SELECT 'row of a missing connection', format('%s of connection %s', kind, connection_id)
FROM (SELECT 'dataset', connection_id FROM catalog_store.dataset
      UNION SELECT 'document', connection_id FROM catalog_store.document
      UNION SELECT 'scan', connection_id FROM catalog_store.scan) AS r (kind, connection_id)
WHERE NOT EXISTS (SELECT FROM catalog_store.connection WHERE id = r.connection_id)
UNION ALL
SELECT DISTINCT 'secret of a dropped connection', connection_id::text
FROM catalog_store.secret s
WHERE NOT EXISTS (SELECT FROM catalog_store.connection WHERE id = s.connection_id AND dropped_at IS NULL)
UNION ALL
SELECT 'row of a missing dataset', format('%s of dataset %s', kind, dataset_id)
FROM (SELECT 'estimate', dataset_id FROM catalog_store.dataset_estimate
      UNION ALL SELECT 'detail', dataset_id FROM catalog_store.dataset_detail
      UNION ALL SELECT 'version', dataset_id FROM catalog_store.dataset_version
      UNION ALL SELECT 'rename', renamed_to FROM catalog_store.dataset WHERE renamed_to IS NOT NULL)
     AS r (kind, dataset_id)
WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = r.dataset_id)
UNION ALL
SELECT checks.problem, d.ref::text
FROM catalog_store.dataset d
JOIN catalog_store.connection c ON c.id = d.connection_id,
LATERAL (VALUES
    ('reference differs from connection and path',
     NOT catalog_store.same_ref(d.ref, @extschema@.mcp_dataset(c.kind, c.name, d.path))),
    ('column arrays differ in length',
     cardinality(d.column_names) <> ANY (
         ARRAY[cardinality(d.column_types), cardinality(d.column_nullable), cardinality(d.column_comments)])),
    ('removal without a reason, or a reason without one', (d.removed_at IS NULL) <> (d.removed_reason IS NULL)),
    ('live dataset of a dropped connection', d.removed_at IS NULL AND c.dropped_at IS NOT NULL),
    ('gap in the schema history',
     d.version - 1 <> (SELECT count(*) FROM catalog_store.dataset_version WHERE dataset_id = d.id))
) AS checks (problem, breached)
WHERE checks.breached
UNION ALL
TABLE catalog_store.access_breach
UNION ALL
TABLE catalog_store.import_breach
UNION ALL
TABLE catalog_store.search_breach
UNION ALL
TABLE catalog_store.lineage_breach
UNION ALL
TABLE catalog_store.profile_breach
UNION ALL
TABLE catalog_store.curation_breach;
COMMENT ON VIEW catalog_store.breach IS 'what foreign keys and triggers would have refused';

CREATE FUNCTION @extschema@.catalog_verify() RETURNS TABLE (problem text, object text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    PERFORM catalog_store.require_admin('verify the catalog');
    RETURN QUERY SELECT b.problem, b.object FROM catalog_store.breach b;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_verify IS 'for administrators: a row for each breach of integrity';
