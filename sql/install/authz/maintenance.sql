-- What a move, a drop, a purge and catalog_verify() need of grants.

-- A shift is {"from", "to", "principal_id", "grantee", "owner", "before", "after"}; the last two
-- hold the levels at "from" and "to".  All are checked first: a mover may be moving their own right.
CREATE FUNCTION catalog_store.shift_grants(action text, shifts jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    shift jsonb;
BEGIN
    PERFORM catalog_store.require_level(CASE WHEN (s ->> 'owner')::boolean THEN 'own' ELSE 'manage' END,
                                        (s ->> side)::@extschema@.mcp_ref)
    FROM jsonb_array_elements(shifts) AS s, unnest(ARRAY['from', 'to']) AS side;

    FOR shift IN SELECT jsonb_array_elements(shifts) LOOP
        PERFORM catalog_store.put_grant((shift ->> side)::@extschema@.mcp_ref, (shift ->> 'principal_id')::integer,
                                        (shift ->> 'owner')::boolean, shift -> 'after' ->> side)
        FROM unnest(ARRAY['from', 'to']) AS side;
        PERFORM catalog_store.record_act(action, shift ->> 'from',
                                         shift - '{principal_id,before,after}'::text[] || jsonb_build_object('levels', shift -> 'before'),
                                         shift - '{principal_id,before,after}'::text[] || jsonb_build_object('levels', shift -> 'after'));
    END LOOP;
    RETURN shifts;
END
$$;
COMMENT ON FUNCTION catalog_store.shift_grants IS 'checks, writes and records the changes of a move or its rollback';

-- Each pair is two spaces, two datasets or two columns.  The result is a JSON array of what
-- moved.  unmove_grants takes one, and returns one that undoes it in turn.
CREATE FUNCTION catalog_store.move_grants(from_refs @extschema@.mcp_ref[], to_refs @extschema@.mcp_ref[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A move of curation alone waits for no administrator.
    IF NOT EXISTS (SELECT FROM catalog_store.named_grant WHERE live AND ref OPERATOR(@extschema@.=) ANY (from_refs)) THEN
        RETURN jsonb_build_array();
    END IF;

    PERFORM catalog_store.lock_administration();
    RETURN catalog_store.shift_grants('move_grant', (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
                   'from', pair.source::text, 'to', pair.target::text,
                   'principal_id', g.principal_id, 'grantee', g.role, 'owner', g.owns,
                   'before', jsonb_build_object('from', g.level, 'to', there),
                   'after', jsonb_build_object('from', NULL, 'to', catalog_store.higher_level(g.level, there)))
                   ORDER BY pair.source, g.role, g.owns), '[]')
        FROM unnest(from_refs, to_refs) AS pair (source, target)
        JOIN catalog_store.named_grant g ON catalog_store.same_ref(g.ref, pair.source) AND g.live
        CROSS JOIN catalog_store.held_level(pair.target, g.principal_id, g.owns) AS there
        WHERE NOT catalog_store.same_ref(pair.source, pair.target)));
END
$$;
COMMENT ON FUNCTION catalog_store.move_grants IS 'carries grants and space owners over a rename';

-- A grant that was changed since stays as it is: a rollback must not bring a revoked right back.
CREATE FUNCTION catalog_store.unmove_grants(moved jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF coalesce(jsonb_array_length(moved), 0) = 0 THEN
        RETURN jsonb_build_array();
    END IF;

    PERFORM catalog_store.lock_administration();
    RETURN catalog_store.shift_grants('unmove_grant', (
        SELECT coalesce(jsonb_agg(s || jsonb_build_object('before', s -> 'after', 'after', s -> 'before')), '[]')
        FROM jsonb_array_elements(moved) AS s
        WHERE s -> 'after' = (
            SELECT jsonb_object_agg(side, catalog_store.held_level(
                       (s ->> side)::@extschema@.mcp_ref, (s ->> 'principal_id')::integer, (s ->> 'owner')::boolean))
            FROM unnest(ARRAY['from', 'to']) AS side
            JOIN catalog_store.connection c
                ON c.name = @extschema@.mcp_ref_connection((s ->> side)::@extschema@.mcp_ref) AND c.dropped_at IS NULL)));
END
$$;
COMMENT ON FUNCTION catalog_store.unmove_grants IS 'takes a move of grants back';

CREATE FUNCTION catalog_store.drop_rights(doomed integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dropped jsonb;
BEGIN
    PERFORM catalog_store.lock_administration();
    SELECT jsonb_agg(jsonb_build_object('ref', ref::text, 'grantee', role, 'level', level, 'owner', owns)
                     ORDER BY ref, role, owns)
    INTO dropped FROM catalog_store.named_grant WHERE connection_id = doomed;

    DELETE FROM catalog_store.access_grant WHERE connection_id = doomed;
    DELETE FROM catalog_store.access_request WHERE connection_id = doomed;
    IF dropped IS NOT NULL THEN
        PERFORM catalog_store.record_act('drop_grants', name, dropped, NULL) FROM catalog_store.connection WHERE id = doomed;
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.drop_rights IS 'deletes the grants, owners and requests of a connection that is dropped or purged';

-- A grant of a missing principal is no breach: a dump leaves out the principals of dropped roles.
CREATE VIEW catalog_store.access_breach (problem, object) AS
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
COMMENT ON VIEW catalog_store.access_breach IS 'breaches of integrity in rights';
