-- Who is calling.  authz/caller.c decides; views and PL/pgSQL ask it through these.
--
-- A view's functions run with its reader's privileges, so the ones that views use cannot live in
-- catalog_store.  They tell callers only about themselves.

CREATE FUNCTION catalog.caller_is_admin() RETURNS boolean
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_is_admin';
COMMENT ON FUNCTION catalog.caller_is_admin IS 'for the views: whether the caller administers the catalog';

CREATE FUNCTION catalog.caller_reaches() RETURNS integer[]
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_reaches';
COMMENT ON FUNCTION catalog.caller_reaches IS 'for the views: the connections that the caller may know of';

CREATE FUNCTION catalog.caller_discovers() RETURNS integer[]
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_discovers';
COMMENT ON FUNCTION catalog.caller_discovers IS 'for the views: the connections of which the caller sees all, with no grant';

CREATE FUNCTION catalog.caller_sees(ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_sees';
COMMENT ON FUNCTION catalog.caller_sees IS 'for the views: whether the caller may see what has this name';

-- The name of a file or a script does not tell who may see it: the datasets next to it do.
CREATE FUNCTION catalog.caller_knows(ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF @extschema@.mcp_ref_entity(ref) IN ('resource', 'asset', 'script') AND NOT catalog.caller_is_admin() THEN
        RETURN @extschema@.catalog_fetch(ref) IS NOT NULL;
    END IF;
    RETURN catalog.caller_sees(ref);
END
$$;
COMMENT ON FUNCTION catalog.caller_knows IS 'for the views: as caller_sees, but also right for files and scripts';

CREATE FUNCTION catalog.caller_may(capability text, ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_may';
COMMENT ON FUNCTION catalog.caller_may IS 'for the views: whether the caller has a capability on what has this name';

CREATE FUNCTION catalog.caller_holds(level text, ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_holds';
COMMENT ON FUNCTION catalog.caller_holds IS 'for the views: whether the caller has a level, or "own", on what has this name';

CREATE FUNCTION catalog.caller_name() RETURNS text
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_caller_name';
COMMENT ON FUNCTION catalog.caller_name IS 'for the views: the caller''s role';

CREATE FUNCTION catalog.caller_as_author() RETURNS integer[]
LANGUAGE c STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'catalog_caller_as_author';
COMMENT ON FUNCTION catalog.caller_as_author IS 'for the views: the principals that are the caller itself';

CREATE FUNCTION @extschema@.catalog_whoami() RETURNS jsonb
LANGUAGE c STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_whoami IS 'the caller''s role, personas, and capabilities on each connection';

CREATE FUNCTION catalog_store.require_admin(action text) RETURNS void
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_require_admin';
COMMENT ON FUNCTION catalog_store.require_admin IS 'refuses a caller who is no administrator';

CREATE FUNCTION catalog_store.lock_administration() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_begin_rights_change';
COMMENT ON FUNCTION catalog_store.lock_administration IS
    'before a change of rights: such changes take turns, and outdate each backend''s copy';

CREATE FUNCTION catalog_store.record_act(action text, object text, before jsonb, after jsonb) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_record_act';
COMMENT ON FUNCTION catalog_store.record_act IS 'writes an audit row, and wakes the worker at commit';

-- A reference without a connection, such as a tag's, asks about any connection.
CREATE FUNCTION @extschema@.catalog_may(capability text, ref @extschema@.mcp_ref DEFAULT NULL) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN catalog.caller_may(
    catalog_store.choose(coalesce(capability, ''), ARRAY['curate', 'ingest', 'profile'], 'capability'),
    catalog_store.stored_form(coalesce(ref, 'mcp:tag:any')));
COMMENT ON FUNCTION @extschema@.catalog_may IS 'whether the caller may curate, ingest or profile what has this name, or anything';
