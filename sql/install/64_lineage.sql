-- Recording lineage and calls, and following edges.

CREATE FUNCTION @extschema@.catalog_lineage(ref @extschema@.mcp_ref, direction text DEFAULT 'both', max_hops integer DEFAULT 3)
RETURNS TABLE (direction text, hops integer, from_ref @extschema@.mcp_ref, to_ref @extschema@.mcp_ref, origin text,
               recorded_by @extschema@.mcp_ref, last_seen_at timestamptz, kind text, truncated boolean)
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 50 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_lineage IS 'the edges upstream and downstream of a dataset, a column or a file';
