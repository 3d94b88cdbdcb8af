-- Filling and checking the copies and counts that let a page of curation be read without reading the rest.
--
-- The write path, src/curation/write.c, keeps all of these up to date:
--   aspect.entity_ref     the reference of the dataset, column, definition or page that an aspect is on
--   link.member           the same for a link's aspect
--   member_count          how many of those members each tag, term, node and domain has
--   definition.parent, .domain, .status and .written_at
--
-- Rows that release 0.1.0 wrote have none of them.  Reads of such rows are right, but slow until fill_copies() has run.

CREATE FUNCTION catalog_store.member_prefix(member @extschema@.mcp_ref) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_member_prefix';
COMMENT ON FUNCTION catalog_store.member_prefix IS
    'the start of a reference, up to its path, by which members are counted; empty if it has no connection';

CREATE FUNCTION catalog_store.is_counted_link(aspect text) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_is_counted_link';
COMMENT ON FUNCTION catalog_store.is_counted_link IS 'whether member_count counts the links of the aspects with this name';

CREATE FUNCTION catalog_store.fill_copies() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    UPDATE catalog_store.aspect a SET entity_ref = n.ref
    FROM catalog_store.named_aspect n WHERE n.id = a.id AND a.entity_ref IS NULL;

    UPDATE catalog_store.definition d
    SET (parent, domain, status, written_at) = (
        SELECT c.parent, c.domain, c.status, c.written_at FROM catalog_store.definition_from_aspects c WHERE c.id = d.id)
    WHERE d.written_at IS NULL;

    WITH filled AS (
        UPDATE catalog_store.link l SET member = a.ref
        FROM catalog_store.named_aspect a
        WHERE a.id = l.aspect_id AND l.member = '' AND NOT a.dormant
        RETURNING l.target, a.ref, a.name)
    INSERT INTO catalog_store.member_count (target, prefix, connection, members)
    SELECT f.target, catalog_store.member_prefix(f.ref), @extschema@.mcp_ref_connection(f.ref), count(*)
    FROM filled f WHERE catalog_store.is_counted_link(f.name) GROUP BY 1, 2, 3;
END
$$;
COMMENT ON FUNCTION catalog_store.fill_copies IS 'gives their copies and counts to the rows of curation that lack them';

CREATE VIEW catalog_store.copy_problem (problem, object) AS
SELECT 'aspect with a wrong reference', format('%s of %s', name, ref)
FROM catalog_store.named_aspect WHERE NOT catalog_store.same_ref(entity_ref, ref)
UNION ALL
SELECT 'definition differs from its aspects', d.ref::text
FROM catalog_store.definition d JOIN catalog_store.definition_from_aspects c USING (id)
WHERE d.written_at IS NOT NULL
  AND (d.parent::text, d.domain::text, d.status, d.written_at) IS DISTINCT FROM (c.parent::text, c.domain::text, c.status, c.written_at)
UNION ALL
-- A member may be a dropped column only if the schema history says that its dataset has lost one.
SELECT 'link with a wrong member', format('%s in aspect %s', l.target, l.aspect_id)
FROM catalog_store.link l JOIN catalog_store.named_aspect a ON a.id = l.aspect_id
WHERE l.member <> '' AND (l.member <> a.ref::text OR a.dormant AND NOT EXISTS (
    SELECT FROM catalog_store.dataset d JOIN catalog_store.dataset_version v ON v.dataset_id = d.id
    WHERE catalog_store.same_ref(d.ref, a.subject) AND v.changes @> '[["COLUMN_REMOVED"]]'))
UNION ALL
SELECT 'wrong count of members', format('%s in "%s"', target, prefix)
FROM (SELECT target, prefix, connection, members FROM catalog_store.member_count
      UNION ALL
      SELECT l.target, catalog_store.member_prefix(l.member), @extschema@.mcp_ref_connection(l.member), -1
      FROM catalog_store.link l JOIN catalog_store.aspect a ON a.id = l.aspect_id
      WHERE l.member <> '' AND catalog_store.is_counted_link(a.name)) AS difference
GROUP BY target, prefix, connection HAVING sum(members) <> 0;
COMMENT ON VIEW catalog_store.copy_problem IS 'the copies and counts of curation that are wrong, for catalog_verify()';
