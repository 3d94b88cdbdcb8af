-- The public functions that fill the catalog with datasets.  A scan reads them from a connection's source, and
-- registering declares them by a function call instead.

CREATE FUNCTION catalog_store.scan_now(connection text) RETURNS text[]
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_scan_now';
COMMENT ON FUNCTION catalog_store.scan_now IS 'scans in this session, and returns the names of the scanned connections';

CREATE FUNCTION @extschema@.catalog_scan(connection text DEFAULT NULL) RETURNS SETOF catalog.scans
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    scanned text[] := catalog_store.scan_now(connection);
BEGIN
    RETURN QUERY SELECT * FROM catalog.scans s WHERE s.connection = ANY (scanned) ORDER BY s.connection;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_scan IS 'scans one connection, or all that are not paused, now and in this session';

CREATE FUNCTION @extschema@.catalog_request_scan(connection text DEFAULT NULL) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_request_scan IS 'asks for a background scan of one connection, or of all that are not paused';

-- A procedure that commits can have neither SECURITY DEFINER nor a SET clause, so the C code switches the user and the
-- search_path itself.
CREATE PROCEDURE @extschema@.catalog_run_due()
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON PROCEDURE @extschema@.catalog_run_due IS 'runs all background work that is due, once';

CREATE FUNCTION @extschema@.catalog_register(connection text, datasets jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_register IS 'declares one dataset or an array of them';

CREATE FUNCTION @extschema@.catalog_unregister(ref @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_unregister IS 'marks a registered dataset removed';
