-- The public views of datasets, columns, API schema documents and scans.
--
-- base/planning.sql explains takes_order() and implied().  caller_sees() stands alone in each WHERE clause, so that an
-- index scan can skip hidden datasets (see src/planner/skip_path.c).
--
-- The outer joins have coalesce() to rule out a merge join, which would read the other table from its start for any
-- page.  Aspects are read by subqueries, because a join with a rare aspect is planned as a search of all aspects.  The
-- column name '' stands for the dataset itself.

-- This is no security barrier, so the planner merges it into each of the two public views that read it.
CREATE VIEW catalog_store.visible_dataset AS
SELECT d.ref, c.kind, c.name AS connection, d.path COLLATE "default" AS path,
       d.path[cardinality(d.path)] COLLATE "default" AS name, d.type, d.removed_at IS NOT NULL AS removed,
       d.comment,
       (SELECT a.text FROM catalog_store.summary_aspect a WHERE (a.subject_id, a.column_name, a.name) = (s.id, '', 'description'))
           AS description,
       coalesce((SELECT a.list FROM catalog_store.summary_aspect a WHERE (a.subject_id, a.column_name, a.name) = (s.id, '', 'tags')),
                '{}') AS tags,
       (SELECT a.text FROM catalog_store.summary_aspect a WHERE (a.subject_id, a.column_name, a.name) = (s.id, '', 'classification'))
           AS classification,
       cardinality(d.column_names) AS column_count, e.row_count, e.size_bytes,
       CASE WHEN d.connection_id = ANY ((SELECT catalog.caller_discovers())::integer[]) THEN d.error
            WHEN d.error IS NOT NULL THEN 'the last scan could not read all of it' END AS error,
       d.removed_reason, d.removed_at,
       (SELECT ref FROM catalog_store.dataset WHERE id = d.renamed_to AND catalog.caller_sees(ref)) AS renamed_to,
       d.created_at, d.changed_at, d.class, d.url,
       ARRAY(SELECT owner ->> 'id' FROM catalog_store.aspect a, jsonb_array_elements(a.value) AS owner
             WHERE (a.subject_id, a.column_name, a.name) = (s.id, '', 'owners')) AS owners,
       (SELECT (a.value ->> 'ref')::@extschema@.mcp_ref FROM catalog_store.aspect a
        WHERE (a.subject_id, a.column_name, a.name) = (s.id, '', 'domain')) AS domain,
       coalesce((d.structure -> 'deprecated') = 'true', false) AS deprecated
FROM catalog_store.dataset d
JOIN catalog_store.connection c ON c.id = d.connection_id
LEFT JOIN catalog_store.dataset_estimate e ON e.dataset_id = coalesce(d.id)
LEFT JOIN catalog_store.subject s ON s.ref OPERATOR(@extschema@.=) coalesce(d.ref)
WHERE catalog.caller_sees(d.ref) AND catalog.takes_order()
  AND catalog.implied(c.name, catalog.is_near_connection(d.ref, c.name))
  AND catalog.implied(c.kind, d.ref OPERATOR(@extschema@.>) @extschema@.mcp_dataset(left(c.kind, 100) || chr(1), 'x', '{x}')
                          AND d.ref OPERATOR(@extschema@.<) @extschema@.mcp_dataset(left(c.kind, 100) || '-', 'x', '{x}'))
  AND catalog.implied(d.path COLLATE "default", d.path[cardinality(d.path)] COLLATE "default"
                                                = (d.path COLLATE "default")[cardinality(d.path COLLATE "default")]);
COMMENT ON VIEW catalog_store.visible_dataset IS 'the rows of catalog.all_datasets';

CREATE VIEW catalog.all_datasets WITH (security_barrier) AS
SELECT * FROM catalog_store.visible_dataset;
COMMENT ON VIEW catalog.all_datasets IS 'the datasets of every class that the caller may see, removed ones included';

CREATE VIEW catalog.datasets WITH (security_barrier) AS
SELECT ref, kind, connection, path, name, type, removed, comment, description, tags, classification, column_count, row_count,
       size_bytes, error, removed_reason, removed_at, renamed_to, created_at, changed_at
FROM catalog_store.visible_dataset
WHERE class = 'data';
COMMENT ON VIEW catalog.datasets IS 'the tables, views and API operations that the caller may see, removed ones included';

