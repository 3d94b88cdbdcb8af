-- Writing the rows of grants and space owners, in such a way that no open transaction holds up a revocation.
--
-- An administrator's change is stored at once, and locks only the rows that it changes.  Anyone else's change is
-- "pending" until its transaction commits, and locks nothing until then.  authz/changes.c has the C functions.

CREATE FUNCTION catalog_store.share_grants(connection integer) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_share_grants';
COMMENT ON FUNCTION catalog_store.share_grants IS
    'call before storing grants: keeps their connection from being dropped, or raises an error if it was';

CREATE FUNCTION catalog_store.lock_all_grants(connection integer) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_lock_all_grants';
COMMENT ON FUNCTION catalog_store.lock_all_grants IS 'call before dropping a connection: waits for all that called share_grants';

CREATE FUNCTION catalog_store.lock_owners(space @extschema@.mcp_ref) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_lock_owners';
COMMENT ON FUNCTION catalog_store.lock_owners IS 'call before storing a space''s owners, so that two new lists are not mixed';

CREATE FUNCTION catalog_store.await_administrators(connection integer) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_await_administrators';
COMMENT ON FUNCTION catalog_store.await_administrators IS
    'waits for the transactions that have stored a change of a persona or of this connection''s grants; takes no lock';

CREATE FUNCTION catalog_store.require_current_grants(target @extschema@.mcp_ref) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_require_current_grants';
COMMENT ON FUNCTION catalog_store.require_current_grants IS
    'raises a serialization failure if the transaction''s snapshot misses a change of the grants on the target';

CREATE FUNCTION catalog_store.note_stored_grant(principal integer) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_note_stored_grant';
COMMENT ON FUNCTION catalog_store.note_stored_grant IS
    'call just before changing access_grant: makes every session read the principal''s grants again';

CREATE FUNCTION catalog_store.note_pending_grant(principal integer) RETURNS bigint
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_note_pending_grant';
COMMENT ON FUNCTION catalog_store.note_pending_grant IS
    'call just before changing pending_grant: makes this session read the principal''s grants again; returns the caller''s turn';

CREATE FUNCTION catalog_store.flush_pending_grants() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_flush_pending_grants';
COMMENT ON FUNCTION catalog_store.flush_pending_grants IS 'calls apply_pending_grants now, if this transaction has any';

CREATE FUNCTION catalog_store.role_holds(role oid, level text, ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_role_holds';
COMMENT ON FUNCTION catalog_store.role_holds IS 'like catalog.caller_holds, but for any role';

-- A manager who adds rights waits for administrators, because they may be revoking that manager's own.
CREATE FUNCTION catalog_store.prepare_grant_change(target @extschema@.mcp_ref, may_add boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target_connection CONSTANT integer :=
        (SELECT id FROM catalog_store.connection WHERE name = @extschema@.mcp_ref_connection(target));
BEGIN
    IF catalog.caller_is_admin() THEN
        PERFORM catalog_store.flush_pending_grants();
        PERFORM catalog_store.share_grants(target_connection);
    ELSIF may_add THEN
        PERFORM catalog_store.await_administrators(target_connection);
    END IF;
    PERFORM catalog_store.require_current_grants(target);
END
$$;
COMMENT ON FUNCTION catalog_store.prepare_grant_change IS 'call before reading the grants on a target in order to change them';

CREATE FUNCTION catalog_store.stored_level(target @extschema@.mcp_ref, principal integer, as_owner boolean) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT level FROM catalog_store.current_grant
            WHERE catalog_store.same_ref(ref, target) AND principal_id = principal AND owns = as_owner);
END
$$;
COMMENT ON FUNCTION catalog_store.stored_level IS
    'the level of a principal''s grant on, or ownership of, exactly this target, or NULL';

CREATE FUNCTION catalog_store.lock_grant(target @extschema@.mcp_ref, principal integer, as_owner boolean) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT level FROM catalog_store.access_grant
            WHERE catalog_store.same_ref(ref, target) AND principal_id = principal AND owns = as_owner FOR UPDATE);
