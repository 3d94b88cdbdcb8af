-- The public views of curation, which is what people and imports add to the scanned facts.  tables.sql explains
-- aspects, subjects and changesets.

CREATE FUNCTION catalog.shown_value(aspect text, value jsonb) RETURNS jsonb
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'catalog_shown_value';
COMMENT ON FUNCTION catalog.shown_value IS 'for the views: a stored value as the caller may see it';

CREATE VIEW catalog_store.named_aspect AS
SELECT a.*, s.ref AS subject,
       CASE a.column_name WHEN '' THEN s.ref
            ELSE @extschema@.mcp_column(s.ref, a.column_name COLLATE "default") END AS ref
FROM catalog_store.aspect a JOIN catalog_store.subject s ON s.id = a.subject_id;
COMMENT ON VIEW catalog_store.named_aspect IS
    'aspects, each with the references of its subject and of the entity that it is on';

-- An aspect is "dormant" if its column was dropped.  It applies again if the column returns.
CREATE VIEW catalog.aspects WITH (security_barrier) AS
SELECT a.ref, a.name COLLATE "default" AS aspect, shown AS value, a.version, a.written_by, a.written_at, a.subject,
       a.column_name <> '' AND NOT EXISTS (
           SELECT FROM catalog_store.dataset d
           WHERE d.ref OPERATOR(@extschema@.=) a.subject AND a.column_name = ANY (d.column_names)) AS dormant
FROM catalog_store.named_aspect a, catalog.shown_value(a.name, a.value) AS shown
WHERE catalog.caller_sees(a.subject) AND shown IS NOT NULL;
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
WHERE visible.changes > 0 OR (s.change_count = 0 AND (visible.all_visible OR s.written_by = catalog.caller_name()));
COMMENT ON VIEW catalog.changesets IS 'changesets of which the caller may see a change';

CREATE VIEW catalog.definitions WITH (security_barrier) AS
SELECT d.ref, d.entity COLLATE "default" AS entity, d.name, d.slug COLLATE "default" AS slug,
       a.all_values ->> 'description' AS description,
       ARRAY(SELECT jsonb_array_elements(a.all_values -> 'owners') ->> 'id') AS owners,
       (a.all_values #>> '{parent,ref}')::@extschema@.mcp_ref AS parent,
       (a.all_values #>> '{domain,ref}')::@extschema@.mcp_ref AS domain,
       a.all_values ->> 'status' AS status, d.created_by, d.created_at
FROM catalog_store.definition d,
     LATERAL (SELECT jsonb_object_agg(name, value) AS all_values FROM catalog_store.named_aspect
              WHERE subject OPERATOR(@extschema@.=) d.ref AND value IS NOT NULL) a
WHERE NOT d.deleted AND d.entity <> 'knowledge_page' AND catalog.caller_sees(d.ref);
COMMENT ON VIEW catalog.definitions IS 'glossary terms and nodes, domains, data products and tags';

CREATE VIEW catalog.pages WITH (security_barrier) AS
SELECT d.ref, d.slug COLLATE "default" AS slug, d.name AS title, a.value ->> 'summary' AS summary,
       a.version, a.written_by, a.written_at, d.created_by, d.created_at
FROM catalog_store.definition d
JOIN catalog_store.named_aspect a ON a.subject OPERATOR(@extschema@.=) d.ref AND a.name = 'page'
WHERE NOT d.deleted AND d.entity = 'knowledge_page' AND catalog.caller_sees(d.ref);
COMMENT ON VIEW catalog.pages IS 'knowledge pages';

-- "self.ref" is the insight's or memory's own reference.  It belongs to no connection, so caller_sees() on it only
-- tests that the caller has a persona.  "about" describes the entities and DataHub URNs that it refers to.
CREATE VIEW catalog_store.capture_access AS
SELECT c.*, self.ref, c.principal_id = ANY ((SELECT catalog.caller_as_author())::integer[]) AS is_own,
       catalog.caller_sees(self.ref) AS has_persona, about.visible_refs, about.urns, about.all_visible,
       to_jsonb(ARRAY(SELECT change FROM jsonb_array_elements(c.suggested_changes) AS change
                      WHERE CASE WHEN change ->> 'ref' LIKE 'mcp:%'
                                 THEN catalog.caller_knows((change ->> 'ref')::@extschema@.mcp_ref) ELSE true END))
           AS visible_changes,
       catalog.caller_is_admin() OR (catalog.caller_may('curate', self.ref) AND about.all_visible AND about.may_curate_all) AS may_review
FROM catalog_store.capture c,
     LATERAL (SELECT ('mcp:' || c.entity || ':' || c.id)::@extschema@.mcp_ref AS ref) self,
     LATERAL (SELECT coalesce(array_agg(r.ref) FILTER (WHERE catalog.caller_knows(r.ref)), '{}') AS visible_refs,
                     coalesce(array_agg(link) FILTER (WHERE r.ref IS NULL), '{}') COLLATE "default" AS urns,
                     coalesce(bool_and(catalog.caller_knows(r.ref)), true) AS all_visible,
                     coalesce(bool_and(catalog.caller_may('curate', r.ref)), true) AS may_curate_all
              FROM (SELECT link FROM unnest(c.refs) WITH ORDINALITY AS u (link, n) GROUP BY link ORDER BY min(n)) distinct_link,
                   LATERAL (SELECT CASE WHEN link LIKE 'mcp:%' THEN link::@extschema@.mcp_ref END AS ref) r) about;
COMMENT ON VIEW catalog_store.capture_access IS
    'insights and memories, each with the parts that the caller may see and whether the caller may review it';

-- An insight's text may mention any entity that it refers to.  So anyone but its author must be able to see them all.
CREATE VIEW catalog.insights WITH (security_barrier) AS
SELECT ref, id, status, text, category, visible_refs AS refs, urns AS unresolved_refs, visible_changes AS suggested_changes,
       author, created_at, reviewed_by, reviewed_at, review_note, changeset_id, may_review
FROM catalog_store.capture_access
WHERE entity = 'insight' AND has_persona AND (is_own OR may_review OR (status = 'applied' AND all_visible));
COMMENT ON VIEW catalog.insights IS 'insights: the caller''s own, those that the caller may review, and applied ones';

CREATE VIEW catalog.memories WITH (security_barrier) AS
SELECT ref, id, text, category, visible_refs AS refs, urns AS unresolved_refs, visible_changes AS suggested_changes, author, created_at
FROM catalog_store.capture_access
WHERE entity = 'memory' AND has_persona AND is_own;
COMMENT ON VIEW catalog.memories IS 'the caller''s own memories';
