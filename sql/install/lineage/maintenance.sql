-- Updating lineage for catalog_move() and its rollback, deleting it for catalog_purge(), and checking it for
-- catalog_verify().
--
-- The planner cannot tell how few rows a move touches, and would read whole tables to join them.  So the queries of a
-- move look each row up by its key, in a LATERAL subquery that OFFSET 0 keeps from being flattened into a join.
--
-- A move is made of "steps", JSON objects with a "before" and an "after".  The steps taken are stored with the move's
-- changeset, and a rollback takes them again with the two swapped.

-- Each step is {"before": edge, "after": edge}: the first edge is deleted and the second inserted, and either may be
-- null.  The result lists the steps that were really taken.  If the second edge exists already, the two are merged, and
-- the result has an extra step for that change of the existing edge.
CREATE FUNCTION catalog_store.rewire_edges(steps jsonb) RETURNS jsonb
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_rewire_edges';
COMMENT ON FUNCTION catalog_store.rewire_edges IS 'replaces lineage edges by others, and returns the steps taken';

-- Renaming a column renames its node.  Renaming a dataset renames its node and those of its columns.  A space gives no
-- rows, because the move also passes a pair for each dataset in it that the user may move.
--
-- For mcp:dataset:(k,c,path), old_inside is "(k,c,path".  The nodes are those whose references begin with head ||
-- old_inside || tail: "mcp:dataset:(k,c,path)" and "mcp:column:(k,c,path,".  Each prefix is searched as an index range,
-- which ends at the prefix with its last byte increased by one.
CREATE FUNCTION catalog_store.renamed_nodes(old_ref @extschema@.mcp_ref, new_ref @extschema@.mcp_ref)
RETURNS TABLE (id bigint, dataset_id bigint, ref text)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    old_inside text := left(substr(old_ref::text, strpos(old_ref::text, '(')), -1);
    new_inside text := left(substr(new_ref::text, strpos(new_ref::text, '(')), -1);
    entity text := @extschema@.mcp_ref_entity(old_ref);
BEGIN
    RETURN QUERY
    SELECT DISTINCT n.id, n.dataset_id, p.head || new_inside || substr(n.ref::text, length(p.head || old_inside) + 1)
    FROM (VALUES ('column', 'mcp:column:', ')'), ('dataset', 'mcp:dataset:', ')'), ('dataset', 'mcp:column:', ','))
         AS p (of_entity, head, tail),
         LATERAL (SELECT * FROM catalog_store.lineage_node l
                  WHERE l.ref OPERATOR(@extschema@.>=) catalog_store.ref_bound(p.head || old_inside || p.tail)
                    AND l.ref OPERATOR(@extschema@.<) catalog_store.ref_bound(p.head || old_inside || chr(ascii(p.tail) + 1))
                  OFFSET 0) n
    WHERE p.of_entity = entity;
END
$$;
COMMENT ON FUNCTION catalog_store.renamed_nodes IS 'returns the lineage nodes that a move renames, with their new references';

-- Each step is {"use": the serial of a row of dataset_use, "before": reference, "after": reference}.  Locked rows are
-- skipped.  The datasets on both sides are queued for the search index, which ranks them by how often they are read.
CREATE FUNCTION catalog_store.move_read_counts(steps jsonb) RETURNS jsonb
LANGUAGE sql BEGIN ATOMIC
    SELECT catalog_store.request_indexing(ARRAY(
        SELECT DISTINCT d.id
        FROM jsonb_array_elements(steps) AS step, unnest(ARRAY[step ->> 'before', step ->> 'after']) AS side,
             LATERAL (SELECT id FROM catalog_store.dataset WHERE catalog_store.same_ref(ref, catalog_store.ref_bound(side)) OFFSET 0) d));
    WITH moved AS (
        UPDATE catalog_store.dataset_use u SET ref = (step ->> 'after')::@extschema@.mcp_ref
        FROM jsonb_array_elements(steps) AS step
        WHERE u.serial = ANY (ARRAY(SELECT serial FROM catalog_store.dataset_use
                                    WHERE serial = (step ->> 'use')::bigint AND ref::text = step ->> 'before'
                                    FOR NO KEY UPDATE SKIP LOCKED))
        RETURNING step)
    SELECT coalesce(jsonb_agg(step), '[]') FROM moved;
