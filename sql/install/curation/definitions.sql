-- The functions that write definitions and knowledge pages, and list what uses a definition.
--
-- A definition is a glossary term or node, a domain, a tag or a data product.  An aspect is one named value of an
-- entity, such as its list of tags, and the table "link" records which aspects refer to which entities.

CREATE FUNCTION @extschema@.catalog_define(entity text, definition jsonb) RETURNS @extschema@.mcp_ref
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_define IS 'creates a term, node, domain, data product or tag; with "ref", changes one';

CREATE FUNCTION @extschema@.catalog_delete_definition(ref @extschema@.mcp_ref, force boolean DEFAULT false) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_delete_definition IS 'deletes a definition or a page, as a changeset';

CREATE FUNCTION @extschema@.catalog_write_page(page jsonb) RETURNS @extschema@.mcp_ref
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_write_page IS 'creates a knowledge page, or changes the one with that slug or ref';

CREATE FUNCTION catalog_store.fetched_ref(ref text) RETURNS text
LANGUAGE sql STABLE RETURN @extschema@.catalog_fetch(ref::@extschema@.mcp_ref) ->> 'ref';
COMMENT ON FUNCTION catalog_store.fetched_ref IS
    'the stored form of a reference, or NULL if the caller cannot fetch it';

-- The columns of mcp:dataset:(k,c,path) have references that begin with "mcp:column:(k,c,path,".  That prefix is built
-- by cutting "mcp:dataset:" and ")" off the dataset's reference.  "-" is the byte after ",", so one index range finds
-- all the columns.
CREATE FUNCTION catalog_store.links_to(ref text) RETURNS SETOF bigint
LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT aspect_id FROM catalog_store.link WHERE target = ref
    UNION
    SELECT aspect_id FROM catalog_store.link
    WHERE ref LIKE 'mcp:dataset:%'
      AND target > 'mcp:column:' || left(substr(ref, 13), -1) || ','
      AND target < 'mcp:column:' || left(substr(ref, 13), -1) || '-';
END;
COMMENT ON FUNCTION catalog_store.links_to IS 'the ids of the aspects that refer to an entity, or to a column of it';

-- The members of an entity are those whose aspects refer to it and, for a data product, its assets.  "via" is the name
-- of the referring aspect, or 'asset'.  "after" is the last reference of the previous page, or ''.
CREATE FUNCTION catalog_store.members_of(wanted @extschema@.mcp_ref, after text, max_results integer, skip integer)
RETURNS TABLE (ref @extschema@.mcp_ref, via text, removed boolean)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED ROWS 100 AS 'MODULE_PATHNAME', 'catalog_store_members_of';
COMMENT ON FUNCTION catalog_store.members_of IS 'a page of an entity''s members, in the order of their references';

CREATE FUNCTION @extschema@.catalog_members(ref @extschema@.mcp_ref, max_results integer DEFAULT 100, skip integer DEFAULT 0)
RETURNS TABLE (ref @extschema@.mcp_ref, entity text, via text, removed boolean)
LANGUAGE sql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT m.ref, @extschema@.mcp_ref_entity(m.ref), m.via, m.removed
    FROM catalog_store.members_of(catalog_store.curated_ref($1, false), '',
                                  catalog_store.page_size(max_results, 'max_results'), catalog_store.page_size(skip, 'skip')) m;
END;
COMMENT ON FUNCTION @extschema@.catalog_members IS
    'lists, a page at a time, the entities that use a definition or refer to a dataset';

-- This is a function of its own because an update could not add an argument to catalog_members under a user's view.
CREATE FUNCTION @extschema@.catalog_members_after(
    ref @extschema@.mcp_ref, after @extschema@.mcp_ref DEFAULT NULL, max_results integer DEFAULT 100)
RETURNS TABLE (ref @extschema@.mcp_ref, entity text, via text, removed boolean)
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT m.ref, @extschema@.mcp_ref_entity(m.ref), m.via, m.removed
    FROM catalog_store.members_of(catalog_store.curated_ref($1, false), coalesce(after::text, ''),
                                  catalog_store.page_size(max_results, 'max_results'), 0) m;
END;
COMMENT ON FUNCTION @extschema@.catalog_members_after IS
    'the rows of catalog_members that follow the member "after"; unlike an offset, it costs the same on every page';
