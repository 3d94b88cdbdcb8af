-- Keeping grants in step with other operations, and checking them for catalog_verify().
--
-- Grants follow a dataset or space to its new name in catalog_move(), and go back when that move is rolled back.  They
-- are deleted when their connection is dropped.

-- Each element of "moves" describes one role's grant that moves from one reference to another, for example:
--   {"from": old reference, "to": new reference, "principal_id": 7, "grantee": "ann", "owner": false,
--    "before": {"from": "read", "to": null}, "after": {"from": null, "to": "read"}}
-- "before" and "after" hold the role's level on each of the two references, with null for no grant.
--
-- All the moves are checked before any is written, because the caller may be moving the very grant that permits them.
CREATE FUNCTION catalog_store.apply_grant_moves(action text, moves jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item jsonb;
BEGIN
    PERFORM catalog_store.require_level(CASE WHEN (s ->> 'owner')::boolean THEN 'own' ELSE 'manage' END,
                                        (s ->> side)::@extschema@.mcp_ref)
    FROM jsonb_array_elements(moves) AS s, unnest(ARRAY['from', 'to']) AS side;

    FOR item IN SELECT jsonb_array_elements(moves) LOOP
        PERFORM catalog_store.write_grant((item ->> side)::@extschema@.mcp_ref, (item ->> 'principal_id')::integer,
                                          (item ->> 'owner')::boolean, item -> 'after' ->> side)
        FROM unnest(ARRAY['from', 'to']) AS side;
        PERFORM catalog_store.audit_record(action, item ->> 'from',
                                         item - '{principal_id,before,after}'::text[] || jsonb_build_object('levels', item -> 'before'),
                                         item - '{principal_id,before,after}'::text[] || jsonb_build_object('levels', item -> 'after'));
    END LOOP;
    RETURN moves;
END
$$;
COMMENT ON FUNCTION catalog_store.apply_grant_moves IS
    'checks, writes and audits the grants that a move or its rollback changes';

-- from_refs[i] moves to to_refs[i], and both are spaces, datasets or columns.  A role that has a grant on both keeps
-- the higher level.  The result is the array of moves, as described at apply_grant_moves.  OFFSET 0 makes the planner
-- look the grants up by reference, and not read all those of each role.
CREATE FUNCTION catalog_store.move_grants(from_refs @extschema@.mcp_ref[], to_refs @extschema@.mcp_ref[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM catalog_store.prepare_grant_change(side, true), catalog_store.level_to_change(side, g.principal_id, g.owns)
    FROM unnest(from_refs, to_refs) AS pair (source, target)
    JOIN LATERAL (SELECT * FROM catalog_store.named_grant WHERE catalog_store.same_ref(ref, pair.source) OFFSET 0) g ON g.live
    CROSS JOIN unnest(ARRAY[pair.source, pair.target]) AS side;
    IF NOT FOUND THEN
        RETURN jsonb_build_array();
    END IF;

    RETURN catalog_store.apply_grant_moves('move_grant', (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
                   'from', pair.source::text, 'to', pair.target::text,
                   'principal_id', g.principal_id, 'grantee', g.role, 'owner', g.owns,
                   'before', jsonb_build_object('from', g.level, 'to', target_level),
                   'after', jsonb_build_object('from', NULL, 'to', catalog_store.higher_level(g.level, target_level)))
                   ORDER BY pair.source, g.role, g.owns), '[]')
        FROM unnest(from_refs, to_refs) AS pair (source, target)
        JOIN LATERAL (SELECT * FROM catalog_store.named_grant WHERE catalog_store.same_ref(ref, pair.source) OFFSET 0) g ON g.live
        CROSS JOIN catalog_store.stored_level(pair.target, g.principal_id, g.owns) AS target_level
        WHERE NOT catalog_store.same_ref(pair.source, pair.target)));
END
$$;
COMMENT ON FUNCTION catalog_store.move_grants IS 'moves grants and space owners to the new references after a rename';

