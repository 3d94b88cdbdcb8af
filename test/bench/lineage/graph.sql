-- Set-up for the lineage walks: 100,000 datasets that each feed ten others, 12 stacked diamonds, and the baseline
-- functions.  In a diamond, one table feeds two that both feed a fourth, so each diamond doubles the number of paths.
SELECT FROM setseed(0.5);
CREATE TEMP TABLE pair AS
SELECT 'table_' || n AS source, 'table_' || (n + 1 + 9999 * k + floor(random() * 9999)::integer) % 100000 AS target
FROM generate_series(0, 99999) n, generate_series(0, 9) k
UNION ALL
SELECT p.* FROM generate_series(0, 11) n, unnest('{left_,right_}'::text[]) side,
    LATERAL (VALUES ('top_' || n, side || n), (side || n, 'top_' || n + 1)) p;

SELECT FROM catalog_register('estate', (SELECT jsonb_agg(jsonb_build_object('path', ARRAY['lake', name]))
                                        FROM (SELECT source FROM pair UNION SELECT target FROM pair) n (name)));
CREATE TEMP TABLE node AS SELECT path[2] COLLATE "default" AS name, ref, catalog_store.node_id(ref) AS id FROM catalog_store.dataset;
INSERT INTO catalog_store.lineage_node (id, dataset_id, was_cataloged, ref) SELECT id, id, true, ref FROM node;

-- The edges are inserted in random order, as they would be when statements are recorded over time.
INSERT INTO catalog_store.lineage_edge (from_id, to_id, target_id, first_seen_at, last_seen_at, unresolved_by, script_id, defines, kind, origin, recorded_by)
SELECT f.id, t.id, t.id, now(), now(), 0, 0, false, 'table', 'sql', 'mcp:call:1'
FROM pair JOIN node f ON f.name = source JOIN node t ON t.name = target ORDER BY random();
VACUUM ANALYZE;

DROP ROLE IF EXISTS walker;
CREATE ROLE walker LOGIN;
SELECT FROM catalog_set_persona('walking', '{walker}', '{estate}');

-- The baselines are recursive CTEs: by_levels visits a node once for each depth, and by_paths follows every path.
-- Neither checks access or sorts its result, and the planner inlines both.
CREATE FUNCTION by_levels(start mcp_ref, max_hops integer)
RETURNS TABLE (hops integer, from_ref mcp_ref, to_ref mcp_ref, origin text, recorded_by mcp_ref, last_seen_at timestamptz)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE reached (id, depth) AS (
        SELECT id, 0 FROM catalog_store.lineage_node WHERE ref = start
        UNION
        SELECT e.to_id, depth + 1 FROM reached JOIN catalog_store.lineage_edge e ON e.from_id = reached.id WHERE depth + 1 < max_hops)
    SELECT r.depth + 1, f.ref, t.ref, e.origin, e.recorded_by, e.last_seen_at
    FROM (SELECT id, min(depth) AS depth FROM reached GROUP BY id) r
    JOIN catalog_store.lineage_node f ON f.id = r.id
    JOIN catalog_store.lineage_edge e ON e.from_id = r.id
    JOIN catalog_store.lineage_node t ON t.id = e.to_id
$$;

CREATE FUNCTION by_paths(start mcp_ref, max_hops integer)
RETURNS TABLE (hops integer, from_ref mcp_ref, to_ref mcp_ref, origin text, recorded_by mcp_ref, last_seen_at timestamptz)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE reached (id, path) AS (
        SELECT id, ARRAY[id] FROM catalog_store.lineage_node WHERE ref = start
        UNION ALL
        SELECT e.to_id, path || e.to_id FROM reached JOIN catalog_store.lineage_edge e ON e.from_id = reached.id
        WHERE cardinality(path) < max_hops AND e.to_id <> ALL (path))
    SELECT r.hops, f.ref, t.ref, e.origin, e.recorded_by, e.last_seen_at
    FROM (SELECT id, min(cardinality(path)) AS hops FROM reached GROUP BY id) r
    JOIN catalog_store.lineage_node f ON f.id = r.id
    JOIN catalog_store.lineage_edge e ON e.from_id = r.id
    JOIN catalog_store.lineage_node t ON t.id = e.to_id
$$;
