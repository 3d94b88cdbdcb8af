-- The public views of curation, which is what people and imports add to the scanned facts.  tables.sql explains
-- aspects, subjects and changesets.
--
-- A page of a view must be read in order from an index, without passing many rows that the page leaves out.  Two
-- devices see to that:
--   Parts.       A table is read several times in a UNION ALL, and a CASE on the column "part" gives each reading its own
--                condition.  PostgreSQL picks an index for each, skips those that cannot match, and merges their rows
--                in order.  It does so only if no branch of the UNION has a WHERE or a join of its own.  An index on
--                (a, b) gives the order of b only if "a = value" stands outside the CASE.
--   greatest(x). This equals x, but only an index on greatest(x) can sort by it.  It keeps the planner from walking the
--                table's own index on x, in search of rows that may all be at its far end.

CREATE FUNCTION catalog.shown_value(aspect text, value jsonb) RETURNS jsonb
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'catalog_shown_value';
COMMENT ON FUNCTION catalog.shown_value IS 'for the views: a stored value as the caller may see it';

-- An aspect is "dormant" if its column was dropped.  It applies again if the column returns.
CREATE VIEW catalog_store.named_aspect AS
SELECT a.*, s.ref AS subject,
       CASE a.column_name WHEN '' THEN s.ref
            ELSE @extschema@.mcp_column(s.ref, a.column_name COLLATE "default") END AS ref,
       a.column_name <> '' AND NOT EXISTS (
           SELECT FROM catalog_store.dataset d
           WHERE d.ref OPERATOR(@extschema@.=) s.ref AND a.column_name = ANY (d.column_names)) AS dormant
FROM catalog_store.aspect a JOIN catalog_store.subject s ON s.id = a.subject_id;
COMMENT ON VIEW catalog_store.named_aspect IS
    'aspects, each with the references of its subject and of the entity that it is on';

-- An aspect that 0.1.0 wrote has no entity_ref until fill_copies() has run.
CREATE VIEW catalog.aspects WITH (security_barrier) AS
SELECT sorted.ref, sorted.aspect, shown AS value, a.version, a.written_by, a.written_at, a.subject, a.dormant
FROM (SELECT 'copied' AS part, id, name COLLATE "default" AS aspect, entity_ref, entity_ref AS ref FROM catalog_store.aspect
      UNION ALL
      SELECT 'computed', id, name COLLATE "default", entity_ref, (SELECT ref FROM catalog_store.named_aspect WHERE id = old.id)
      FROM catalog_store.aspect old) sorted
JOIN catalog_store.named_aspect a USING (id),
     catalog.shown_value(a.name, a.value) AS shown
WHERE CASE sorted.part WHEN 'copied' THEN catalog.caller_sees(sorted.entity_ref)
      ELSE sorted.entity_ref IS NULL AND catalog.caller_sees(sorted.ref) END
  AND shown IS NOT NULL AND catalog.takes_order();
COMMENT ON VIEW catalog.aspects IS 'the present value of each aspect that the caller may see';

-- A changeset's note may mention any of its changes, so it is shown only to a caller who may see them all.  A changeset
-- that changed no aspect, such as a move of nothing but grants, is shown to its author and to administrators.
CREATE VIEW catalog.changesets WITH (security_barrier) AS
SELECT s.id, s.action, s.written_by, s.written_at, s.token_name,
       CASE WHEN visible.all_visible THEN s.note END AS note, visible.changes AS change_count,
       s.reverts AS rolls_back,
       (SELECT max(id) FROM catalog_store.changeset WHERE reverts = s.id) AS last_rollback,
       ARRAY(SELECT jsonb_array_elements_text(s.effects -> 'applied')::bigint WHERE visible.all_visible) AS insight_ids
FROM catalog_store.changeset s,
     LATERAL (SELECT count(*) FILTER (WHERE catalog.caller_sees(a.subject)) AS changes,
                     coalesce(bool_and(catalog.caller_sees(a.subject)), catalog.caller_is_admin()) AS all_visible
              FROM catalog_store.change c JOIN catalog_store.named_aspect a ON a.id = c.aspect_id
              WHERE c.changeset_id = s.id) visible
WHERE (visible.changes > 0 OR (s.change_count = 0 AND (visible.all_visible OR s.written_by = catalog.caller_name())))
  AND catalog.takes_order();
COMMENT ON VIEW catalog.changesets IS 'changesets of which the caller may see a change';

