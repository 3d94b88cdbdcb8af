-- The public functions that read and correct lineage, the record of where data comes from and where it goes.

CREATE FUNCTION @extschema@.catalog_lineage(ref @extschema@.mcp_ref, direction text DEFAULT 'both', max_hops integer DEFAULT 3)
RETURNS TABLE (direction text, hops integer, from_ref @extschema@.mcp_ref, to_ref @extschema@.mcp_ref, origin text,
               recorded_by @extschema@.mcp_ref, last_seen_at timestamptz, kind text, truncated boolean)
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 50 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_lineage IS
    'returns the lineage edges upstream and downstream of a dataset, a column or a file';

CREATE FUNCTION @extschema@.catalog_impact(ref @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE c STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_impact IS 'returns what would break if a dataset, a column or a file were removed';

CREATE FUNCTION @extschema@.catalog_add_edge(
    from_ref @extschema@.mcp_ref, to_ref @extschema@.mcp_ref, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_add_edge IS 'adds a lineage edge by hand, as a changeset';

CREATE FUNCTION @extschema@.catalog_remove_edge(
    from_ref @extschema@.mcp_ref, to_ref @extschema@.mcp_ref, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_remove_edge IS
    'removes a lineage edge until its producer gives something different, as a changeset';

CREATE FUNCTION @extschema@.catalog_check_migration(connection text, sql text, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_check_migration IS 'returns whether a migration would break anything, without running it';

CREATE FUNCTION @extschema@.catalog_sql_lineage(
    sql text, connection text DEFAULT NULL, default_catalog text DEFAULT NULL, default_schema text DEFAULT NULL) RETURNS jsonb
LANGUAGE c STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_sql_lineage IS
    'returns the tables and columns that a statement reads and writes, without recording them';
