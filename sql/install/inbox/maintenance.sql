-- Keeping watches in step with moves, purges and dropped roles, and checking them for catalog_verify().

CREATE FUNCTION catalog_store.add_former_name(former text, present text) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_add_former_name';
COMMENT ON FUNCTION catalog_store.add_former_name IS 'keeps the events of a moved dataset or space in the inboxes of those who watch it';

CREATE FUNCTION catalog_store.close_past_links() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    UPDATE catalog_store.past_link SET last_cursor = (SELECT catalog_store.last_event_cursor())
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM catalog_store.past_link WHERE last_cursor IS NULL FOR NO KEY UPDATE SKIP LOCKED));
END
$$;
COMMENT ON FUNCTION catalog_store.close_past_links IS 'ends the past links that have no last cursor yet at the end of the log';

-- Each step is {"watch": its id, "before": reference, "after": reference}.  A watch that its role is changing in an
-- open transaction stays where it is, as if it had been made after the move, so that no watcher can hold up a move.
CREATE FUNCTION catalog_store.take_watch_steps(steps jsonb) RETURNS jsonb
LANGUAGE sql BEGIN ATOMIC
    WITH moved AS (
        UPDATE catalog_store.watch w SET ref = (step ->> 'after')::@extschema@.mcp_ref
        FROM jsonb_array_elements(steps) AS step
        WHERE w.id = ANY (ARRAY(SELECT id FROM catalog_store.watch
                                WHERE id = (step ->> 'watch')::bigint AND ref::text = step ->> 'before'
                                FOR NO KEY UPDATE SKIP LOCKED))
        RETURNING step)
    SELECT coalesce(jsonb_agg(step), '[]') FROM moved;
END;
COMMENT ON FUNCTION catalog_store.take_watch_steps IS 'moves watches to other references, and returns the steps taken';

