-- The public functions that import curation and lineage from DataHub or dbt, roll an import back, and record
-- OpenLineage events; and the view of imports.

CREATE FUNCTION @extschema@.catalog_record_openlineage(event jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_openlineage IS 'records the edges of an OpenLineage event, and lists its datasets that match no connection';

CREATE FUNCTION @extschema@.catalog_import_datahub(url text, token text, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_import_datahub IS 'imports curation, definitions and lineage from DataHub, and returns a report';

CREATE FUNCTION @extschema@.catalog_import_dbt(connection text, manifest jsonb, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_import_dbt IS 'imports curation and lineage from a dbt manifest, and returns a report';

-- A changeset that is already rolled back is skipped.  One that cannot be rolled back fails the whole call.  With
-- skip_conflicts it stays in effect instead, and is listed among the conflicts as {"stands": its id, "reason"}.
CREATE FUNCTION @extschema@.catalog_rollback_import(import_id bigint, skip_conflicts boolean DEFAULT false) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted CONSTANT bigint := import_id;
    changeset bigint;
    result jsonb;
    written jsonb := '[]'::jsonb;
    conflicts jsonb := '[]'::jsonb;
BEGIN
    PERFORM catalog_store.require_admin('roll back an import');
    PERFORM catalog_store.require_provider();
    IF NOT EXISTS (SELECT FROM catalog_store.import i WHERE i.id = wanted) THEN
        RAISE undefined_object USING MESSAGE = format('import %s does not exist', wanted);
    END IF;

    FOR changeset IN SELECT m.changeset_id FROM catalog_store.import_changeset m WHERE m.import_id = wanted ORDER BY 1 DESC LOOP
        BEGIN
            result := @extschema@.catalog_rollback(changeset, jsonb_build_object('skip_conflicts', skip_conflicts));
            written := written || jsonb_path_query_array(result, '$.changeset_id ? (@ != null)');
            conflicts := conflicts || (result -> 'conflicts');
        EXCEPTION WHEN object_not_in_prerequisite_state THEN
            CONTINUE WHEN SQLERRM = format('changeset %s is already rolled back', changeset);
            IF skip_conflicts IS NOT TRUE THEN
                RAISE;
            END IF;
            conflicts := conflicts || jsonb_build_object('stands', changeset, 'reason', SQLERRM);
        END;
    END LOOP;
    RETURN jsonb_build_object('rolled_back', wanted, 'changesets', written, 'conflicts', conflicts);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_rollback_import IS 'rolls back each changeset of an import, the last one first';

-- An import's row commits together with what it wrote, so a running or failed import has no row.  The second branch
-- shows those imports from their jobs.  Only a DataHub import's job has a target, which is its URL.
CREATE VIEW catalog.imports WITH (security_barrier) AS
SELECT i.id, i.source, i.url, 'succeeded' AS status, i.started_by, i.started_at, i.finished_at, i.dry_run, i.report,
       NULL::bigint AS done, NULL::bigint AS total, NULL AS error
FROM catalog_store.import i
WHERE (SELECT catalog.caller_is_admin())
UNION ALL
SELECT j.id, CASE WHEN j.target IS NOT NULL THEN 'datahub' END, j.target, j.status, j.requested_by, j.started_at, j.finished_at,
       (SELECT options @> '{"dry_run": true}' FROM catalog_store.job WHERE id = j.id), NULL, j.done, j.total, j.error
FROM catalog.jobs j
WHERE j.kind = 'import' AND (SELECT catalog.caller_is_admin()) AND NOT EXISTS (SELECT FROM catalog_store.import WHERE id = j.id);
COMMENT ON VIEW catalog.imports IS 'for administrators: finished imports with their reports, and the progress of a running one';
