-- Health.

CREATE FUNCTION catalog_store.worker_state() RETURNS text
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_worker_state';
COMMENT ON FUNCTION catalog_store.worker_state IS 'running, starting, off, standby or not preloaded';

CREATE FUNCTION @extschema@.catalog_health() RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    activated CONSTANT boolean := EXISTS (SELECT FROM catalog_store.activation);
BEGIN
    PERFORM catalog_store.require_admin('read the catalog''s health');
    RETURN jsonb_build_object(
        'worker', catalog_store.worker_state(),
        'activated', activated,
        'note', CASE WHEN NOT activated AND EXISTS (SELECT FROM catalog_store.connection)
                     THEN 'Background work is waiting: call catalog_resume() once the restore has finished.' END,
        'failed_scans', ARRAY(SELECT connection FROM catalog.scans WHERE status = 'failed' ORDER BY 1),
        'overdue_scans', ARRAY(
            SELECT c.name FROM catalog_store.schedule s JOIN catalog_store.connection c ON c.id = s.connection_id
            WHERE NOT s.running AND s.due_at < now() - interval '5 minutes' ORDER BY 1),
        'checked_at', catalog_store.utc(statement_timestamp()));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_health IS 'for administrators: the worker, and failed or overdue scans';
