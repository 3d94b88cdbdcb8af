-- The public view of lineage.  Each row is an edge: a record that data goes from one dataset, column or file to
-- another.

CREATE FUNCTION catalog.lineage_is_on() RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_lineage_is_on';
COMMENT ON FUNCTION catalog.lineage_is_on IS 'used by the views: returns false while the setting catalog.semantic_provider turns curation and lineage off';

-- This leaves out edges with an end that is not in the catalog, and indirect edges, which come from a column that only
-- filters, joins or groups rows.  The target stands in for a hidden routine that recorded an edge.  The last condition
-- lets the index lineage_edge_to serve a filter on to_ref.
CREATE VIEW catalog.lineage WITH (security_barrier) AS
SELECT from_ref, to_ref, origin,
       CASE WHEN origin NOT IN ('routine', 'trigger', 'rule') OR catalog.caller_sees(recorded_by) THEN recorded_by
            ELSE to_ref END AS recorded_by,
       first_seen_at, last_seen_at, kind
FROM catalog_store.named_edge
WHERE kind <> 'indirect' AND cataloged AND (SELECT catalog.lineage_is_on())
  AND catalog.caller_sees(from_ref) AND catalog.caller_sees(to_ref) AND catalog.takes_order()
  AND catalog.implied(to_ref, target_id = to_dataset_id);
COMMENT ON VIEW catalog.lineage IS 'the lineage edges whose two ends are both visible to the caller';
