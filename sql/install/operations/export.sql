-- catalog_export(), and the views that it reads.  Each row of a view is one exported record: its kind and its JSON.
-- docs/export.md describes the format.  Keys and kinds may be added; any other change needs a new format number.

CREATE FUNCTION catalog_store.exported_columns(names text[], types text[], nullable boolean[], comments text[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE STRICT
RETURN to_jsonb(ARRAY(SELECT to_jsonb(c) FROM unnest(names, types, nullable, comments) AS c (name, type, nullable, comment)));
COMMENT ON FUNCTION catalog_store.exported_columns IS 'converts the parallel arrays that store a dataset''s columns to a JSON array of objects';

CREATE VIEW catalog_store.exported_structure (record, data) AS
SELECT 'connection', to_jsonb(r) FROM (
    SELECT c.name, kind, options, document, exclusions, p.name AS role, secret_names, created_at, dropped_at
    FROM catalog_store.connection c LEFT JOIN catalog_store.principal p ON p.id = c.principal_id ORDER BY c.id) r
UNION ALL
SELECT 'dataset', to_jsonb(r) FROM (
    SELECT d.ref, d.path, d.class, d.type, d.comment, d.definition, d.url,
           coalesce(d.structure, '{}') || coalesce(t.structure, '{}') AS structure,
           catalog_store.exported_columns(d.column_names, d.column_types, d.column_nullable, d.column_comments) AS columns,
           e.row_count, e.size_bytes, q.score AS quality_score, d.version AS schema_version, d.created_at, d.created_by,
           d.changed_at, d.removed_at, d.removed_reason, (SELECT ref FROM catalog_store.dataset WHERE id = d.renamed_to) AS renamed_to
    FROM catalog_store.dataset d
    LEFT JOIN catalog_store.dataset_estimate e ON e.dataset_id = d.id
    LEFT JOIN catalog_store.dataset_detail t ON t.dataset_id = d.id
    LEFT JOIN catalog_store.dataset_quality q ON q.dataset_id = d.id ORDER BY d.id) r
UNION ALL
SELECT 'schema_version', to_jsonb(r) FROM (
    SELECT d.ref, v.version, v.changed_at, v.changed_by,
           ARRAY(SELECT jsonb_build_object('change_type', c -> 0, 'column_name', c -> 1, 'previous_type', c -> 2, 'new_type', c -> 3)
                 FROM jsonb_array_elements(v.changes) AS c) AS changes,
           catalog_store.exported_columns(previous_names, previous_types, previous_nullable, previous_comments) AS previous_columns
    FROM catalog_store.dataset_version v JOIN catalog_store.dataset d ON d.id = v.dataset_id ORDER BY d.id, v.version) r
UNION ALL
SELECT 'rename', to_jsonb(r) FROM (
    SELECT from_ref, to_ref, detected_at, name_reused, followed, changeset_id FROM catalog_store.present_rename ORDER BY id) r
UNION ALL
SELECT 'document', to_jsonb(r) FROM (SELECT ref, media_type, version, updated_at, body FROM catalog_store.document ORDER BY connection_id) r
UNION ALL
SELECT 'scan', to_jsonb(r) FROM (
    SELECT c.name AS connection, started_at, finished_at, status, written, changed, removed, error, unread, warnings
    FROM catalog_store.scan s JOIN catalog_store.connection c ON c.id = s.connection_id WHERE finished_at IS NOT NULL ORDER BY s.id) r;
COMMENT ON VIEW catalog_store.exported_structure IS 'for the export: connections, datasets, schema versions, renames, schema documents and scans';

CREATE VIEW catalog_store.exported_curation (record, data) AS
SELECT 'definition', to_jsonb(r) FROM (
    SELECT ref, entity, slug, name, deleted, created_at, created_by,
           ARRAY(SELECT key FROM catalog_store.import_definition k WHERE catalog_store.same_ref(k.ref, d.ref) ORDER BY 1) AS imported_from
    FROM catalog_store.definition d ORDER BY id) r
UNION ALL
SELECT 'aspect', to_jsonb(r) FROM (
    SELECT ref, name AS aspect, value, version, written_at, written_by FROM catalog_store.named_aspect WHERE value IS NOT NULL ORDER BY id) r
UNION ALL
SELECT 'changeset', to_jsonb(r) FROM (
    SELECT id, action, note, reverts AS rolls_back, m.import_id, written_at, written_by, token_name
    FROM catalog_store.changeset LEFT JOIN catalog_store.import_changeset m ON m.changeset_id = id ORDER BY id) r
UNION ALL
SELECT 'change', to_jsonb(r) FROM (
    SELECT c.id, changeset_id, a.ref, a.name AS aspect, c.version, c.previous, c.value
    FROM catalog_store.whole_change c JOIN catalog_store.named_aspect a ON a.id = c.aspect_id ORDER BY c.id) r
UNION ALL
SELECT r.entity, to_jsonb(r) - 'entity' FROM (
    SELECT entity, format('mcp:%s:%s', entity, id) AS ref, text, category, refs, suggested_changes, author, created_at,
           status, reviewed_by, reviewed_at, review_note, changeset_id
    FROM catalog_store.capture ORDER BY id) r
UNION ALL
SELECT 'import', to_jsonb(r) FROM (
    SELECT id, source, url, dry_run, started_at, started_by, finished_at, report FROM catalog_store.import ORDER BY id) r;
COMMENT ON VIEW catalog_store.exported_curation IS 'for the export: definitions, curation and its history, insights, memories and imports';

CREATE VIEW catalog_store.exported_activity (record, data) AS
SELECT 'edge', to_jsonb(r) FROM (
    SELECT from_ref, to_ref, kind, origin, recorded_by, first_seen_at, last_seen_at FROM catalog_store.named_edge ORDER BY serial) r
UNION ALL
SELECT 'removed_edge', to_jsonb(r) FROM (
    SELECT f.ref AS from_ref, t.ref AS to_ref, e.origin FROM catalog_store.removed_edge e
    JOIN catalog_store.named_node f ON f.id = e.from_id JOIN catalog_store.named_node t ON t.id = e.to_id ORDER BY e.serial) r
UNION ALL
SELECT 'call', to_jsonb(r) FROM (
    SELECT 'mcp:call:' || k.id AS ref, c.name AS connection, called_at, author, via, succeeded, is_unknown, sql, error, parse_error,
           reads, writes, duration_ms, row_count, source_user, query_id
    FROM catalog_store.call k JOIN catalog_store.connection c ON c.id = k.connection_id ORDER BY k.id) r
UNION ALL
SELECT 'pipeline_run', to_jsonb(r) FROM (
    SELECT pipeline, run_id, author, status, started_at, finished_at FROM catalog_store.pipeline_run ORDER BY pipeline, author, run_id) r
UNION ALL
SELECT 'use', to_jsonb(r) FROM (
    SELECT ref, date '2000-01-01' + day AS day, reader, sum(calls) AS calls FROM catalog_store.dataset_use GROUP BY 1, 2, 3 ORDER BY min(serial)) r
UNION ALL
SELECT 'profile', to_jsonb(r) FROM (
    SELECT d.ref, p.figures,
           ARRAY(SELECT jsonb_build_object('name', name) || c.figures ||
                        CASE WHEN name = ANY (restricted) THEN '{"values_withheld": "restricted"}' ELSE coalesce(data, '{}') END
                 FROM catalog_store.profile_column c WHERE c.dataset_id = d.id ORDER BY position) AS columns
    FROM catalog_store.profile p JOIN catalog_store.dataset d ON d.id = p.dataset_id, catalog_store.unerased_columns(d.id) AS restricted
    ORDER BY d.id) r
UNION ALL
SELECT 'size', to_jsonb(r) FROM (
    SELECT d.ref, profiled_at, row_count, size_bytes, is_estimate
    FROM catalog_store.profile_history h JOIN catalog_store.dataset d ON d.id = h.dataset_id ORDER BY d.id, profiled_at) r
UNION ALL
SELECT 'check_run', to_jsonb(r) FROM (
    SELECT d.ref, ran_at, reached, k.error, results
    FROM catalog_store.check_run k JOIN catalog_store.dataset d ON d.id = k.dataset_id ORDER BY k.id) r
UNION ALL
SELECT 'event', to_jsonb(r) FROM (
    SELECT cursor, at, type, ref, connection, actor, breaking, detail FROM catalog_store.event WHERE cursor > 0 ORDER BY cursor) r
UNION ALL
SELECT 'job', to_jsonb(r) FROM (
    SELECT id, kind, target, status, requested_at, requested_by, started_at, finished_at, error, result FROM catalog_store.job ORDER BY id) r;
COMMENT ON VIEW catalog_store.exported_activity IS 'for the export: lineage, calls, usage, profiles, checks, events and jobs';

CREATE VIEW catalog_store.exported_access (record, data) AS
SELECT 'persona', to_jsonb(r) FROM (SELECT name, roles, allow, deny, capabilities FROM catalog_store.named_persona ORDER BY name) r
UNION ALL
SELECT 'grant', to_jsonb(r) FROM (
    SELECT ref, role, level, owns, NOT live AS lapsed, granted_at, granted_by FROM catalog_store.named_grant ORDER BY granted_at, ref, role) r
UNION ALL
SELECT 'access_request', to_jsonb(r) FROM (
    SELECT id, ref, requester, level, reason, status, requested_at, decided_at, decided_by FROM catalog_store.access_request ORDER BY id) r
UNION ALL
SELECT 'token', to_jsonb(r) FROM (
    SELECT name, role, created_at, created_by, expires_at, revoked_at FROM catalog_store.named_token ORDER BY id) r
UNION ALL
SELECT 'notifier', to_jsonb(r) FROM (
    SELECT name, options, role_name AS role, signed, cursor, created_at FROM catalog_store.notifier ORDER BY id) r
UNION ALL
SELECT 'delivery', to_jsonb(r) FROM (
    SELECT notifier, at, first_cursor, last_cursor, attempt, status, error FROM catalog_store.delivery ORDER BY id) r
UNION ALL
SELECT 'audit', to_jsonb(r) FROM (SELECT id, at, actor, token_name, action, object, before, after FROM catalog_store.audit ORDER BY id) r;
COMMENT ON VIEW catalog_store.exported_access IS 'for the export: personas, grants, access requests, tokens, notifiers and the audit log';

-- A memory is private to its author, so an administrator's export leaves out those of others.  A superuser, who can
-- read the table anyway, gets them all.
CREATE FUNCTION @extschema@.catalog_export() RETURNS SETOF jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET jit = off AS $$
DECLARE
    withheld text[];
BEGIN
    PERFORM catalog_store.require_admin('export the catalog');
    withheld := ARRAY(
        SELECT 'mcp:memory:' || id FROM catalog_store.capture
        WHERE entity = 'memory' AND principal_id <> ALL ((SELECT catalog.caller_as_author())::integer[])
          AND NOT (SELECT rolsuper FROM pg_roles WHERE rolname = catalog.caller_name()));

    RETURN NEXT jsonb_build_object(
        'record', 'header', 'format', 1, 'version', (SELECT extversion FROM pg_extension WHERE extname = 'catalog'),
        'exported_at', statement_timestamp(), 'memories_withheld', cardinality(withheld),
        'scan_interval', catalog_store.settings() -> 'scan_interval', 'retention', catalog_store.settings() -> 'retention');
    RETURN QUERY
    SELECT jsonb_build_object('record', e.record) || e.data
    FROM (TABLE catalog_store.exported_structure UNION ALL TABLE catalog_store.exported_curation
          UNION ALL TABLE catalog_store.exported_activity UNION ALL TABLE catalog_store.exported_access
          UNION ALL TABLE catalog_store.exported_watches) e
    WHERE e.record <> 'memory' OR e.data ->> 'ref' NOT IN (SELECT unnest(withheld));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_export IS 'for administrators: returns all the catalog''s data except secrets, as plain JSON';
