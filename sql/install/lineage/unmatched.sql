-- catalog_unmatched_edges(): the edges that lineage cannot show, because an end matches no dataset.

CREATE FUNCTION catalog_store.is_system_table(ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_is_system_table';
COMMENT ON FUNCTION catalog_store.is_system_table IS 'whether a dataset would be temporary, or a table of the source''s own catalog';

-- This has a row for each such end of an edge.  An edge may have several rows, for its two ends, for its origins and for
-- duplicates.  OFFSET 0 makes the planner look rows up by their keys, since nearly all nodes are cataloged.
CREATE VIEW catalog_store.unmatched_end (end_id, ref, namespace, name, from_id, to_id, last_seen_at, recorded_by) AS
SELECT n.id, n.ref::text, NULL, array_to_string(@extschema@.mcp_ref_path(n.ref), '.'), e.*
FROM catalog_store.lineage_node n, LATERAL (
    SELECT from_id, to_id, last_seen_at, recorded_by::text FROM catalog_store.lineage_edge WHERE from_id = n.id AND kind = 'table'
    UNION ALL
    SELECT from_id, to_id, last_seen_at, recorded_by::text FROM catalog_store.lineage_edge
    WHERE target_id = n.id AND to_id = n.id AND kind = 'table'
    OFFSET 0) e
WHERE NOT n.was_cataloged AND n.id = n.dataset_id AND NOT catalog_store.is_system_table(n.ref)
  AND NOT EXISTS (SELECT FROM catalog_store.dataset d WHERE catalog_store.same_ref(d.ref, n.ref) OFFSET 0)
UNION ALL
SELECT end_id, NULL, namespace, name, from_id, to_id, last_seen_at, recorded_by::text FROM catalog_store.unmatched_edge;
COMMENT ON VIEW catalog_store.unmatched_end IS 'the ends of edges that are not cataloged, or that match no connection';

CREATE FUNCTION @extschema@.catalog_unmatched_edges() RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    PERFORM catalog_store.require_admin('list the unmatched edges');
    RETURN (
        WITH unmatched AS MATERIALIZED (
            TABLE catalog_store.unmatched_end
        ), ends AS (
            SELECT min(ref) AS ref, min(namespace) AS namespace, min(name) AS name, count(DISTINCT (from_id, to_id)) AS edges,
                   (array_agg(recorded_by ORDER BY last_seen_at DESC))[1] AS recorded_by,
                   catalog_store.utc(max(last_seen_at)) AS last_seen_at
            FROM unmatched GROUP BY end_id)
        SELECT jsonb_build_object(
            'edges', (SELECT count(DISTINCT (from_id, to_id)) FROM unmatched),
            'ends', (SELECT count(*) FROM ends),
            'listed', ARRAY(SELECT to_jsonb(e) FROM ends e ORDER BY edges DESC, name, namespace, ref LIMIT 100)));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_unmatched_edges IS
    'for administrators: counts the lineage edges with an end that matches no dataset, and lists those ends';
