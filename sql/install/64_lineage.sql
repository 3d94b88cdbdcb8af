-- Recording lineage and calls, and following edges.

CREATE FUNCTION @extschema@.catalog_lineage(ref @extschema@.mcp_ref, direction text DEFAULT 'both', max_hops integer DEFAULT 3)
RETURNS TABLE (direction text, hops integer, from_ref @extschema@.mcp_ref, to_ref @extschema@.mcp_ref, origin text,
               recorded_by @extschema@.mcp_ref, last_seen_at timestamptz, kind text, truncated boolean)
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 50 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_lineage IS 'the edges upstream and downstream of a dataset, a column or a file';

CREATE FUNCTION @extschema@.catalog_sql_lineage(
    sql text, connection text DEFAULT NULL, default_catalog text DEFAULT NULL, default_schema text DEFAULT NULL) RETURNS jsonb
LANGUAGE c STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_sql_lineage IS 'what a statement reads and writes, down to the column; it records nothing';

CREATE FUNCTION @extschema@.catalog_record_call(connection text, sql text, options jsonb DEFAULT '{}') RETURNS @extschema@.mcp_ref
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_call IS 'records a statement that was run elsewhere, and its lineage';

CREATE FUNCTION @extschema@.catalog_record_script_run(run jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_script_run IS 'records edges from the tables that a script read to the files that it exported';

CREATE FUNCTION @extschema@.catalog_record_openlineage(event jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_openlineage IS 'records the edges of an OpenLineage event, and reports what matches no connection';

CREATE FUNCTION @extschema@.catalog_record_trino_event(connection text, event jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_trino_event IS 'records a completed-query event of Trino as a call, and its lineage';