CREATE VIEW catalog_store.definition_from_aspects AS
SELECT id, created_at, deleted, ref, entity, slug, name, created_by,
       (SELECT value ->> 'ref' FROM catalog_store.named_aspect
        WHERE subject OPERATOR(@extschema@.=) d.ref AND column_name = '' AND name = 'parent')::@extschema@.mcp_ref AS parent,
       (SELECT value ->> 'ref' FROM catalog_store.named_aspect
        WHERE subject OPERATOR(@extschema@.=) d.ref AND column_name = '' AND name = 'domain')::@extschema@.mcp_ref AS domain,
       (SELECT value #>> '{}' FROM catalog_store.named_aspect
        WHERE subject OPERATOR(@extschema@.=) d.ref AND column_name = '' AND name = 'status') AS status,
       coalesce((SELECT written_at FROM catalog_store.named_aspect
                 WHERE subject OPERATOR(@extschema@.=) d.ref AND column_name = '' AND name = 'page'), created_at) AS written_at,
       d.written_at IS NOT NULL AS has_copies
FROM catalog_store.definition d;
COMMENT ON VIEW catalog_store.definition_from_aspects IS 'definitions and pages, with what their aspects say in place of the copies';

-- A definition that 0.1.0 wrote has no copies until fill_copies() has run.
CREATE VIEW catalog_store.listed_definition AS
SELECT ref, entity COLLATE "default" AS entity, name, slug COLLATE "default" AS slug, parent, domain, status, created_by, created_at,
       written_at
FROM (SELECT 'copied' AS part, id, created_at, deleted, ref, entity, slug, name, created_by, parent, domain, status, written_at,
             written_at IS NOT NULL AS has_copies
      FROM catalog_store.definition
      UNION ALL
      SELECT 'computed', id, created_at, deleted, greatest(ref), greatest(entity), greatest(slug), greatest(name), created_by,
             parent, domain, status, written_at, has_copies
      FROM catalog_store.definition_from_aspects) d
WHERE NOT deleted AND CASE part WHEN 'copied' THEN has_copies ELSE NOT has_copies END
  AND (SELECT catalog.caller_sees('mcp:tag:any'));
COMMENT ON VIEW catalog_store.listed_definition IS 'the definitions and pages that are not deleted, if the caller has a persona';

CREATE VIEW catalog.definitions WITH (security_barrier) AS
SELECT d.ref, d.entity, d.name, d.slug,
       (SELECT value #>> '{}' FROM catalog_store.named_aspect
        WHERE subject OPERATOR(@extschema@.=) d.ref AND column_name = '' AND name = 'description') AS description,
       ARRAY(SELECT jsonb_array_elements(value) ->> 'id' FROM catalog_store.named_aspect
             WHERE subject OPERATOR(@extschema@.=) d.ref AND column_name = '' AND name = 'owners') AS owners,
       d.parent, d.domain, d.status, d.created_by, d.created_at
FROM catalog_store.listed_definition d
WHERE d.entity <> 'knowledge_page' AND catalog.takes_order();
COMMENT ON VIEW catalog.definitions IS 'glossary terms and nodes, domains, data products and tags';

-- OFFSET 0 makes the planner look up the aspect of each page in turn, and so keep the order of the pages.
CREATE VIEW catalog.pages WITH (security_barrier) AS
SELECT d.ref, d.slug, d.name AS title, a.value ->> 'summary' AS summary,
       a.version, a.written_by, d.written_at, d.created_by, d.created_at
FROM catalog_store.listed_definition d,
     LATERAL (SELECT value, version, written_by FROM catalog_store.named_aspect
              WHERE subject OPERATOR(@extschema@.=) d.ref AND column_name = '' AND name = 'page' OFFSET 0) a
WHERE d.entity = 'knowledge_page' AND catalog.takes_order();
COMMENT ON VIEW catalog.pages IS 'knowledge pages';

CREATE VIEW catalog_store.named_capture AS
SELECT greatest(id) AS id, ('mcp:' || entity || ':' || id::text)::@extschema@.mcp_ref AS ref, entity, status, text, category, refs,
       suggested_changes, principal_id, author, created_at, reviewed_by, reviewed_at, review_note, changeset_id
FROM catalog_store.capture;
COMMENT ON VIEW catalog_store.named_capture IS 'insights and memories with their references, as they are indexed';

-- The parts are the insights of each status, and the caller's own insights and memories.  So a row can be in two, and
-- the views below choose among them.  "about" describes the entities and DataHub URNs that a row refers to.
CREATE VIEW catalog_store.capture_access AS
SELECT c.*, c.principal_id = ANY ((SELECT catalog.caller_as_author())::integer[]) AS is_own,
       about.visible_refs, about.urns, about.all_visible,
       to_jsonb(ARRAY(SELECT change FROM jsonb_array_elements(c.suggested_changes) AS change
                      WHERE CASE WHEN change ->> 'ref' LIKE 'mcp:%'
                                 THEN catalog.caller_knows((change ->> 'ref')::@extschema@.mcp_ref) ELSE true END))
           AS visible_changes,
       catalog.caller_is_admin() OR (catalog.caller_may('curate', c.ref) AND about.all_visible AND about.may_curate_all) AS may_review