-- "moved" is the result of move_grants.  This function's result has the same form, so a rollback can itself be rolled
-- back.  A grant that was changed after the move is left alone, so that a rollback cannot restore a revoked right.
CREATE FUNCTION catalog_store.unmove_grants(moved jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF coalesce(jsonb_array_length(moved), 0) = 0 THEN
        RETURN jsonb_build_array();
    END IF;

    PERFORM catalog_store.prepare_grant_change(ref, true),
            catalog_store.level_to_change(ref, (s ->> 'principal_id')::integer, (s ->> 'owner')::boolean)
    FROM jsonb_array_elements(moved) AS s
    CROSS JOIN unnest(ARRAY[s ->> 'from', s ->> 'to']::@extschema@.mcp_ref[]) AS ref
    JOIN catalog_store.connection c ON c.name = @extschema@.mcp_ref_connection(ref) AND c.dropped_at IS NULL;
    RETURN catalog_store.apply_grant_moves('unmove_grant', (
        SELECT coalesce(jsonb_agg(s || jsonb_build_object('before', s -> 'after', 'after', s -> 'before')), '[]')
        FROM jsonb_array_elements(moved) AS s
        WHERE s -> 'after' = (
            SELECT jsonb_object_agg(side, catalog_store.stored_level(
                       (s ->> side)::@extschema@.mcp_ref, (s ->> 'principal_id')::integer, (s ->> 'owner')::boolean))
            FROM unnest(ARRAY['from', 'to']) AS side
            JOIN catalog_store.connection c
                ON c.name = @extschema@.mcp_ref_connection((s ->> side)::@extschema@.mcp_ref) AND c.dropped_at IS NULL)));
END
$$;
COMMENT ON FUNCTION catalog_store.unmove_grants IS 'undoes a move of grants';

CREATE FUNCTION catalog_store.drop_rights(target_connection integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dropped jsonb;
BEGIN
    PERFORM catalog_store.lock_all_grants(target_connection);
    SELECT jsonb_agg(jsonb_build_object('ref', ref::text, 'grantee', role, 'level', level, 'owner', owns)
                     ORDER BY ref, role, owns)
    INTO dropped FROM catalog_store.named_grant WHERE connection_id = target_connection;

    PERFORM catalog_store.note_stored_grant(principal_id) FROM catalog_store.access_grant
    WHERE connection_id = target_connection GROUP BY principal_id;
    DELETE FROM catalog_store.access_grant WHERE connection_id = target_connection;
    -- Skip a request that a manager's open transaction has decided.  A purge deletes it.
    DELETE FROM catalog_store.access_request WHERE id = ANY (ARRAY(
        SELECT id FROM catalog_store.access_request WHERE connection_id = target_connection FOR UPDATE SKIP LOCKED));
    IF dropped IS NOT NULL THEN
        PERFORM catalog_store.audit_record('drop_grants', name, dropped, NULL) FROM catalog_store.connection WHERE id = target_connection;
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.drop_rights IS 'deletes the grants, owners and requests of a connection that is dropped';

-- A grant whose principal is missing is not reported.  That is normal after a restore, because a dump leaves out the
-- principals of dropped roles but not their grants.
CREATE VIEW catalog_store.access_problem (problem, object) AS
SELECT 'bound principal that is missing', principal_id::text
FROM catalog_store.bound_principal WHERE principal_id NOT IN (SELECT id FROM catalog_store.principal)
UNION ALL
SELECT 'grant outside its connection, or on a dropped one', g.ref::text
FROM catalog_store.access_grant g
WHERE NOT EXISTS (SELECT FROM catalog_store.connection
                  WHERE id = g.connection_id AND name = @extschema@.mcp_ref_connection(g.ref) AND dropped_at IS NULL)
UNION ALL
SELECT 'owner of what is no space', ref::text
FROM catalog_store.access_grant WHERE owns AND @extschema@.mcp_ref_entity(ref) <> 'space'
UNION ALL
SELECT 'access request of a missing connection', r.id::text
FROM catalog_store.access_request r WHERE NOT EXISTS (SELECT FROM catalog_store.connection WHERE id = r.connection_id);
COMMENT ON VIEW catalog_store.access_problem IS 'integrity problems in the tables of rights, for catalog_verify()';
