-- Reading and changing the settings that are stored in tables: the time between scans, and the exclusions, which are
-- the paths that scans leave out.

CREATE FUNCTION @extschema@.catalog_settings() RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM catalog_store.require_admin('read the settings');
    RETURN catalog_store.settings();
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_settings IS 'the scan interval, the exclusions and the retention';

CREATE FUNCTION catalog_store.settings() RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_build_object(
    'scan_interval', (SELECT written FROM catalog_store.current_scan_interval),
    'exclusions', (SELECT coalesce(jsonb_object_agg(name, exclusions), '{}') FROM catalog_store.connection
                   WHERE exclusions IS NOT NULL AND dropped_at IS NULL),
    'retention', (SELECT coalesce(jsonb_object_agg(name, written), '{}') FROM catalog_store.retention));
COMMENT ON FUNCTION catalog_store.settings IS 'the scan interval, the exclusions and the retention as JSON, with no access check';

CREATE FUNCTION @extschema@.catalog_update_settings(settings jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_update_settings IS 'changes the given settings; a JSON null restores a default';
