-- What an interface needs to know, so that it holds no rule of its own.

-- A reference without a connection, such as a tag's, asks about any connection.
CREATE FUNCTION @extschema@.catalog_may(capability text, ref @extschema@.mcp_ref DEFAULT NULL) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN catalog.caller_may(
    catalog_store.choose(coalesce(capability, ''), ARRAY['curate', 'ingest', 'profile'], 'capability'),
    catalog_store.stored_form(coalesce(ref, 'mcp:tag:any')));
COMMENT ON FUNCTION @extschema@.catalog_may IS 'whether the caller may curate, ingest or profile what has this name, or anything';

CREATE FUNCTION @extschema@.catalog_enrich_dataset(ref @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE c STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_enrich_dataset IS 'as catalog_enrich, for one dataset: its curation, with the notes that its columns inherit';
