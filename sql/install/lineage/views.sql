-- The public views of lineage and calls.

CREATE FUNCTION catalog.lineage_is_on() RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_lineage_is_on';
COMMENT ON FUNCTION catalog.lineage_is_on IS 'for the views: false while catalog.semantic_provider is noop';

CREATE VIEW catalog.lineage WITH (security_barrier) AS
SELECT from_ref, to_ref, origin, recorded_by, first_seen_at, last_seen_at, kind
FROM catalog_store.named_edge
WHERE kind <> 'indirect' AND cataloged AND (SELECT catalog.lineage_is_on())
  AND ((SELECT catalog.caller_is_admin()) OR (catalog.caller_sees(from_ref) AND catalog.caller_sees(to_ref)));
COMMENT ON VIEW catalog.lineage IS 'edges of which the caller may see both ends';