CREATE VIEW catalog.columns WITH (security_barrier) AS
SELECT d.ref AS dataset, @extschema@.mcp_column(d.ref, u.name) AS ref, u.position::integer AS position,
       u.name, u.type, u.nullable,
       u.comment,
       (SELECT a.text FROM catalog_store.summary_aspect a WHERE (a.subject_id, a.column_name, a.name) = (s.id, u.name, 'description'))
           AS description,
       coalesce((SELECT a.list FROM catalog_store.summary_aspect a WHERE (a.subject_id, a.column_name, a.name) = (s.id, u.name, 'tags')),
                '{}') AS tags,
       (SELECT a.text FROM catalog_store.summary_aspect a WHERE (a.subject_id, a.column_name, a.name) = (s.id, u.name, 'classification'))
           AS classification,
       d.removed_at IS NOT NULL AS removed
FROM catalog_store.dataset d
LEFT JOIN catalog_store.subject s ON s.ref OPERATOR(@extschema@.=) coalesce(d.ref)
CROSS JOIN unnest(d.column_names, d.column_types, d.column_nullable, d.column_comments)
    WITH ORDINALITY AS u (name, type, nullable, comment, position)
WHERE d.class = 'data' AND catalog.caller_sees(d.ref) AND catalog.takes_order()
  AND catalog.implied(@extschema@.mcp_column(d.ref, u.name),
                      d.ref OPERATOR(@extschema@.=) catalog.subject_of(@extschema@.mcp_column(d.ref, u.name)));
COMMENT ON VIEW catalog.columns IS 'the columns of catalog.datasets';

CREATE VIEW catalog.documents WITH (security_barrier) AS
SELECT d.ref, c.kind, c.name AS connection, @extschema@.mcp_ref_name(d.ref) AS filename, d.media_type,
       d.version, octet_length(d.body) AS size_bytes, d.updated_at
FROM catalog_store.document d
JOIN catalog_store.connection c ON c.id = d.connection_id
WHERE catalog.caller_sees(d.ref);
COMMENT ON VIEW catalog.documents IS 'schema documents that the caller may see';

CREATE VIEW catalog.scans WITH (security_barrier) AS
SELECT c.name AS connection, s.started_at, s.finished_at, s.written, s.changed, s.removed, s.error, s.unread,
       s.status, s.last_success_at, s.consecutive_failures, s.warnings, s.read_ms, s.write_ms
FROM catalog_store.last_scan s
JOIN catalog_store.connection c ON c.id = s.of_connection
WHERE c.dropped_at IS NULL AND (SELECT catalog.caller_is_admin());
COMMENT ON VIEW catalog.scans IS 'for administrators: each connection''s last scan';

CREATE VIEW catalog.scan_history WITH (security_barrier) AS
SELECT c.name AS connection, s.started_at, s.finished_at, s.written, s.changed, s.removed, s.error, s.unread,
       s.status, s.last_success_at, s.consecutive_failures, s.warnings, s.read_ms, s.write_ms
FROM catalog_store.scan s
JOIN catalog_store.connection c ON c.id = s.connection_id
JOIN catalog_store.last_scan l ON l.of_connection = c.id
WHERE s.finished_at IS NOT NULL AND (s.id <> l.id OR c.dropped_at IS NOT NULL)
  AND (SELECT catalog.caller_is_admin()) AND catalog.takes_order();
COMMENT ON VIEW catalog.scan_history IS 'for administrators: the scans before those in catalog.scans';

CREATE FUNCTION catalog_store.scan_progress(
    OUT pid integer, OUT connection_id integer, OUT phase text, OUT datasets_done bigint,
    OUT datasets_total bigint, OUT started_at timestamptz, OUT last_progress_at timestamptz)
RETURNS SETOF record
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 4 AS 'MODULE_PATHNAME', 'catalog_store_scan_progress';
COMMENT ON FUNCTION catalog_store.scan_progress IS
    'how far each running scan has come, from the shared memory behind the pg_stat_progress views';

CREATE FUNCTION catalog.running_scans(
    OUT connection text, OUT pid integer, OUT phase text, OUT datasets_done bigint,
    OUT datasets_total bigint, OUT started_at timestamptz, OUT last_progress_at timestamptz)
RETURNS SETOF record
LANGUAGE sql STABLE PARALLEL RESTRICTED ROWS 4 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT c.name, p.pid, p.phase, p.datasets_done, p.datasets_total, p.started_at, p.last_progress_at
    FROM catalog_store.scan_progress() p
    LEFT JOIN catalog_store.connection c ON c.id = p.connection_id
    WHERE catalog.caller_is_admin();
END;
COMMENT ON FUNCTION catalog.running_scans IS 'for the view catalog.scan_progress: the running scans, if the caller is an administrator';

CREATE VIEW catalog.scan_progress WITH (security_barrier) AS
SELECT * FROM catalog.running_scans();
COMMENT ON VIEW catalog.scan_progress IS 'for administrators: the scans that are running now';
