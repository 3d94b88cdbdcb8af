-- Setting and dropping personas, and creating the principals that they refer to.
--
-- A persona gives some roles a set of connections, and capabilities such as "curate" on them.  A principal is our
-- stored record of a role: its name and its OID.

CREATE FUNCTION catalog_store.principal_of(role_name text) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    -- The first comparison uses the index.  The second rejects a long name that the cast truncated.
    found_oid oid := (SELECT oid FROM pg_roles WHERE rolname = role_name::name AND rolname::text = role_name);
    found_id integer;
BEGIN
    IF found_oid IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('role "%s" does not exist', role_name);
    END IF;

    SELECT min(id) INTO found_id FROM catalog_store.principal WHERE name = role_name AND role_oid = found_oid;
    IF found_id IS NULL THEN
        INSERT INTO catalog_store.principal (name, role_oid) VALUES (role_name, found_oid)
        RETURNING id INTO found_id;
    END IF;
    -- Record that the OID is one of this cluster, so that catalog_resume() does not look the role up again by name.
    INSERT INTO catalog_store.bound_principal SELECT found_id
    WHERE NOT EXISTS (SELECT FROM catalog_store.bound_principal WHERE principal_id = found_id);
    RETURN found_id;
END
$$;
COMMENT ON FUNCTION catalog_store.principal_of IS 'the id of a role''s principal, which is created if the role has none';

CREATE VIEW catalog_store.named_persona AS
SELECT p.name,
       ARRAY(SELECT r.name FROM catalog_store.live_principal r
             WHERE r.id = ANY (p.principal_ids) ORDER BY r.name) AS roles,
       p.allow, p.deny, p.capabilities,
       ARRAY(SELECT r.name FROM catalog_store.principal r
             WHERE r.id = ANY (p.principal_ids) AND r.id NOT IN (SELECT id FROM catalog_store.live_principal)
             ORDER BY r.name) AS lapsed_roles
FROM catalog_store.persona p;
COMMENT ON VIEW catalog_store.named_persona IS
    'personas, with the names of their roles; those that were dropped or renamed are in lapsed_roles';

CREATE FUNCTION catalog_store.persona_document(persona text) RETURNS jsonb
LANGUAGE sql STABLE RETURN (SELECT row_to_json(p)::jsonb FROM catalog_store.named_persona p WHERE p.name = persona);
COMMENT ON FUNCTION catalog_store.persona_document IS
    'a persona as JSON, for results and the audit, or NULL if there is none';

CREATE FUNCTION catalog_store.begin_persona_change() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_begin_persona_change';
COMMENT ON FUNCTION catalog_store.begin_persona_change IS
    'makes other sessions read rights again after the commit, and makes managers wait for it before they add any';

CREATE FUNCTION @extschema@.catalog_set_persona(
    name text, roles text[], allow text[], deny text[] DEFAULT '{}', capabilities text[] DEFAULT '{}')
RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    before jsonb;
    after jsonb;
BEGIN
    PERFORM catalog_store.limited(name, 'name');
    PERFORM catalog_store.require_admin('set a persona');
    IF name IS NULL OR octet_length(name) NOT BETWEEN 1 AND 128 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a persona''s name must have 1 to 128 bytes';
    END IF;

    PERFORM catalog_store.begin_persona_change();
    PERFORM FROM catalog_store.persona p WHERE p.name = catalog_set_persona.name FOR UPDATE;
    before := catalog_store.persona_document(name);
    INSERT INTO catalog_store.persona
    VALUES (name,
            ARRAY(SELECT catalog_store.principal_of(r) FROM unnest(catalog_store.name_list(roles, 'roles')) AS r),
            catalog_store.name_list(allow, 'allow'),
            catalog_store.name_list(deny, 'deny'),
            ARRAY(SELECT catalog_store.choose(c, catalog_store.capabilities(), 'capability')
                  FROM unnest(catalog_store.name_list(capabilities, 'capabilities')) AS c))
    ON CONFLICT ON CONSTRAINT persona_pkey DO UPDATE
    SET principal_ids = excluded.principal_ids, allow = excluded.allow, deny = excluded.deny,
        capabilities = excluded.capabilities;

    after := catalog_store.persona_document(name);
    PERFORM catalog_store.audit_record('set_persona', name, before, after);
    RETURN after;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_set_persona IS 'creates or replaces a persona';

CREATE FUNCTION @extschema@.catalog_drop_persona(name text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    before jsonb;
BEGIN
    PERFORM catalog_store.limited(name, 'name');
    PERFORM catalog_store.require_admin('drop a persona');
    PERFORM catalog_store.begin_persona_change();
    PERFORM FROM catalog_store.persona p WHERE p.name = catalog_drop_persona.name FOR UPDATE;
    before := catalog_store.persona_document(name);
    IF before IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('persona "%s" does not exist', name);
    END IF;

    DELETE FROM catalog_store.persona p WHERE p.name = catalog_drop_persona.name;
    PERFORM catalog_store.audit_record('drop_persona', name, before, NULL);
    RETURN jsonb_build_object('name', name, 'dropped', true);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_drop_persona IS 'drops a persona';
