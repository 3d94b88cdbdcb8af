-- The access checks that views and PL/pgSQL functions call.  authz/caller.c makes every decision.
--
-- The "caller" is the role that runs the query, or that an HTTP request's token acts as.  A persona gives roles a set
-- of connections, and capabilities such as "curate" on them.  On a governed connection, a role also needs a grant for
-- each dataset, or for a database or schema above it.
--
-- A function in a view runs with the privileges of the view's reader, so those that views call are in the schema
-- catalog and not in catalog_store.  Anyone may call them, and they tell callers only about their own rights.
--
-- Four of them answer what is visible:
--   caller_reaches()     the connections that the caller's personas allow.  Their contents may still need grants.
--   caller_discovers()   those of them whose whole contents are visible without a grant.
--   caller_sees(ref)     whether one entity is visible, decided from its reference alone.
--   caller_knows(ref)    the same, but a file or script also has to be one that the caller can fetch.
-- A large view calls the first two once, and caller_sees only for rows of the connections that need grants.

CREATE FUNCTION catalog.caller_is_admin() RETURNS boolean
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_is_admin';
COMMENT ON FUNCTION catalog.caller_is_admin IS 'for the views: whether the caller is an administrator of the catalog';

CREATE FUNCTION catalog.caller_reaches() RETURNS integer[]
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_reaches';
COMMENT ON FUNCTION catalog.caller_reaches IS
    'for the views: the ids of the connections that the caller''s personas allow, whether or not their contents need grants';

CREATE FUNCTION catalog.caller_discovers() RETURNS integer[]
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_discovers';
COMMENT ON FUNCTION catalog.caller_discovers IS
    'for the views: the ids of those connections in caller_reaches() whose whole contents are visible without a grant';

CREATE FUNCTION catalog.caller_sees(ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_sees';
COMMENT ON FUNCTION catalog.caller_sees IS
    'for the views: whether an entity is visible, by its reference alone; for one without a connection, whether the caller has a persona';

CREATE FUNCTION catalog.caller_knows(ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_caller_knows';
COMMENT ON FUNCTION catalog.caller_knows IS
    'for the views: like caller_sees, but a file or script counts only if the caller can fetch it, or is an administrator';

CREATE FUNCTION catalog.caller_may(capability text, ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_may';
COMMENT ON FUNCTION catalog.caller_may IS 'for the views: whether the caller may use a capability on an entity';

CREATE FUNCTION catalog.caller_holds(level text, ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_holds';
COMMENT ON FUNCTION catalog.caller_holds IS
    'for the views: whether the caller has at least this access level, which may be "own", on an entity';

CREATE FUNCTION catalog.caller_manages() RETURNS boolean
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_manages';
COMMENT ON FUNCTION catalog.caller_manages IS 'for the views: whether the caller has the level "manage" on anything';

CREATE FUNCTION catalog.caller_name() RETURNS text
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_name';
COMMENT ON FUNCTION catalog.caller_name IS 'for the views: the name of the caller''s role';

CREATE FUNCTION catalog.caller_as_author() RETURNS integer[]
LANGUAGE c STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'catalog_caller_as_author';
COMMENT ON FUNCTION catalog.caller_as_author IS
    'for the views: the ids of the principals of the caller''s own role, without those of the roles that it is a member of';

CREATE FUNCTION @extschema@.catalog_whoami() RETURNS jsonb
LANGUAGE c STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_whoami IS 'the caller''s role, personas, and capabilities on each connection';

CREATE FUNCTION catalog_store.require_admin(action text) RETURNS void
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_require_admin';
COMMENT ON FUNCTION catalog_store.require_admin IS
    'raises "permission denied to <action>" unless the caller is an administrator';

CREATE FUNCTION catalog_store.lock_administration() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_lock_administration';
COMMENT ON FUNCTION catalog_store.lock_administration IS
    'waits for other calls of this and for changes of the settings, and makes other sessions read rights again after the commit';

CREATE FUNCTION catalog_store.audit_record(action text, object text, before jsonb, after jsonb) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_audit_record';
COMMENT ON FUNCTION catalog_store.audit_record IS
    'writes a row of the audit trail, makes this session read personas and connections again, and wakes the background launcher at commit';

CREATE FUNCTION catalog_store.capabilities() RETURNS text[]
LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_capabilities';
COMMENT ON FUNCTION catalog_store.capabilities IS 'the names of all the capabilities that a persona can have';

CREATE FUNCTION catalog_store.entity_capabilities() RETURNS text[]
LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_entity_capabilities';
COMMENT ON FUNCTION catalog_store.entity_capabilities IS 'the names of the capabilities that act on one entity at a time';

-- Without a reference, this checks the made-up tag "any".  A tag belongs to no connection, so the answer is true if any
-- of the caller's personas has the capability.
CREATE FUNCTION @extschema@.catalog_may(capability text, ref @extschema@.mcp_ref DEFAULT NULL) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN catalog.caller_may(
    catalog_store.choose(coalesce(capability, ''), catalog_store.entity_capabilities(), 'capability'),
    catalog_store.stored_form(coalesce(ref, 'mcp:tag:any')));
COMMENT ON FUNCTION @extschema@.catalog_may IS
    'whether the caller may curate, ingest or profile an entity; without one, whether any persona has that capability';