-- from_refs[i] moves to to_refs[i], and both are spaces, datasets or columns.  The former name is kept even if nobody
-- watches it directly, since it may be an asset of a watched product.
CREATE FUNCTION catalog_store.move_watches(from_refs text[], to_refs text[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM catalog_store.add_former_name(old_ref, new_ref) FROM unnest(from_refs, to_refs) AS pair (old_ref, new_ref)
    WHERE old_ref NOT LIKE 'mcp:column:%';
    RETURN catalog_store.take_watch_steps((
        SELECT jsonb_agg(jsonb_build_object('watch', w.id, 'before', old_ref, 'after', new_ref))
        FROM unnest(from_refs, to_refs) AS pair (old_ref, new_ref),
             LATERAL (SELECT id FROM catalog_store.watch WHERE catalog_store.same_ref(ref, catalog_store.ref_bound(old_ref)) OFFSET 0) w));
END
$$;
COMMENT ON FUNCTION catalog_store.move_watches IS 'moves all roles'' watches to the new references after a rename, and returns the steps taken';

CREATE FUNCTION catalog_store.unmove_watches(moved jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM catalog_store.add_former_name(step ->> 'after', step ->> 'before')
    FROM (SELECT DISTINCT jsonb_array_elements(moved) - 'watch') AS pair (step);
    RETURN catalog_store.take_watch_steps((
        SELECT jsonb_agg(step || jsonb_build_object('before', step -> 'after', 'after', step -> 'before'))
        FROM jsonb_array_elements(moved) AS step));
END
$$;
COMMENT ON FUNCTION catalog_store.unmove_watches IS 'undoes move_watches, given its result, and returns a result of the same form';

-- This must run while the connection's lineage nodes still exist.
CREATE FUNCTION catalog_store.purge_watches(purged_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    node_ids CONSTANT bigint[] := ARRAY(
        SELECT id FROM catalog_store.lineage_node WHERE id = dataset_id AND @extschema@.mcp_ref_connection(ref) = purged_name);
BEGIN
    DELETE FROM catalog_store.watch WHERE @extschema@.mcp_ref_connection(ref) = purged_name;
    DELETE FROM catalog_store.past_link
    WHERE @extschema@.mcp_ref_connection(former_name) = purged_name OR from_id = ANY (node_ids) OR to_id = ANY (node_ids);
END
$$;
COMMENT ON FUNCTION catalog_store.purge_watches IS 'deletes the watches and past links of a connection that is purged';

-- The rows of a dropped role apply to nobody from the moment of the drop, and this only frees their space.  A principal
-- that is not bound waits for catalog_resume() after a restore, and one whose role was renamed may get its name back.
CREATE FUNCTION catalog_store.expire_watches(batch_size integer) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    dropped CONSTANT integer[] := ARRAY(
        SELECT id FROM catalog_store.principal p
        WHERE NOT EXISTS (SELECT FROM pg_roles r WHERE r.oid = p.role_oid)
          AND EXISTS (SELECT FROM catalog_store.bound_principal WHERE principal_id = p.id));
    oldest CONSTANT bigint := (SELECT min(cursor) FROM catalog_store.event WHERE cursor > 0);
    deleted bigint;
BEGIN
    DELETE FROM catalog_store.watch
    WHERE id = ANY (ARRAY(SELECT id FROM catalog_store.watch WHERE principal_id = ANY (dropped) FOR UPDATE SKIP LOCKED));
    DELETE FROM catalog_store.read_mark
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM catalog_store.read_mark WHERE principal_id = ANY (dropped) FOR UPDATE SKIP LOCKED));

    PERFORM catalog_store.close_past_links();
    DELETE FROM catalog_store.past_link WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM catalog_store.past_link WHERE last_cursor < coalesce(oldest, catalog_store.last_event_cursor() + 1)
        LIMIT batch_size FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS deleted = ROW_COUNT;
    RETURN deleted = batch_size;
END
$$;
COMMENT ON FUNCTION catalog_store.expire_watches IS
    'deletes the watches of dropped roles, and a batch of the past links that are older than every event; true if there may be more';

-- A dump leaves out the principals of dropped roles, but not their watches.
CREATE FUNCTION catalog_store.delete_orphaned_watches() RETURNS void
LANGUAGE sql BEGIN ATOMIC
    DELETE FROM catalog_store.watch WHERE principal_id NOT IN (SELECT id FROM catalog_store.principal);
    DELETE FROM catalog_store.read_mark WHERE principal_id NOT IN (SELECT id FROM catalog_store.principal);
END;
COMMENT ON FUNCTION catalog_store.delete_orphaned_watches IS 'after a restore: deletes the watches and read marks that have no principal';

-- A watch whose principal is missing is not reported, because that is normal after a restore.
CREATE VIEW catalog_store.watch_problem (problem, object) AS
SELECT 'watch on a missing connection or data product', w.ref::text
FROM catalog_store.watch w
WHERE NOT EXISTS (SELECT FROM catalog_store.connection WHERE name = @extschema@.mcp_ref_connection(w.ref))
  AND NOT EXISTS (SELECT FROM catalog_store.definition d WHERE catalog_store.same_ref(d.ref, w.ref));
COMMENT ON VIEW catalog_store.watch_problem IS 'integrity problems of watches, for catalog_verify()';

CREATE VIEW catalog_store.exported_watches (record, data) AS
SELECT 'watch', to_jsonb(r) FROM (
    SELECT p.name AS role, ref, types, upstream, first_cursor, created_at
    FROM catalog_store.watch w JOIN catalog_store.live_principal p ON p.id = w.principal_id ORDER BY w.id) r
UNION ALL
SELECT 'read_mark', to_jsonb(r) FROM (
    SELECT p.name AS role, max(cursor) AS cursor
    FROM catalog_store.read_mark m JOIN catalog_store.live_principal p ON p.id = m.principal_id GROUP BY 1 ORDER BY 1) r;
COMMENT ON VIEW catalog_store.exported_watches IS 'for the export: watches, and how far each role has read its inbox';
