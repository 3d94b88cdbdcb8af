-- Bearer tokens.  authz/token.c judges one when it is used.

CREATE FUNCTION catalog_store.new_secret() RETURNS text
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_new_secret';
COMMENT ON FUNCTION catalog_store.new_secret IS 'the text of a new token';

CREATE FUNCTION catalog_store.acting_token() RETURNS bigint
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'catalog_store_acting_token';
COMMENT ON FUNCTION catalog_store.acting_token IS 'the token of the current HTTP request, or NULL';

CREATE VIEW catalog_store.named_token AS
WITH RECURSIVE lapsed (id) AS (
    SELECT t.id FROM catalog_store.token t
    LEFT JOIN catalog_store.principal r ON r.id = t.principal_id
    LEFT JOIN catalog_store.principal m ON m.id = t.maker_id
    WHERE t.revoked_at IS NULL
      AND CASE WHEN pg_get_userbyid(r.role_oid) = r.name AND pg_get_userbyid(m.role_oid) = m.name
               THEN (SELECT rolsuper FROM pg_roles WHERE oid = r.role_oid)
                    OR NOT pg_has_role(m.role_oid, r.role_oid,
                                       CASE WHEN current_setting('server_version_num')::integer < 160000 THEN 'MEMBER' ELSE 'SET' END)
          END IS NOT FALSE
    UNION
    SELECT t.id FROM catalog_store.token t JOIN lapsed l ON t.parent_id = l.id
)
SELECT t.*, r.name AS role, m.name AS created_by,
       CASE WHEN t.revoked_at IS NOT NULL THEN 'revoked'
            WHEN t.expires_at <= statement_timestamp() THEN 'expired'
            WHEN t.id IN (TABLE lapsed) THEN 'lapsed' ELSE 'active' END AS status,
       (SELECT catalog.caller_is_admin()) OR ARRAY[t.principal_id, t.maker_id] && (SELECT catalog.caller_as_author()) AS is_callers
FROM catalog_store.token t
LEFT JOIN catalog_store.principal r ON r.id = t.principal_id
LEFT JOIN catalog_store.principal m ON m.id = t.maker_id;
COMMENT ON VIEW catalog_store.named_token IS 'tokens, with role names and with how the caller stands to each';

CREATE VIEW catalog.tokens WITH (security_barrier) AS
SELECT name, role, status, created_by, created_at, expires_at, revoked_at
FROM catalog_store.named_token WHERE is_callers;
COMMENT ON VIEW catalog.tokens IS 'tokens that the caller made, or that act as the caller; for administrators, all';

CREATE FUNCTION @extschema@.catalog_create_token(role text, name text, expires interval DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    secret CONSTANT text := catalog_store.new_secret();
    principal integer;
    made bigint;
BEGIN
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

    -- A token cannot be used to make one that outlives it.
    INSERT INTO catalog_store.token (parent_id, expires_at, principal_id, maker_id, name, hash)
    VALUES (catalog_store.acting_token(),
            least(clock_timestamp() + expires,
                  (SELECT expires_at FROM catalog_store.token WHERE id = catalog_store.acting_token())),
            principal, catalog_store.principal_of(catalog.caller_name()), name, sha256(convert_to(secret, 'UTF8')))
    RETURNING id INTO made;
    IF (SELECT status FROM catalog_store.named_token WHERE id = made) NOT IN ('active', 'expired') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied to make a token for role "%s"', role),
            DETAIL = 'A token is made only for a role that its maker is a member of, and never for a superuser.';
    END IF;

    PERFORM catalog_store.record_act('create_token', name, NULL, (
        SELECT jsonb_build_object('role', t.role, 'expires_at', catalog_store.utc(t.expires_at))
        FROM catalog_store.named_token t WHERE t.id = made));
    RETURN secret;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_create_token IS 'makes a bearer token that acts as a role; its text is shown only this once';

CREATE FUNCTION @extschema@.catalog_revoke_token(name text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    doomed record;
    result jsonb;
BEGIN
    PERFORM catalog_store.lock_administration();
    SELECT t.id, t.role INTO doomed FROM catalog_store.named_token t
    WHERE t.name = catalog_revoke_token.name AND t.revoked_at IS NULL AND t.is_callers;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('token "%s" does not exist', name);
    END IF;

    WITH RECURSIVE family (id) AS (
        SELECT doomed.id UNION SELECT t.id FROM catalog_store.token t JOIN family f ON t.parent_id = f.id
    ), revoked AS (
        UPDATE catalog_store.token t SET revoked_at = clock_timestamp()
        WHERE t.id IN (TABLE family) AND t.revoked_at IS NULL RETURNING t.id, t.name
    )
    SELECT jsonb_build_object('name', catalog_revoke_token.name, 'revoked', true,
                              'also_revoked', ARRAY(SELECT r.name FROM revoked r WHERE r.id <> doomed.id ORDER BY 1))
    INTO result;
    PERFORM catalog_store.record_act('revoke_token', name, jsonb_build_object('role', doomed.role), result);
    RETURN result;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_revoke_token IS 'revokes a token, and those that were made with it';
