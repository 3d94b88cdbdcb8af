-- catalog_verify(), which checks the integrity of the stored rows.  The tables have no foreign keys or triggers, because
-- those would break a parallel restore, so these queries look for what they would have prevented.

-- Connections and datasets are checked here.  Access, imports, search and the other areas each have a view of their own
-- problems, and the last branches include those.
CREATE VIEW catalog_store.integrity_problem (problem, object) AS
SELECT 'row of a missing connection', format('%s of connection %s', kind, connection_id)
FROM (SELECT 'dataset', connection_id FROM catalog_store.dataset
      UNION SELECT 'document', connection_id FROM catalog_store.document
      UNION SELECT 'dependency', connection_id FROM catalog_store.dependency
      UNION SELECT 'reading of dependencies', connection_id FROM catalog_store.dependency_reading
      UNION SELECT 'comment on a space', connection_id FROM catalog_store.space_comment
      UNION SELECT 'scan', connection_id FROM catalog_store.scan) AS r (kind, connection_id)
WHERE NOT EXISTS (SELECT FROM catalog_store.connection WHERE id = r.connection_id)
UNION ALL
SELECT DISTINCT 'secret of a dropped connection', connection_id::text
FROM catalog_store.secret s
WHERE connection_id > 0 AND NOT EXISTS (SELECT FROM catalog_store.connection WHERE id = s.connection_id AND dropped_at IS NULL)
UNION ALL
SELECT 'row of a missing dataset', format('%s of dataset %s', kind, dataset_id)
FROM (SELECT 'estimate', dataset_id FROM catalog_store.dataset_estimate
      UNION ALL SELECT 'detail', dataset_id FROM catalog_store.dataset_detail
      UNION ALL SELECT 'version', dataset_id FROM catalog_store.dataset_version
      UNION ALL SELECT 'recorded rename', dataset_id FROM catalog_store.recorded_rename
      UNION ALL SELECT 'rename', unnest(ARRAY[from_id, to_id]) FROM catalog_store.rename
      UNION ALL SELECT 'rename', renamed_to FROM catalog_store.dataset WHERE renamed_to IS NOT NULL)
     AS r (kind, dataset_id)
WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = r.dataset_id)
UNION ALL
SELECT checks.problem, d.ref::text
FROM catalog_store.dataset d
JOIN catalog_store.connection c ON c.id = d.connection_id,
LATERAL (VALUES
    ('reference differs from connection and path',
     NOT catalog_store.same_ref(d.ref, @extschema@.mcp_dataset(c.kind, c.name, d.path))),
    ('column arrays differ in length',
     cardinality(d.column_names) <> ANY (
         ARRAY[cardinality(d.column_types), cardinality(d.column_nullable), cardinality(d.column_comments)])),
    ('removal without a reason, or a reason without one', (d.removed_at IS NULL) <> (d.removed_reason IS NULL)),
    ('live dataset of a dropped connection', d.removed_at IS NULL AND c.dropped_at IS NOT NULL),
    ('gap in the schema history',
     d.version - 1 <> (SELECT count(*) FROM catalog_store.dataset_version WHERE dataset_id = d.id))
) AS checks (problem, failed)
WHERE checks.failed
UNION ALL
SELECT 'count of a space differs from its datasets', format('%s of connection %s', path, connection_id) FROM catalog_store.miscounted_space
UNION ALL
SELECT 'index of foreign keys differs from the dataset', format('dataset %s', dataset_id)
FROM (TABLE catalog_store.key_target UNION ALL TABLE catalog_store.declared_key_target) AS both_sides
GROUP BY dataset_id, target HAVING count(*) = 1
UNION ALL
TABLE catalog_store.access_problem
UNION ALL
TABLE catalog_store.import_problem
UNION ALL
TABLE catalog_store.notifier_problem
UNION ALL
TABLE catalog_store.search_problem
UNION ALL
TABLE catalog_store.lineage_problem
UNION ALL
TABLE catalog_store.label_problem
UNION ALL
TABLE catalog_store.watch_problem
UNION ALL
TABLE catalog_store.profile_problem
UNION ALL
TABLE catalog_store.event_problem
UNION ALL
TABLE catalog_store.copy_problem
UNION ALL
TABLE catalog_store.curation_problem;
COMMENT ON VIEW catalog_store.integrity_problem IS 'every integrity problem in the stored rows, for catalog_verify()';

CREATE FUNCTION @extschema@.catalog_verify() RETURNS TABLE (problem text, object text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    PERFORM catalog_store.require_admin('verify the catalog');
    RETURN QUERY SELECT p.problem, p.object FROM catalog_store.integrity_problem p;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_verify IS 'for administrators: returns a row for each integrity problem';
