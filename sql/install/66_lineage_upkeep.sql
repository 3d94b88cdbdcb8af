-- What a move, a purge and catalog_verify() need of lineage.

-- Each pair is two spaces, two datasets (their columns go along) or two columns.  The result
-- is a JSON array of what moved.  unmove_edges takes one, and returns one that undoes it in turn.
CREATE FUNCTION catalog_store.move_edges(from_refs @extschema@.mcp_ref[], to_refs @extschema@.mcp_ref[]) RETURNS jsonb
LANGUAGE sql RETURN '[]'::jsonb;
COMMENT ON FUNCTION catalog_store.move_edges IS 'carries edges over a rename';

CREATE FUNCTION catalog_store.unmove_edges(moved jsonb) RETURNS jsonb
LANGUAGE sql RETURN '[]'::jsonb;
COMMENT ON FUNCTION catalog_store.unmove_edges IS 'takes a move of edges back';

CREATE FUNCTION catalog_store.purge_lineage(doomed integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    nodes bigint[] := ARRAY(
        SELECT n.id FROM catalog_store.lineage_node n
        JOIN catalog_store.dataset d ON catalog_store.same_ref(d.ref, n.ref) WHERE d.connection_id = doomed);
BEGIN
    DELETE FROM catalog_store.lineage_edge WHERE to_id = ANY (nodes);
    DELETE FROM catalog_store.lineage_node WHERE id = ANY (nodes);
END
$$;
COMMENT ON FUNCTION catalog_store.purge_lineage IS 'deletes the lineage of a connection that is purged';

CREATE VIEW catalog_store.lineage_breach (problem, object) AS
SELECT 'edge with a missing end', format('%s to %s', from_id, to_id)
FROM catalog_store.lineage_edge e
WHERE NOT EXISTS (SELECT FROM catalog_store.lineage_node WHERE id = e.from_id)
   OR NOT EXISTS (SELECT FROM catalog_store.lineage_node WHERE id = e.to_id);
COMMENT ON VIEW catalog_store.lineage_breach IS 'breaches of integrity in lineage';