END
$$;
COMMENT ON FUNCTION catalog_store.lock_grant IS 'locks one row of access_grant, and returns its level, or NULL if there is none';

-- A pending change needs no lock, because apply_pending_grants compares the level with the one that it replaces.
CREATE FUNCTION catalog_store.level_to_change(target @extschema@.mcp_ref, principal integer, as_owner boolean) RETURNS text
LANGUAGE sql
RETURN CASE WHEN catalog.caller_is_admin() THEN catalog_store.lock_grant(target, principal, as_owner)
            ELSE catalog_store.stored_level(target, principal, as_owner) END;
COMMENT ON FUNCTION catalog_store.level_to_change IS 'like stored_level, but the level cannot change unnoticed before the commit';

CREATE FUNCTION catalog_store.store_grant(
    target @extschema@.mcp_ref, principal integer, as_owner boolean, new_level text, grantor text, at timestamptz)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    PERFORM catalog_store.note_stored_grant(principal);
    IF new_level IS NULL THEN
        DELETE FROM catalog_store.access_grant
        WHERE catalog_store.same_ref(ref, target) AND principal_id = principal AND owns = as_owner;
        RETURN;
    END IF;
    INSERT INTO catalog_store.access_grant AS g (granted_at, connection_id, principal_id, owns, ref, level, granted_by, principal_name)
    SELECT at, id, principal, as_owner, target, new_level, grantor, (SELECT p.name FROM catalog_store.principal p WHERE p.id = principal)
    FROM catalog_store.connection WHERE name = @extschema@.mcp_ref_connection(target)
    ON CONFLICT ON CONSTRAINT access_grant_pkey DO UPDATE
    SET level = excluded.level, granted_by = excluded.granted_by, granted_at = excluded.granted_at
    WHERE g.level <> excluded.level;
END
$$;
COMMENT ON FUNCTION catalog_store.store_grant IS 'writes one row of access_grant, or deletes it for a NULL level';

CREATE FUNCTION catalog_store.write_grant(target @extschema@.mcp_ref, principal integer, as_owner boolean, new_level text)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    grantor CONSTANT text := catalog.caller_name();
    own_turn bigint;
    unchanged record;
BEGIN
    IF catalog.caller_is_admin() THEN
        PERFORM catalog_store.store_grant(target, principal, as_owner, new_level, grantor, clock_timestamp());
        RETURN;
    ELSIF new_level IS NULL AND catalog_store.stored_level(target, principal, as_owner) IS NULL THEN
        RETURN;
    END IF;

    SELECT granted_at, granted_by INTO unchanged FROM catalog_store.current_grant
    WHERE catalog_store.same_ref(ref, target) AND principal_id = principal AND owns = as_owner AND level = new_level;
    own_turn := catalog_store.note_pending_grant(principal);
    UPDATE catalog_store.pending_grant SET is_superseded = true
    WHERE catalog_store.same_ref(ref, target) AND principal_id = principal AND owns = as_owner AND turn < own_turn
      AND NOT is_superseded;
    INSERT INTO catalog_store.pending_grant
        (granted_at, connection_id, principal_id, owns, ref, level, granted_by, author, turn, replaced_level, principal_name)
    SELECT coalesce(unchanged.granted_at, clock_timestamp()), id, principal, as_owner, target, new_level,
           coalesce(unchanged.granted_by, grantor), quote_ident(grantor)::regrole, own_turn,
           (SELECT level FROM catalog_store.access_grant
            WHERE catalog_store.same_ref(ref, target) AND principal_id = principal AND owns = as_owner),
           (SELECT p.name FROM catalog_store.principal p WHERE p.id = principal)
    FROM catalog_store.connection WHERE name = @extschema@.mcp_ref_connection(target)
    ON CONFLICT ON CONSTRAINT pending_grant_pkey DO UPDATE
    SET level = excluded.level, granted_by = excluded.granted_by, granted_at = excluded.granted_at;