END;
COMMENT ON FUNCTION catalog_store.move_read_counts IS 'moves rows of dataset_use to other datasets, and returns the steps taken';

-- from_refs[i] moves to to_refs[i], and both are spaces, datasets or columns.  The edges of a dataset's columns and its
-- read counts move with it, but a column that has a pair of its own goes by that.  Datasets come before columns.  The
-- result is a JSON array of the steps taken, for undo_move_edges.
CREATE FUNCTION catalog_store.move_edges(from_refs @extschema@.mcp_ref[], to_refs @extschema@.mcp_ref[]) RETURNS jsonb
LANGUAGE sql BEGIN ATOMIC
    WITH renamed AS MATERIALIZED (
        SELECT DISTINCT ON (n.id) n.id, n.dataset_id, n.ref
        FROM unnest(from_refs, to_refs) AS pair (old_ref, new_ref), catalog_store.renamed_nodes(old_ref, new_ref) n
        ORDER BY n.id, @extschema@.mcp_ref_entity(old_ref) <> 'column'
    ), touched AS (
        SELECT DISTINCT e.* FROM renamed r, LATERAL (
            SELECT serial, from_id, to_id FROM catalog_store.lineage_edge WHERE from_id = r.id
            UNION ALL
            SELECT serial, from_id, to_id FROM catalog_store.lineage_edge WHERE (target_id, to_id) = (r.dataset_id, r.id)
            OFFSET 0) e
    ), moved AS (
        SELECT edge AS before,
               edge || jsonb_strip_nulls(jsonb_build_object('from', f.ref, 'to', t.ref, 'recorded_by', recorder.ref)) AS after
        FROM touched CROSS JOIN LATERAL (
            SELECT * FROM catalog_store.named_edge
            WHERE (serial, from_id, to_id) = (touched.serial, touched.from_id, touched.to_id) OFFSET 0) e
        LEFT JOIN renamed f ON f.id = e.from_id
        LEFT JOIN renamed t ON t.id = e.to_id
        LEFT JOIN renamed recorder ON recorder.id = catalog_store.node_id(e.recorded_by),
        jsonb_build_object(
            'from', e.from_ref, 'to', e.to_ref, 'origin', e.origin, 'recorded_by', e.recorded_by, 'kind', e.kind,
            'defines', e.defines, 'unresolved_by', e.unresolved_by::text, 'producer', e.producer::text,
            'first_seen_at', catalog_store.utc(e.first_seen_at), 'last_seen_at', catalog_store.utc(e.last_seen_at)) AS edge
    ), step AS (
        TABLE moved
        UNION ALL
        -- A column that moves to another dataset needs an edge between the datasets too.
        SELECT DISTINCT ON (ends, after ->> 'origin') NULL::jsonb, after || ends
        FROM moved, jsonb_build_object('from', catalog_store.subject_of((after ->> 'from')::@extschema@.mcp_ref)::text,
                                       'to', catalog_store.subject_of((after ->> 'to')::@extschema@.mcp_ref)::text, 'kind', 'table') AS ends
        WHERE @extschema@.mcp_ref_entity(from_refs[1]) = 'column'
    )
    SELECT catalog_store.rewire_edges((SELECT coalesce(jsonb_agg(step), '[]') FROM step)) || catalog_store.move_read_counts((
        SELECT jsonb_agg(jsonb_build_object('use', u.serial, 'before', old_ref::text, 'after', new_ref::text))
        FROM unnest(from_refs, to_refs) AS pair (old_ref, new_ref),
             LATERAL (SELECT serial FROM catalog_store.dataset_use WHERE catalog_store.same_ref(ref, old_ref) OFFSET 0) u));
