-- Requesting access to a dataset or a space, and approving or rejecting a request.

CREATE FUNCTION @extschema@.catalog_request_access(ref @extschema@.mcp_ref, level text, reason text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
DECLARE
    chosen CONSTANT text := catalog_store.choose(catalog_store.required(level, 'level'), catalog_store.levels(), 'level');
    given_reason CONSTANT text := catalog_store.required(reason, 'reason');
    target CONSTANT @extschema@.mcp_ref := catalog_store.grant_target(ref);
    caller CONSTANT text := catalog.caller_name();
    target_connection integer;
    principal integer;
    request_id bigint;
BEGIN
    IF given_reason !~ '\S' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a request needs a reason';
    ELSIF octet_length(given_reason) > 4000 THEN
        RAISE program_limit_exceeded USING MESSAGE = 'a request''s reason has at most 4000 bytes';
    ELSIF catalog.caller_holds(chosen, target) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('you already have the level "%s" on "%s"', chosen, target),
            HINT = 'A capability, such as "curate", comes from a persona and not from a grant.';
    END IF;

    -- If the caller already has a pending request for this target and level, return its id and leave it unchanged.
    -- Otherwise the reason could change between a manager's reading it and approving it.
    SELECT id INTO STRICT target_connection FROM catalog_store.connection WHERE name = @extschema@.mcp_ref_connection(target);
    PERFORM catalog_store.hold_connection(target_connection);
    principal := catalog_store.principal_of(caller);
    INSERT INTO catalog_store.access_request (connection_id, principal_id, ref, requester, level, reason)
    VALUES (target_connection, principal, target, caller, chosen, given_reason)
    ON CONFLICT DO NOTHING
    RETURNING id INTO request_id;
    IF NOT FOUND THEN
        RETURN (SELECT max(id) FROM catalog_store.access_request
                WHERE principal_id = principal AND catalog_store.same_ref(ref, target) AND level = chosen);
    END IF;

    PERFORM catalog_store.audit_record('request_access', target::text, NULL,
                                     jsonb_build_object('request_id', request_id, 'level', chosen, 'reason', given_reason));
    PERFORM catalog_store.append_event('access.requested', target,
                                       jsonb_build_object('request_id', request_id, 'requester', caller, 'level', chosen));
    RETURN request_id;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_request_access IS
    'asks the managers of a dataset or a space for an access level on it';

CREATE FUNCTION @extschema@.catalog_decide_access(request_id bigint, approve boolean) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    new_status CONSTANT text := CASE WHEN catalog_store.required(approve, 'approve') THEN 'approved' ELSE 'rejected' END;
    target @extschema@.mcp_ref;
    request catalog_store.access_request;
    result jsonb;
BEGIN
    PERFORM catalog_store.required(request_id, 'request_id');
    -- Read the public view first, so that a hidden request gives the same error as a missing one.
    SELECT r.ref INTO target FROM catalog.access_requests r WHERE r.id = request_id;
    IF FOUND THEN
        PERFORM catalog_store.begin_grant_change('manage', target, approve);
        SELECT * INTO request FROM catalog_store.access_request r WHERE r.id = request_id FOR NO KEY UPDATE;
    END IF;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('access request %s does not exist', request_id);
    ELSIF request.status <> 'pending' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('access request %s was already %s by "%s"', request_id, request.status, request.decided_by);
    ELSIF approve AND NOT EXISTS (SELECT FROM catalog_store.live_principal WHERE id = request.principal_id) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('the role "%s" that made access request %s was dropped or renamed', request.requester, request_id),
            HINT = 'Reject the request.';
    END IF;

    UPDATE catalog_store.access_request
    SET status = new_status, decided_by = catalog.caller_name(), decided_at = clock_timestamp() WHERE id = request_id;
    result := jsonb_build_object('request_id', request_id, 'ref', target::text, 'requester', request.requester,
                                 'level', request.level, 'status', new_status);
    PERFORM catalog_store.audit_record('decide_access', target::text, result || '{"status": "pending"}', result);
    PERFORM catalog_store.append_event('access.decided', target, result - 'ref');
    -- An approval never lowers a level that the requester has been granted in the meantime.
    IF approve THEN
        PERFORM catalog_store.set_grant(target, request.requester, catalog_store.higher_level(
            request.level, catalog_store.level_to_change(target, catalog_store.principal_of(request.requester), false)));
    END IF;
    RETURN result;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_decide_access IS 'approves a request, which grants its level, or rejects it';