FROM (SELECT 'own' AS part, author AS reader, * FROM catalog_store.named_capture
      UNION ALL SELECT 'pending', catalog.caller_name(), * FROM catalog_store.named_capture
      UNION ALL SELECT 'approved', catalog.caller_name(), * FROM catalog_store.named_capture
      UNION ALL SELECT 'rejected', catalog.caller_name(), * FROM catalog_store.named_capture
      UNION ALL SELECT 'applied', catalog.caller_name(), * FROM catalog_store.named_capture) c,
     LATERAL (SELECT coalesce(array_agg(r.ref) FILTER (WHERE catalog.caller_knows(r.ref)), '{}') AS visible_refs,
                     coalesce(array_agg(link) FILTER (WHERE r.ref IS NULL), '{}') COLLATE "default" AS urns,
                     coalesce(bool_and(catalog.caller_knows(r.ref)), true) AS all_visible,
                     coalesce(bool_and(catalog.caller_may('curate', r.ref)), true) AS may_curate_all
              FROM (SELECT link FROM unnest(c.refs) WITH ORDINALITY AS u (link, n) GROUP BY link ORDER BY min(n)) distinct_link,
                   LATERAL (SELECT CASE WHEN link LIKE 'mcp:%' THEN link::@extschema@.mcp_ref END AS ref) r) about
WHERE c.reader = (SELECT catalog.caller_name()) AND CASE c.part WHEN 'own' THEN true ELSE c.status = c.part END
  AND (SELECT catalog.caller_sees('mcp:tag:any'));
COMMENT ON VIEW catalog_store.capture_access IS
    'for a caller with a persona: insights and memories, each with what the caller may see of it and whether the caller may review it';

-- An insight's text may mention any entity that it refers to.  So anyone but its author must be able to see them all.
-- That is the first condition.  The second picks the parts: a curator reads all statuses, and anyone else reads the
-- applied insights and their own.  The third follows from the first, and passes over most hidden insights at less cost.
CREATE VIEW catalog.insights WITH (security_barrier) AS
SELECT ref, id, status, text, category, visible_refs AS refs, urns AS unresolved_refs, visible_changes AS suggested_changes,
       author, created_at, reviewed_by, reviewed_at, review_note, changeset_id, may_review
FROM catalog_store.capture_access
WHERE entity = 'insight' AND (is_own OR may_review OR (status = 'applied' AND all_visible))
  AND CASE part WHEN 'applied' THEN true
                WHEN 'own' THEN status <> 'applied' AND NOT (SELECT catalog.caller_may('curate', 'mcp:tag:any'))
                ELSE (SELECT catalog.caller_may('curate', 'mcp:tag:any')) END
  AND ((SELECT catalog.caller_is_admin()) OR is_own
       OR CASE WHEN refs[1] LIKE 'mcp:%' THEN catalog.caller_sees(refs[1]::@extschema@.mcp_ref) ELSE true END)
  AND catalog.takes_order();
COMMENT ON VIEW catalog.insights IS 'insights: the caller''s own, those that the caller may review, and applied ones';

CREATE VIEW catalog.memories WITH (security_barrier) AS
SELECT ref, id, text, category, visible_refs AS refs, urns AS unresolved_refs, visible_changes AS suggested_changes, author, created_at
FROM catalog_store.capture_access
WHERE part = 'own' AND entity = 'memory' AND is_own AND catalog.takes_order_or(id);
COMMENT ON VIEW catalog.memories IS 'the caller''s own memories';

-- A condition on the array "refs" of catalog.insights cannot use an index, because the view is a security barrier.
-- "+ 0" keeps the planner from reading the whole table in the order of its ids.
CREATE FUNCTION catalog.insights_about(ref @extschema@.mcp_ref) RETURNS bigint[]
LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT c.id FROM catalog_store.capture c
        WHERE catalog.keys_of_refs(c.refs) @> catalog.keys_of_refs(ARRAY[insights_about.ref::text]) COLLATE "C"
          AND (SELECT insights_about.ref OPERATOR(@extschema@.=) ANY (i.refs) FROM catalog.insights i WHERE i.id = c.id)
        ORDER BY c.id + 0);
END
$$;
COMMENT ON FUNCTION catalog.insights_about IS 'the ids of the rows of catalog.insights that have this among their refs';