END
$$;
COMMENT ON FUNCTION catalog_store.write_grant IS
    'sets one grant, or removes it for a NULL level: at once for an administrator, and otherwise at the commit';

-- A plain revocation applies whatever the level has become.  One that comes with a grant to the same principal may be
-- half of a move, which must not bring a revoked grant back under the new name.
--
-- A new list of owners has a change for each former owner, so an owner without one was added in the meantime.
CREATE FUNCTION catalog_store.overtaken_grant(changes catalog_store.pending_grant[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN coalesce(
        (SELECT c.ref::text
         FROM (SELECT *, count(level) OVER (PARTITION BY principal_id) AS grants FROM unnest(changes)) c
         WHERE c.grants > 0 AND c.replaced_level IS DISTINCT FROM catalog_store.stored_level(c.ref, c.principal_id, c.owns)
         LIMIT 1),
        (SELECT s.ref::text
         FROM (SELECT ref, array_agg(principal_id) AS principals FROM unnest(changes) WHERE owns GROUP BY ref) s
         JOIN catalog_store.access_grant g
             ON catalog_store.same_ref(g.ref, s.ref) AND g.owns AND g.principal_id <> ALL (s.principals)
         LIMIT 1));
END
$$;
COMMENT ON FUNCTION catalog_store.overtaken_grant IS
    'a reference whose grants another transaction changed after these changes were made, or NULL';

-- The changes leave pending_grant first, so that no change can supply the right to make itself.  Several roles can
-- take turns in one transaction, and each turn is checked once those before it are stored.
CREATE FUNCTION catalog_store.apply_pending_grants() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    changes catalog_store.pending_grant[];
    of_turn catalog_store.pending_grant[];
    refused text;
BEGIN
    PERFORM catalog_store.note_pending_grant(principal_id) FROM catalog_store.pending_grant GROUP BY principal_id;
    WITH taken AS (DELETE FROM catalog_store.pending_grant p RETURNING p AS change)
    SELECT array_agg(t.change ORDER BY (t.change).ref, (t.change).principal_id, (t.change).owns) INTO changes FROM taken t;

    PERFORM catalog_store.await_administrators(connection_id) FROM unnest(changes)
    WHERE level IS NOT NULL AND level IS DISTINCT FROM replaced_level GROUP BY connection_id;
    PERFORM catalog_store.share_grants(connection_id) FROM unnest(changes) GROUP BY connection_id ORDER BY connection_id;
    PERFORM catalog_store.lock_owners(ref), catalog_store.require_current_grants(ref) FROM unnest(changes)
    WHERE owns GROUP BY ref ORDER BY ref;
    PERFORM catalog_store.lock_grant(ref, principal_id, owns) FROM unnest(changes);

    refused := catalog_store.overtaken_grant(changes);
    IF refused IS NOT NULL THEN
        RAISE serialization_failure USING
            MESSAGE = format('another transaction has changed the grants on "%s"', refused), HINT = 'Try again.';
    END IF;

    FOR of_turn IN SELECT array_agg(c) FROM unnest(changes) c GROUP BY turn ORDER BY turn LOOP
        SELECT ref::text INTO refused FROM unnest(of_turn)
        WHERE NOT catalog_store.role_holds(author, CASE WHEN owns THEN 'own' ELSE 'manage' END, ref) LIMIT 1;
        IF FOUND THEN
            RAISE insufficient_privilege USING
                MESSAGE = format('permission denied to change the grants on "%s"', refused),
                DETAIL = 'The right to change them was revoked before this transaction could commit.';
        END IF;
        PERFORM catalog_store.store_grant(ref, principal_id, owns, level, granted_by, granted_at) FROM unnest(of_turn);
    END LOOP;
END
$$;
COMMENT ON FUNCTION catalog_store.apply_pending_grants IS 'checks this transaction''s pending changes of grants again, and stores them';
