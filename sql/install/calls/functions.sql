-- Running statements on a source, recording those that ran elsewhere, and saving one as an example query.
--
-- A "call" is the record of one such statement.  A "curated query" is an example that is shown with a dataset.

CREATE FUNCTION @extschema@.catalog_execute(connection text, sql text, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_execute IS 'runs a statement on a Trino connection, and records its call and its lineage';

CREATE FUNCTION @extschema@.catalog_record_call(connection text, sql text, options jsonb DEFAULT '{}') RETURNS @extschema@.mcp_ref
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_call IS 'records SQL that was run elsewhere, and its lineage';

CREATE FUNCTION @extschema@.catalog_promote_call(call @extschema@.mcp_ref, name text, description text DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    promoted record;
    datasets text[];
    refusal text;
BEGIN
    PERFORM catalog_store.limited(name, 'name'), catalog_store.limited(description, 'description');
    IF @extschema@.mcp_ref_entity(call) IS DISTINCT FROM 'call' OR coalesce(btrim(name), '') = '' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a promotion takes a call, as mcp:call:<id>, and a name';
    END IF;
    -- Read the call through catalog.calls, which checks access.  "visible" has the tables that it read and the caller
    -- may see; each gets the curated query.  "named" has every table that it read or wrote.  That list is stored with
    -- the query, so that its SQL is shown only to those who may see all of those tables.
    SELECT k.sql, k.is_script, v.status, array_remove(k.reads || k.writes, NULL) AS named, v.reads::text[] AS visible INTO promoted
    FROM catalog.calls v JOIN catalog_store.call k USING (id)
    WHERE v.id = substring(@extschema@.mcp_ref_name(call) FROM '^[0-9]{1,18}$')::bigint;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('call "%s" does not exist', call);
    END IF;

    datasets := ARRAY(SELECT d.ref::text FROM catalog_store.dataset d WHERE catalog_store.ref_among(d.ref, promoted.visible) ORDER BY d.ref);
    refusal := CASE WHEN promoted.sql IS NULL THEN 'its SQL was not kept'
                    WHEN promoted.status = 'failed' THEN 'it failed'
                    WHEN promoted.status = 'unknown' THEN 'it is not known to have succeeded'
                    WHEN promoted.is_script THEN 'it has several statements'
                    WHEN datasets = '{}' THEN 'it read no cataloged dataset' END;
    IF refusal IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('cannot promote "%s": %s', call, refusal);
    END IF;

    RETURN jsonb_build_object('call', call, 'datasets', datasets) || (@extschema@.catalog_apply(
        NULL,
        (SELECT jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
                    'ref', dataset, 'change_type', 'add_curated_query', 'detail', name, 'query_sql', promoted.sql,
                    'query_description', description, 'query_reads', promoted.named)))
         FROM unnest(datasets) AS dataset),
        jsonb_build_object('note', format('promoted from %s', call))) - 'resulting_state');
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_promote_call IS 'makes a call a curated query on every dataset that it read';

CREATE FUNCTION @extschema@.catalog_record_script_run(run jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_script_run IS 'records edges from the tables that a script read to the files that it exported';

CREATE FUNCTION @extschema@.catalog_record_trino_event(connection text, event jsonb) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_record_trino_event IS 'records a completed-query event of Trino as a call, and its lineage';
