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
-- of the referring aspect, or 'asset'.
CREATE FUNCTION catalog_store.members_of(wanted text)
RETURNS TABLE (ref @extschema@.mcp_ref, via text, removed boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    linking CONSTANT bigint[] := ARRAY(SELECT catalog_store.links_to(wanted));
BEGIN
    RETURN QUERY
    WITH member AS MATERIALIZED (
        SELECT a.ref, a.name COLLATE "default" AS via, a.subject, a.column_name
        FROM catalog_store.named_aspect a WHERE a.id = ANY (linking) AND catalog.caller_sees(a.subject)
        UNION ALL
        SELECT asset.ref, 'asset', catalog_store.subject_of(asset.ref), coalesce(@extschema@.mcp_ref_column(asset.ref), '')
        FROM catalog_store.named_aspect a, jsonb_array_elements(catalog.shown_value(a.name, a.value)) AS item,
             LATERAL (SELECT (item ->> 'ref')::@extschema@.mcp_ref AS ref) asset
        WHERE catalog_store.same_ref(a.subject, wanted::@extschema@.mcp_ref) AND a.column_name = '' AND a.name = 'assets'
    ), present AS MATERIALIZED (
        -- Leave out dropped columns.  Grouping unpacks each dataset's column names only once.  The name '' is added to
        -- them because it stands for the dataset or definition itself.
        SELECT g.subject, name, d.removed_at IS NOT NULL AS removed
        FROM (SELECT m.subject, array_agg(m.column_name) AS names FROM member m GROUP BY m.subject) g
        LEFT JOIN catalog_store.dataset d ON catalog_store.same_ref(d.ref, g.subject),
        LATERAL (SELECT unnest(g.names) INTERSECT SELECT unnest(d.column_names || ''::text)) AS kept (name)
    )
    SELECT m.ref, m.via, p.removed
    FROM member m JOIN present p ON catalog_store.same_ref(p.subject, m.subject) AND p.name = m.column_name
    ORDER BY m.via = 'page', m.ref, m.via;
END
$$;
COMMENT ON FUNCTION catalog_store.members_of IS
    'all the rows of catalog_members, before paging; dropped columns are left out';

CREATE FUNCTION @extschema@.catalog_members(ref @extschema@.mcp_ref, max_results integer DEFAULT 100, skip integer DEFAULT 0)
RETURNS TABLE (ref @extschema@.mcp_ref, entity text, via text, removed boolean)
LANGUAGE sql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT m.ref, @extschema@.mcp_ref_entity(m.ref), m.via, m.removed
    FROM catalog_store.members_of(catalog_store.curated_ref($1, false)::text) m
    LIMIT catalog_store.page_size(max_results, 'max_results') OFFSET catalog_store.page_size(skip, 'skip');
END;
COMMENT ON FUNCTION @extschema@.catalog_members IS
    'lists, a page at a time, the entities that use a definition or refer to a dataset';
