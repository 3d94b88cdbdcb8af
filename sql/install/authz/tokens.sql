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

CREATE FUNCTION catalog_store.may_make_token(principal integer, maker integer) RETURNS boolean
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_may_make_token';
COMMENT ON FUNCTION catalog_store.may_make_token IS 'whether a token with this role and this maker would be valid';

CREATE FUNCTION catalog_store.insert_token(name text, hash bytea, principal integer, maker integer, expires_at timestamptz)
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_insert_token';
COMMENT ON FUNCTION catalog_store.insert_token IS
    'inserts a token, or raises an error at once if its name is taken, even by a transaction that is still open';

CREATE FUNCTION catalog_store.token_revoked_at(id bigint) RETURNS timestamptz
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_token_revoked_at';
COMMENT ON FUNCTION catalog_store.token_revoked_at IS 'when a token, or else one that it was made from, was revoked, or NULL';

CREATE FUNCTION catalog.token_state(id bigint, OUT status text, OUT revoked_at timestamptz)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 100 AS 'MODULE_PATHNAME', 'catalog_token_state';
COMMENT ON FUNCTION catalog.token_state IS
    'for the views: whether a token is active, expired, revoked or lapsed; NULL if it is not visible to the caller';

CREATE VIEW catalog_store.named_token AS
SELECT t.id, t.name, r.name AS role, t.created_at, m.name AS created_by, t.expires_at,
       catalog_store.token_revoked_at(t.id) AS revoked_at
FROM catalog_store.token t
LEFT JOIN catalog_store.principal r ON r.id = t.principal_id
LEFT JOIN catalog_store.principal m ON m.id = t.maker_id;
COMMENT ON VIEW catalog_store.named_token IS 'tokens, with the names of their roles and makers';

-- token_state() decides what is visible.  The last two conditions are for speed: the first is cheap to test for each
-- row, and the second lets indexes find the caller's own tokens.
CREATE VIEW catalog.tokens WITH (security_barrier) AS
SELECT t.name, r.name AS role, s.status, m.name AS created_by, t.created_at, t.expires_at, s.revoked_at
FROM catalog_store.token t
CROSS JOIN catalog.token_state(t.id) s
LEFT JOIN catalog_store.principal r ON r.id = t.principal_id
LEFT JOIN catalog_store.principal m ON m.id = t.maker_id
WHERE s.status IS NOT NULL AND catalog.takes_order()
  AND ((SELECT catalog.caller_is_admin()) OR ARRAY[t.principal_id, t.maker_id] && (SELECT catalog.caller_as_author()))
  AND (t.id >= CASE WHEN catalog.caller_is_admin() THEN 0 END
       OR t.principal_id = ANY (catalog.caller_as_author()) OR t.maker_id = ANY (catalog.caller_as_author()));
COMMENT ON VIEW catalog.tokens IS 'tokens that the caller made, or that act as the caller; for administrators, all';

CREATE FUNCTION @extschema@.catalog_create_token(role text, name text, expires interval DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    secret CONSTANT text := catalog_store.new_secret();
    principal integer;
    maker integer;
    expiry timestamptz;
BEGIN
    PERFORM catalog_store.limited(role, 'role'), catalog_store.limited(name, 'name');
    IF role IS NULL OR name IS NULL OR octet_length(name) NOT BETWEEN 1 AND 128 OR name ~ '[[:cntrl:]]' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a token takes a role, and a name of 1 to 128 bytes on one line';
    ELSIF expires <= interval '0' THEN
        RAISE invalid_parameter_value USING MESSAGE = '"expires" must be a positive interval, or NULL for never';
    END IF;

    principal := catalog_store.principal_of(role);
    maker := catalog_store.principal_of(catalog.caller_name());
    IF NOT catalog_store.may_make_token(principal, maker) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied to make a token for role "%s"', role),
            DETAIL = 'A token is made only for a role that its maker is a member of, and never for a superuser. '
                     'Neither role''s VALID UNTIL may have passed.';
    END IF;

    -- Free the name if its token counts as revoked, but its own row does not say so yet.
    UPDATE catalog_store.token t SET revoked_at = catalog_store.token_revoked_at(t.id)
    WHERE t.id = (SELECT o.id FROM catalog_store.token o
                  WHERE o.name = catalog_create_token.name AND o.revoked_at IS NULL
                    AND catalog_store.token_revoked_at(o.id) IS NOT NULL
                  FOR UPDATE SKIP LOCKED);

    -- A token that is made with another token expires no later than that one.
    expiry := least(clock_timestamp() + expires,
                    (SELECT expires_at FROM catalog_store.token WHERE id = catalog_store.acting_token()));
    PERFORM catalog_store.insert_token(name, sha256(convert_to(secret, 'UTF8')), principal, maker, expiry);
    PERFORM catalog_store.audit_record('create_token', name, NULL,
                                       jsonb_build_object('role', role, 'expires_at', catalog_store.utc(expiry)));
    RETURN secret;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_create_token IS
    'makes a bearer token that acts as a role, and returns its text, which cannot be read again';

CREATE FUNCTION @extschema@.catalog_revoke_token(name text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    target record;
    ids bigint[];
    result jsonb;
BEGIN
    PERFORM catalog_store.limited(name, 'name');
    SELECT t.id, (SELECT r.name FROM catalog_store.principal r WHERE r.id = t.principal_id) AS role INTO target
    FROM catalog_store.token t CROSS JOIN catalog.token_state(t.id) s
    WHERE t.name = catalog_revoke_token.name AND t.revoked_at IS NULL AND s.status <> 'revoked';
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('token "%s" does not exist', name);
    END IF;

    WITH RECURSIVE descendant (id, name) AS (
        SELECT target.id, NULL::text
        UNION
        SELECT child.id, child.name
        FROM descendant d, LATERAL (SELECT t.id, t.name FROM catalog_store.token t WHERE t.parent_id = d.id OFFSET 0) child
        WHERE catalog_store.token_revoked_at(child.id) IS NULL
    )
    SELECT array_agg(d.id), jsonb_build_object(
               'name', catalog_revoke_token.name, 'revoked', true,
               'also_revoked', coalesce(array_agg(d.name ORDER BY d.name) FILTER (WHERE d.id <> target.id), '{}'))
    INTO ids, result FROM descendant d;

    -- Another transaction may have locked a token by revoking it, and may stay open for good or roll back.
    WITH revoked AS (
        UPDATE catalog_store.token t SET revoked_at = coalesce(t.revoked_at, clock_timestamp())
        WHERE t.id = ANY (ARRAY(SELECT id FROM catalog_store.token WHERE id = ANY (ids) FOR UPDATE SKIP LOCKED))
        RETURNING t.id
    )
    INSERT INTO catalog_store.token_revocation (token_id) SELECT unnest(ids) EXCEPT TABLE revoked;
    PERFORM catalog_store.audit_record('revoke_token', name, jsonb_build_object('role', target.role), result);
    RETURN result;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_revoke_token IS 'revokes a token, and those that were made with it';
