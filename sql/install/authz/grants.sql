-- Granting and revoking access to datasets and spaces, and setting the owners of spaces.
--
-- A space is a database or a schema, and a grant on it covers all that it contains.  An owner of a space has a row in
-- access_grant with "owns" set, and the checks treat that as the level "own", above "manage".  A principal is our
-- stored record of a role.  Grants apply only within the catalog: nothing here changes a privilege at the source.

CREATE FUNCTION catalog_store.levels() RETURNS text[]
LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_levels';
COMMENT ON FUNCTION catalog_store.levels IS 'the access levels that can be granted, lowest first';

CREATE FUNCTION catalog_store.higher_level(a text, b text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (catalog_store.levels())[greatest(array_position(catalog_store.levels(), a), array_position(catalog_store.levels(), b))];
COMMENT ON FUNCTION catalog_store.higher_level IS 'the higher of two levels, either of which may be NULL';

-- A removed dataset can be granted too, because its history and curation can still be read.
CREATE FUNCTION catalog_store.is_grantable(target @extschema@.mcp_ref) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    target_path CONSTANT text[] := @extschema@.mcp_ref_path(target);
    target_connection integer;
BEGIN
    SELECT id INTO target_connection FROM catalog_store.connection
    WHERE name = @extschema@.mcp_ref_connection(target) AND kind = @extschema@.mcp_ref_kind(target)
      AND dropped_at IS NULL AND catalog.caller_sees(target);
    IF NOT FOUND THEN
        RETURN false;
    ELSIF @extschema@.mcp_ref_entity(target) = 'space' THEN
        RETURN EXISTS (SELECT FROM catalog_store.dataset WHERE connection_id = target_connection AND catalog_store.is_under(path, target_path));
    END IF;
    RETURN EXISTS (SELECT FROM catalog_store.dataset WHERE catalog_store.same_ref(ref, target));
END
$$;
COMMENT ON FUNCTION catalog_store.is_grantable IS 'whether a dataset or a space exists and is visible to the caller';

CREATE FUNCTION catalog_store.grant_target(ref @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.stored_form(catalog_store.required(ref, 'ref'));
    entity CONSTANT text := @extschema@.mcp_ref_entity(target);
BEGIN
    IF entity NOT IN ('dataset', 'space') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'only a dataset or a space has grants';
    ELSIF NOT catalog_store.is_grantable(target) THEN
        RAISE undefined_object USING MESSAGE = format('%s "%s" does not exist', entity, target);
    END IF;
    RETURN target;
END
$$;
COMMENT ON FUNCTION catalog_store.grant_target IS
    'the stored form of a reference; raises an error unless it is a visible dataset or space';

CREATE FUNCTION catalog_store.require_level(level text, target @extschema@.mcp_ref) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF catalog.caller_holds(level, target) THEN
        RETURN;
    ELSIF level = 'own' THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied to change the owners of "%s"', target),
            DETAIL = 'It takes an owner of that space or of one above it, or an administrator.';
    END IF;
    RAISE insufficient_privilege USING
        MESSAGE = format('permission denied to change the grants on "%s"', target),
        DETAIL = 'It takes the level "manage", an owner of a space above it, or an administrator.',
        HINT = 'Ask for access with catalog_request_access().';
END
$$;
COMMENT ON FUNCTION catalog_store.require_level IS
    'raises an error unless the caller has this level, "manage" or "own", on the target';

-- The first check keeps a caller without the level from waiting.  The second notices a revoke that committed while
-- we waited.
CREATE FUNCTION catalog_store.begin_grant_change(level text, target @extschema@.mcp_ref, may_add boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM catalog_store.require_level(level, catalog_store.grant_target(target));
    PERFORM catalog_store.prepare_grant_change(target, may_add);
    PERFORM catalog_store.require_level(level, catalog_store.grant_target(target));
END
$$;
COMMENT ON FUNCTION catalog_store.begin_grant_change IS
    'checks that the caller has this level on the target, and prepares a change of its grants';

-- Several principals can have the grantee's name, if a role was dropped and then created again.  The loop deletes the
-- grants of all but the present role's principal, or of all of them for a revoke.  So a dropped role's grant can still
-- be revoked by name.
CREATE FUNCTION catalog_store.set_grant(target @extschema@.mcp_ref, grantee text, new_level text) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    principal CONSTANT integer := CASE WHEN new_level IS NOT NULL THEN catalog_store.principal_of(grantee) END;
    previous text;
    held record;
BEGIN
    FOR held IN
        SELECT id, catalog.principal_is_live(role_oid, name) AS live, catalog_store.level_to_change(target, id, false) AS level
        FROM catalog_store.principal WHERE name = grantee
    LOOP
        IF principal IS NULL OR held.live THEN
            previous := catalog_store.higher_level(previous, held.level);
        END IF;
        IF principal IS DISTINCT FROM held.id AND held.level IS NOT NULL THEN
            PERFORM catalog_store.write_grant(target, held.id, false, NULL);
        END IF;
    END LOOP;
    IF principal IS NOT NULL THEN
        PERFORM catalog_store.write_grant(target, principal, false, new_level);
    ELSIF previous IS NULL AND NOT EXISTS (SELECT FROM pg_roles WHERE rolname = grantee::name AND rolname::text = grantee) THEN
        RAISE undefined_object USING MESSAGE = format('role "%s" does not exist', grantee);
    END IF;

    IF previous IS DISTINCT FROM new_level THEN
        PERFORM catalog_store.audit_record(
            CASE WHEN new_level IS NULL THEN 'revoke' ELSE 'grant' END, target::text,
            CASE WHEN previous IS NOT NULL THEN jsonb_build_object('grantee', grantee, 'level', previous) END,
            CASE WHEN new_level IS NOT NULL THEN jsonb_build_object('grantee', grantee, 'level', new_level) END);
    END IF;
    RETURN jsonb_build_object('ref', target::text, 'grantee', grantee, 'level', new_level, 'previous_level', previous,
                              'changed', previous IS DISTINCT FROM new_level);
END
$$;
COMMENT ON FUNCTION catalog_store.set_grant IS
    'sets a role''s level on the target, or revokes it for a NULL level, and audits the change';

CREATE FUNCTION @extschema@.catalog_grant(ref @extschema@.mcp_ref, role text, level text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.stored_form(ref);
    chosen CONSTANT text := catalog_store.choose(catalog_store.required(level, 'level'), catalog_store.levels(), 'level');
BEGIN
    PERFORM catalog_store.begin_grant_change('manage', target, true);
    RETURN catalog_store.set_grant(target, catalog_store.required(role, 'role'), chosen);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_grant IS 'sets a role''s level on a dataset or a space, in the catalog and not at the source';

CREATE FUNCTION @extschema@.catalog_revoke(ref @extschema@.mcp_ref, role text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.stored_form(ref);
BEGIN
    PERFORM catalog_store.begin_grant_change('manage', target, false);
    RETURN catalog_store.set_grant(target, catalog_store.required(role, 'role'), NULL);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_revoke IS 'revokes a role''s direct grant on a dataset or a space';

CREATE FUNCTION @extschema@.catalog_grants(ref @extschema@.mcp_ref)
RETURNS TABLE (grantee text, level text, origin text, granted_by text, granted_at timestamptz,
               grantable boolean, column_name text, grantee_type text)
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.grant_target(ref);
BEGIN
    RETURN QUERY
    SELECT g.role, g.level, 'catalog', g.granted_by, g.granted_at, g.level = 'manage', NULL::text, 'role'
    FROM catalog_store.named_grant g
    WHERE catalog_store.same_ref(g.ref, target) AND g.live AND NOT g.owns
    ORDER BY g.role COLLATE "C";

    RETURN QUERY
    -- These are the source's own privileges, as the last scan read them.  Each item is [grantee, grantor, column,
    -- privileges, grantee's type].  A star after a privilege marks the grant option.
    SELECT item ->> 0, rtrim(privilege, '*'), 'source', item ->> 1, NULL::timestamptz, privilege LIKE '%*',
           item ->> 2, item ->> 4
    FROM catalog_store.dataset d, jsonb_array_elements(d.privileges::jsonb) AS item,
         jsonb_array_elements_text(item -> 3) AS privilege
    WHERE catalog_store.same_ref(d.ref, target) AND d.removed_at IS NULL
    ORDER BY (item ->> 0) COLLATE "C", (item ->> 2) COLLATE "C" NULLS FIRST, privilege COLLATE "C";
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_grants IS 'the direct grants on a dataset or a space, and the privileges that its source reports';

CREATE FUNCTION catalog_store.owners_of(space @extschema@.mcp_ref) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT role FROM catalog_store.named_grant
             WHERE catalog_store.same_ref(ref, space) AND owns AND live ORDER BY role COLLATE "C");
COMMENT ON FUNCTION catalog_store.owners_of IS 'the roles that own a space';

CREATE FUNCTION @extschema@.catalog_set_space_owners(space @extschema@.mcp_ref, roles text[]) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.stored_form(catalog_store.required(space, 'space'));
    principals integer[];
    before text[];
    after text[];
BEGIN
    IF @extschema@.mcp_ref_entity(target) <> 'space' THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'only a space has owners who manage it',
            HINT = 'The form is mcp:space:(kind,connection,path). On a dataset, grant "manage".';
    END IF;
    PERFORM catalog_store.begin_grant_change('own', target, true);
    IF catalog.caller_is_admin() THEN
        PERFORM catalog_store.lock_owners(target);
        PERFORM catalog_store.require_current_grants(target);
    END IF;
    principals := ARRAY(SELECT catalog_store.principal_of(r) FROM unnest(catalog_store.name_list(roles, 'roles')) AS r);

    before := catalog_store.owners_of(target);
    PERFORM catalog_store.write_grant(target, principal_id, true, NULL) FROM catalog_store.current_grant
    WHERE catalog_store.same_ref(ref, target) AND owns AND principal_id <> ALL (principals);
    PERFORM catalog_store.write_grant(target, principal, true, 'manage') FROM unnest(principals) AS principal;
    after := catalog_store.owners_of(target);

    PERFORM catalog_store.audit_record('set_space_owners', target::text,
                                     jsonb_build_object('owners', before), jsonb_build_object('owners', after));
    RETURN jsonb_build_object('ref', target::text, 'owners', after, 'previous_owners', before);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_set_space_owners IS
    'replaces the roles that own a space, and so manage everything in it';

CREATE FUNCTION @extschema@.catalog_can_manage(ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.subject_of(catalog_store.stored_form(ref));
BEGIN
    RETURN catalog.caller_holds('manage', target) AND catalog_store.is_grantable(target);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_can_manage IS 'whether the caller may grant and revoke on a dataset or a space';
