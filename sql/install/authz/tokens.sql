-- Creating, listing and revoking bearer tokens, with which an HTTP request acts as a role.
--
-- authz/token.c decides whether a token is valid.  A token has "lapsed" if it stopped working because of a change of
-- roles: for example, its role was dropped, or its maker is no longer a member of that role.

CREATE FUNCTION catalog_store.new_secret() RETURNS text
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_new_secret';
COMMENT ON FUNCTION catalog_store.new_secret IS 'generates the text of a new token';

CREATE FUNCTION catalog_store.acting_token() RETURNS bigint
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'catalog_store_acting_token';
COMMENT ON FUNCTION catalog_store.acting_token IS 'the id of the current HTTP request''s token, or NULL in an SQL session';

CREATE FUNCTION catalog_store.token_has_lapsed(id bigint) RETURNS boolean
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_token_has_lapsed';
COMMENT ON FUNCTION catalog_store.token_has_lapsed IS
    'whether a token, or any token that it was made from, is invalid because of its role or its maker; expiry and revocation are ignored';

CREATE FUNCTION catalog.caller_tokens() RETURNS TABLE (id bigint, status text)
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_tokens';
COMMENT ON FUNCTION catalog.caller_tokens IS
    'for the views: the tokens that are visible to the caller, each with its status: active, expired, revoked or lapsed';

CREATE VIEW catalog_store.named_token AS
SELECT t.*, r.name AS role, m.name AS created_by
FROM catalog_store.token t
LEFT JOIN catalog_store.principal r ON r.id = t.principal_id
LEFT JOIN catalog_store.principal m ON m.id = t.maker_id;
COMMENT ON VIEW catalog_store.named_token IS 'tokens, with the names of their roles and makers';

CREATE VIEW catalog.tokens WITH (security_barrier) AS
SELECT name, role, status, created_by, created_at, expires_at, revoked_at
FROM catalog_store.named_token JOIN catalog.caller_tokens() USING (id);
COMMENT ON VIEW catalog.tokens IS 'tokens that the caller made, or that act as the caller; for administrators, all';

CREATE FUNCTION @extschema@.catalog_create_token(role text, name text, expires interval DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    secret CONSTANT text := catalog_store.new_secret();
    principal integer;
    new_id bigint;
BEGIN
    PERFORM catalog_store.limited(role, 'role'), catalog_store.limited(name, 'name');
    IF role IS NULL OR name IS NULL OR octet_length(name) NOT BETWEEN 1 AND 128 OR name ~ '[[:cntrl:]]' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a token takes a role, and a name of 1 to 128 bytes on one line';
    ELSIF expires <= interval '0' THEN
        RAISE invalid_parameter_value USING MESSAGE = '"expires" must be a positive interval, or NULL for never';
    END IF;

    PERFORM catalog_store.lock_administration();
    principal := catalog_store.principal_of(role);
    IF EXISTS (SELECT FROM catalog_store.token t WHERE t.name = catalog_create_token.name AND t.revoked_at IS NULL) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('token "%s" already exists', name), HINT = 'Revoke it first, or choose another name.';
    END IF;

    -- A token that is made with another token expires no later than that one.
    INSERT INTO catalog_store.token (parent_id, expires_at, principal_id, maker_id, name, hash)
    VALUES (catalog_store.acting_token(),
            least(clock_timestamp() + expires,
                  (SELECT expires_at FROM catalog_store.token WHERE id = catalog_store.acting_token())),
            principal, catalog_store.principal_of(catalog.caller_name()), name, sha256(convert_to(secret, 'UTF8')))
    RETURNING id INTO new_id;
    -- This is the permission check.  A token that the caller has no right to make counts as lapsed from the start, and
    -- the error rolls its row back.
    IF catalog_store.token_has_lapsed(new_id) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied to make a token for role "%s"', role),
            DETAIL = 'A token is made only for a role that its maker is a member of, and never for a superuser.';
    END IF;

    PERFORM catalog_store.audit_record('create_token', name, NULL, (
        SELECT jsonb_build_object('role', t.role, 'expires_at', catalog_store.utc(t.expires_at))
        FROM catalog_store.named_token t WHERE t.id = new_id));
    RETURN secret;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_create_token IS
    'makes a bearer token that acts as a role, and returns its text, which cannot be read again';

CREATE FUNCTION @extschema@.catalog_revoke_token(name text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target record;
    result jsonb;
BEGIN
    PERFORM catalog_store.limited(name, 'name');
    PERFORM catalog_store.lock_administration();
    SELECT t.id, t.role INTO target FROM catalog_store.named_token t
    WHERE t.name = catalog_revoke_token.name AND t.revoked_at IS NULL
      AND t.id IN (SELECT v.id FROM catalog.caller_tokens() v);
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('token "%s" does not exist', name);
    END IF;

    WITH RECURSIVE descendant (id) AS (
        SELECT target.id UNION SELECT t.id FROM catalog_store.token t JOIN descendant f ON t.parent_id = f.id
    ), revoked AS (
        UPDATE catalog_store.token t SET revoked_at = clock_timestamp()
        WHERE t.id IN (TABLE descendant) AND t.revoked_at IS NULL RETURNING t.id, t.name
    )
    SELECT jsonb_build_object('name', catalog_revoke_token.name, 'revoked', true,
                              'also_revoked', ARRAY(SELECT r.name FROM revoked r WHERE r.id <> target.id ORDER BY 1))
    INTO result;
    PERFORM catalog_store.audit_record('revoke_token', name, jsonb_build_object('role', target.role), result);
    RETURN result;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_revoke_token IS 'revokes a token, and those that were made with it';
