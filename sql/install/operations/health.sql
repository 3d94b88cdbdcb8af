-- catalog_health(), and the checks that it shares with the background scheduler and with the HTTP route /readyz.

-- The first write inserts a row of "activation", and that table is not dumped.  So without that row, what an earlier
-- transaction wrote must have been restored.  The first write stores this answer in the row, and catalog_resume() clears it.
CREATE FUNCTION catalog_store.awaits_resume() RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM catalog_store.activation) THEN
        RETURN (SELECT bool_and(awaits_resume) FROM catalog_store.activation);
    END IF;
    RETURN EXISTS (SELECT FROM catalog_store.audit)
        OR EXISTS (SELECT FROM catalog_store.connection WHERE created_at < now())
        OR EXISTS (SELECT FROM catalog_store.principal WHERE id NOT IN (SELECT principal_id FROM catalog_store.bound_principal));
END
$$;
COMMENT ON FUNCTION catalog_store.awaits_resume IS 'whether the catalog was restored from a dump and is not resumed yet';

CREATE FUNCTION catalog_store.worker_state() RETURNS text
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_worker_state';
COMMENT ON FUNCTION catalog_store.worker_state IS 'the state of the launcher: running, starting, off, standby or not preloaded';

-- LIMIT 0 reads no row, but still opens and locks each table.  The part "enrichment" is curation and lineage.
CREATE FUNCTION catalog_store.table_problem(part text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s' AS $$
BEGIN
    CASE part
    WHEN 'authorization' THEN
        PERFORM FROM catalog_store.rights_generation, catalog_store.principal, catalog_store.persona,
                     catalog_store.access_grant, catalog_store.connection, catalog_store.token,
                     catalog_store.activation LIMIT 0;
    WHEN 'structure' THEN
        PERFORM FROM catalog_store.dataset, catalog_store.dataset_estimate, catalog_store.dataset_detail,
                     catalog_store.document, catalog_store.schedule LIMIT 0;
    WHEN 'notifiers' THEN
        PERFORM FROM catalog_store.notifier_schedule LIMIT 0;
    WHEN 'search' THEN
        PERFORM FROM catalog_store.search_state, catalog_store.search_segment, catalog_store.search_queue LIMIT 0;
    ELSE
        PERFORM FROM catalog_store.subject, catalog_store.aspect, catalog_store.definition,
                     catalog_store.lineage_node, catalog_store.lineage_edge LIMIT 0;
    END CASE;
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLERRM;
END
$$;
COMMENT ON FUNCTION catalog_store.table_problem IS
    'why the tables for authorization, structure, notifiers, search or enrichment cannot be opened within a second, or NULL';

CREATE FUNCTION @extschema@.catalog_health() RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    activated boolean;
    authorization_trouble text;
    structure_trouble text;
    search_trouble text;
    search_index jsonb;
    waiting boolean;
    failed text[];
    overdue text[];
    failed_notifiers text[];
    overdue_notifiers text[];
BEGIN
    PERFORM catalog_store.require_admin('read the catalog''s health');
    authorization_trouble := catalog_store.table_problem('authorization');
    structure_trouble := catalog_store.table_problem('structure');

    -- Skip these queries if their tables are locked, or the health check itself would hang.
    IF authorization_trouble IS NULL AND structure_trouble IS NULL THEN
        activated := EXISTS (SELECT FROM catalog_store.activation);
        waiting := catalog_store.awaits_resume();
        -- Test consecutive_failures and not the status, because a cancelled scan also has the status "failed".
        failed := ARRAY(SELECT c.name FROM catalog_store.last_scan s JOIN catalog_store.connection c ON c.id = s.of_connection
                        WHERE c.dropped_at IS NULL AND s.consecutive_failures > 0 ORDER BY 1);
        overdue := ARRAY(SELECT c.name FROM catalog_store.schedule s JOIN catalog_store.connection c ON c.id = s.connection_id
                         WHERE NOT s.running AND s.due_at < now() - interval '5 minutes' ORDER BY 1);
    END IF;
    IF authorization_trouble IS NULL AND catalog_store.table_problem('notifiers') IS NULL THEN
        failed_notifiers := ARRAY(SELECT name FROM catalog_store.notifier_state WHERE status <> 'ok' ORDER BY 1);
        overdue_notifiers := ARRAY(SELECT name FROM catalog_store.notifier_schedule
                                   WHERE idle_since < now() - interval '5 minutes' ORDER BY 1);
    END IF;
    search_trouble := catalog_store.table_problem('search');
    IF search_trouble IS NULL THEN
        search_index := catalog_store.search_health();
    END IF;
    RETURN jsonb_build_object(
        'ready', authorization_trouble IS NULL AND structure_trouble IS NULL AND NOT waiting,
        'authorization', coalesce(authorization_trouble, 'ok'),
        'structure', coalesce(structure_trouble, 'ok'),
        'enrichment', CASE WHEN current_setting('catalog.semantic_provider') = 'noop' THEN 'off'
                           ELSE coalesce(catalog_store.table_problem('enrichment'), 'ok') END,
        'worker', catalog_store.worker_state(),
        'search_index', coalesce(search_index, jsonb_build_object('error', search_trouble)),
        'activated', activated,
        'note', CASE WHEN waiting AND activated THEN 'The restored roles have not been looked up: call catalog_resume().'
                     WHEN waiting THEN 'Background work is waiting: call catalog_resume() once the restore has finished.' END,
        'failed_scans', failed,
        'overdue_scans', overdue,
        'failed_notifiers', failed_notifiers,
        'overdue_notifiers', overdue_notifiers,
        'checked_at', catalog_store.utc(statement_timestamp()));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_health IS 'for administrators: readiness, the worker, and failed or overdue scans and notifiers';
