-- Tables: lineage.

CREATE TABLE catalog_store.lineage_node (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ref @extschema@.mcp_ref NOT NULL UNIQUE
);
COMMENT ON TABLE catalog_store.lineage_node IS 'the ends of edges, which need not be cataloged';

CREATE TABLE catalog_store.lineage_edge (
    from_id bigint,
    to_id bigint,
    first_seen_at timestamptz NOT NULL DEFAULT now(),
    last_seen_at timestamptz NOT NULL DEFAULT now(),
    origin text,
    recorded_by @extschema@.mcp_ref NOT NULL,
    PRIMARY KEY (from_id, to_id, origin)
);
CREATE INDEX lineage_edge_to ON catalog_store.lineage_edge (to_id);
COMMENT ON TABLE catalog_store.lineage_edge IS 'one edge for each from, to and origin';

CREATE VIEW catalog_store.named_edge AS
SELECT e.*, f.ref AS from_ref, t.ref AS to_ref, d.connection_id AS to_connection_id
FROM catalog_store.lineage_edge e
JOIN catalog_store.lineage_node f ON f.id = e.from_id
JOIN catalog_store.lineage_node t ON t.id = e.to_id
JOIN catalog_store.dataset d ON d.ref OPERATOR(@extschema@.=) t.ref;
COMMENT ON VIEW catalog_store.named_edge IS 'edges into datasets, with references for ids';