END;
COMMENT ON FUNCTION catalog_store.move_edges IS 'moves lineage edges and popularity to new references';

-- A step with the key "use" moved a read count, and any other changed an edge.  The result has the same form as the
-- argument, so a rollback can itself be rolled back.
CREATE FUNCTION catalog_store.undo_move_edges(moved jsonb) RETURNS jsonb
LANGUAGE sql BEGIN ATOMIC
    SELECT catalog_store.rewire_edges(coalesce(jsonb_agg(back) FILTER (WHERE NOT back ? 'use'), '[]')) ||
           catalog_store.move_read_counts(jsonb_agg(back) FILTER (WHERE back ? 'use'))
    FROM (SELECT step || jsonb_build_object('before', step -> 'after', 'after', step -> 'before') AS back
          FROM jsonb_array_elements(moved) AS step) steps;
END;
COMMENT ON FUNCTION catalog_store.undo_move_edges IS 'undoes move_edges, given its result';

CREATE FUNCTION catalog_store.purge_lineage(purged_id integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    purged_name text := (SELECT name FROM catalog_store.connection WHERE id = purged_id);
    node_ids bigint[];
BEGIN
    WITH nodes AS (
        DELETE FROM catalog_store.lineage_node WHERE @extschema@.mcp_ref_connection(ref) = purged_name RETURNING id
    )
    SELECT ARRAY(SELECT id FROM nodes) INTO node_ids;
    DELETE FROM catalog_store.lineage_edge WHERE from_id IN (SELECT unnest(node_ids));
    DELETE FROM catalog_store.lineage_edge WHERE target_id IN (SELECT unnest(node_ids));
    DELETE FROM catalog_store.removed_edge WHERE from_id IN (SELECT unnest(node_ids));
    DELETE FROM catalog_store.removed_edge WHERE to_id IN (SELECT unnest(node_ids));

    DELETE FROM catalog_store.view_reading
    WHERE dataset_id IN (SELECT id FROM catalog_store.dataset WHERE connection_id = purged_id);
    DELETE FROM catalog_store.body_reading WHERE connection_id = purged_id;
    DELETE FROM catalog_store.call WHERE connection_id = purged_id;
    DELETE FROM catalog_store.temporary_table WHERE connection_id = purged_id;
    DELETE FROM catalog_store.dataset_use WHERE @extschema@.mcp_ref_connection(ref) = purged_name;
    DELETE FROM catalog_store.openlineage_run
    WHERE EXISTS (SELECT FROM unnest(inputs || outputs) AS r WHERE catalog_store.connection_in(r) = purged_name);
END
$$;
COMMENT ON FUNCTION catalog_store.purge_lineage IS 'deletes the lineage and the calls of a connection that is being purged';

CREATE VIEW catalog_store.lineage_problem (problem, object) AS
SELECT 'edge with a missing end', format('%s to %s', from_id, to_id)
FROM catalog_store.lineage_edge e
WHERE NOT EXISTS (SELECT FROM catalog_store.lineage_node WHERE id = e.from_id)
   OR NOT EXISTS (SELECT FROM catalog_store.lineage_node WHERE id = e.to_id AND dataset_id = e.target_id)
UNION ALL
SELECT 'node whose id is not that of its reference', ref::text
FROM catalog_store.lineage_node WHERE id <> catalog_store.node_id(ref)
UNION ALL
SELECT 'row of a missing dataset', format('view reading of dataset %s', dataset_id)
FROM catalog_store.view_reading r WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = r.dataset_id)
UNION ALL
SELECT 'row of a missing dataset', format('body reading of dataset %s', dataset_id)
FROM catalog_store.body_reading r WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = r.dataset_id)
UNION ALL
SELECT 'row of a missing connection', format('call %s of connection %s', id, connection_id)
FROM catalog_store.call k WHERE NOT EXISTS (SELECT FROM catalog_store.connection WHERE id = k.connection_id);
COMMENT ON VIEW catalog_store.lineage_problem IS 'integrity problems of lineage and calls';
