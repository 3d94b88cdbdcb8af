-- Importing from DataHub and dbt.

CREATE FUNCTION @extschema@.catalog_import_datahub(url text, token text, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_import_datahub IS 'carries a DataHub''s curation, definitions and lineage over, and reports on it';

CREATE FUNCTION @extschema@.catalog_import_dbt(connection text, manifest jsonb, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_import_dbt IS 'carries a dbt project''s curation and lineage over, and reports on it';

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

-- An import's row is committed with all that it wrote, so until then only its job is known.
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
COMMENT ON VIEW catalog.imports IS 'for administrators: imports with their reports, and how far a running one has come';

-- Each item is a reference, an object with one, or a step of rewire_edges.
CREATE FUNCTION catalog_store.without_connection(items jsonb, connection text) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN (SELECT coalesce(jsonb_agg(item ORDER BY n), '[]')
        FROM jsonb_array_elements(items) WITH ORDINALITY AS e (item, n)
        WHERE NOT EXISTS (
            SELECT FROM unnest(ARRAY[CASE jsonb_typeof(item) WHEN 'string' THEN item #>> '{}' END, item ->> 'ref',
                                     item #>> '{before,from}', item #>> '{before,to}',
                                     item #>> '{after,from}', item #>> '{after,to}']) AS named
            WHERE @extschema@.mcp_ref_connection(named::@extschema@.mcp_ref) = connection));
COMMENT ON FUNCTION catalog_store.without_connection IS 'the items that name no entity of a connection';

CREATE FUNCTION catalog_store.purge_imports(doomed integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    doomed_name CONSTANT text := (SELECT name FROM catalog_store.connection WHERE id = doomed);
BEGIN
    DELETE FROM catalog_store.import_target WHERE dataset_id IN (SELECT id FROM catalog_store.dataset WHERE connection_id = doomed);
    IF NOT FOUND THEN
        RETURN;
    END IF;
    DELETE FROM catalog_store.import_changeset m WHERE NOT EXISTS (SELECT FROM catalog_store.changeset WHERE id = m.changeset_id);
    UPDATE catalog_store.import SET report = report || jsonb_build_object(
        'kept', catalog_store.without_connection(report -> 'kept', doomed_name),
        'took_from_removed', catalog_store.without_connection(report -> 'took_from_removed', doomed_name));

    -- Or a rollback would bring edges of the connection back.
    UPDATE catalog_store.changeset s SET effects = catalog_store.moving_effects(
        catalog_store.without_connection(effects -> 'moved', doomed_name), '[]',
        catalog_store.without_connection(effects -> 'edges', doomed_name), '[]')
    FROM catalog_store.import_changeset m WHERE m.changeset_id = s.id AND effects -> 'edges' <> '[]';
END
$$;
COMMENT ON FUNCTION catalog_store.purge_imports IS 'forgets what imports know of a connection whose curation was purged';

CREATE VIEW catalog_store.import_breach (problem, object) AS
SELECT 'row of a missing dataset', format('import target of dataset %s', dataset_id)
FROM catalog_store.import_target t WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = t.dataset_id)
UNION ALL
SELECT 'changeset of a missing import', changeset_id::text
FROM catalog_store.import_changeset m WHERE NOT EXISTS (SELECT FROM catalog_store.import WHERE id = m.import_id)
UNION ALL
SELECT 'key of a missing definition', key COLLATE "default"
FROM catalog_store.import_definition k
WHERE NOT EXISTS (SELECT FROM catalog_store.definition WHERE catalog_store.same_ref(ref, k.ref));
COMMENT ON VIEW catalog_store.import_breach IS 'breaches of integrity in imports';
