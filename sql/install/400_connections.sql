-- Administering connections.

CREATE FUNCTION @extschema@.catalog_add_connection(
    name text, kind text, options jsonb DEFAULT '{}', secrets jsonb DEFAULT '{}')
RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_add_connection IS 'adds a connection, or brings a dropped one back';

CREATE FUNCTION @extschema@.catalog_alter_connection(name text, options jsonb DEFAULT NULL, secrets jsonb DEFAULT NULL)
RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_alter_connection IS 'merges options and secrets; a JSON null deletes a key';

CREATE FUNCTION @extschema@.catalog_test_connection(name text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_test_connection IS 'tries to reach the source, and writes nothing';

CREATE FUNCTION @extschema@.catalog_drop_connection(name text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_drop_connection IS 'marks its datasets removed and forgets its secrets';

CREATE FUNCTION @extschema@.catalog_purge(connection text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_purge IS 'forgets a dropped connection for good';

CREATE FUNCTION catalog_store.delete_connection(doomed integer) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    datasets bigint[] := ARRAY(SELECT id FROM catalog_store.dataset WHERE connection_id = doomed);
BEGIN
    PERFORM catalog_store.purge_curation(doomed), catalog_store.purge_access(doomed), catalog_store.purge_lineage(doomed);
    PERFORM catalog_store.purge_imports(doomed);
    PERFORM catalog_store.request_rebuild(datasets);
    PERFORM catalog_store.purge_profiles(doomed, datasets);
    DELETE FROM catalog_store.dataset_version WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_estimate WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_detail WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset WHERE connection_id = doomed;
    DELETE FROM catalog_store.document WHERE connection_id = doomed;
    DELETE FROM catalog_store.scan WHERE connection_id = doomed;
    DELETE FROM catalog_store.scan_request WHERE connection_id = doomed;
    DELETE FROM catalog_store.job WHERE kind = 'scan' AND options -> 'connections' @> to_jsonb(doomed);
    DELETE FROM catalog_store.structure_writer WHERE connection_id = doomed;
    DELETE FROM catalog_store.connection WHERE id = doomed;
    RETURN cardinality(datasets);
END
$$;
COMMENT ON FUNCTION catalog_store.delete_connection IS 'deletes a connection and all that hangs on it';
