-- The functions behind the REST routes for administrators, jobs and lineage events.  server/routes.c maps each
-- URL to its function.  The COMMENT ON a route's function is its summary in /openapi.json.

CREATE FUNCTION catalog_http.get_settings() RETURNS jsonb
LANGUAGE sql STABLE RETURN @extschema@.catalog_settings();
COMMENT ON FUNCTION catalog_http.get_settings IS 'the scan interval and the exclusions';

CREATE FUNCTION catalog_http.update_settings(body jsonb) RETURNS jsonb
LANGUAGE sql RETURN @extschema@.catalog_update_settings(body);
COMMENT ON FUNCTION catalog_http.update_settings IS 'merges scan_interval and exclusions; a null restores a default';

CREATE FUNCTION catalog_http.list_scans() RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT catalog_http.require_admin('list the scans');
    SELECT jsonb_build_object('scans', ARRAY(SELECT row_to_json(s)::jsonb FROM catalog.scans s ORDER BY connection),
                              'running', ARRAY(SELECT row_to_json(p)::jsonb FROM catalog.scan_progress p ORDER BY connection));
END;
COMMENT ON FUNCTION catalog_http.list_scans IS 'each connection''s last scan, and the scans that are running';

CREATE FUNCTION catalog_http.start_scan(connection text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql RETURN catalog_http.accepted(@extschema@.catalog_request_scan(connection));
COMMENT ON FUNCTION catalog_http.start_scan IS 'requests a scan of one connection, or of all, and gives a job to poll';

CREATE FUNCTION catalog_http.get_job(id bigint) RETURNS jsonb
LANGUAGE sql STABLE RETURN (SELECT row_to_json(j)::jsonb FROM catalog.jobs j WHERE j.id = get_job.id);
COMMENT ON FUNCTION catalog_http.get_job IS 'a job, whose status is queued, running, succeeded or failed';

CREATE FUNCTION catalog_http.list_documents() RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT catalog_http.require_admin('list every schema document');
    SELECT jsonb_build_object('documents', ARRAY(SELECT row_to_json(d)::jsonb FROM catalog.documents d ORDER BY connection));
END;
COMMENT ON FUNCTION catalog_http.list_documents IS 'the schema documents, one for each API connection';

CREATE FUNCTION catalog_http.download_document(connection text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    d catalog.documents;
BEGIN
    SELECT * INTO d FROM catalog.documents v WHERE download_document.connection IN (v.connection, v.ref::text);
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('there is no schema document of connection "%s"', connection);
    END IF;
    RETURN jsonb_build_object('filename', d.filename, 'media_type', d.media_type, 'body', @extschema@.catalog_download_document(d.ref));
END
$$;
COMMENT ON FUNCTION catalog_http.download_document IS 'a connection''s schema document, whole, as a file';

CREATE FUNCTION catalog_http.list_imports("limit" integer DEFAULT 20, "offset" integer DEFAULT 0, from_cursor text DEFAULT NULL)
RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT catalog_http.require_admin('list the imports');
    SELECT page - 'rows' || jsonb_build_object('imports', page -> 'rows')
    FROM catalog_http.page_view('imports', jsonb_build_object(
             'order', 'id.desc', 'limit', catalog_http.bounded('limit', "limit"::text, 20, 1, 100), 'offset', "offset",
             'from_cursor', from_cursor)) AS page;
END;
COMMENT ON FUNCTION catalog_http.list_imports IS 'imports with their reports, newest first';

CREATE FUNCTION catalog_http.get_import(id bigint) RETURNS jsonb
LANGUAGE sql STABLE RETURN (SELECT row_to_json(i)::jsonb FROM catalog.imports i WHERE i.id = get_import.id);
COMMENT ON FUNCTION catalog_http.get_import IS 'one import with its report, by the id of its job';

-- The client does not get this function's result.  server/background.c answers 202 as soon as the import has begun,
-- and later stores the result in the job.
CREATE FUNCTION catalog_http.start_import(
    url text DEFAULT NULL, token text DEFAULT NULL, manifest jsonb DEFAULT NULL, connection text DEFAULT NULL,
    platform text DEFAULT NULL, platform_instance text DEFAULT NULL, catalog_mapping jsonb DEFAULT NULL,
    dry_run boolean DEFAULT NULL, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    given CONSTANT jsonb := options || jsonb_strip_nulls(jsonb_build_object(
        'platform', platform, 'platform_instance', platform_instance, 'catalog_mapping', catalog_mapping, 'dry_run', dry_run,
        'connection', CASE WHEN manifest IS NULL THEN connection END));
    report jsonb;
BEGIN
    IF num_nonnulls(url, manifest) <> 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an import takes DataHub''s "url" and "token", or dbt''s "manifest" and a "connection"';
    ELSIF manifest IS NULL THEN
        report := @extschema@.catalog_import_datahub(url, token, given);
    ELSE
        report := @extschema@.catalog_import_dbt(connection, manifest, given);
    END IF;
    RETURN jsonb_build_object('import_id', report -> 'import_id', 'source', report -> 'source', 'dry_run', report -> 'dry_run',
                              'report_url', '/api/v1/admin/catalog/imports/' || (report ->> 'import_id'));
END
$$;
COMMENT ON FUNCTION catalog_http.start_import IS 'starts an import from DataHub (url, token) or dbt (manifest, connection), and gives a job to poll';

CREATE FUNCTION catalog_http.take_openlineage(body jsonb) RETURNS jsonb
LANGUAGE sql RETURN @extschema@.catalog_record_openlineage(body);
COMMENT ON FUNCTION catalog_http.take_openlineage IS 'records an OpenLineage event';

-- Each event has its own subtransaction, so one bad event does not lose the others.
CREATE FUNCTION catalog_http.take_openlineage_batch(body jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    event record;
    failures jsonb[] := ARRAY[]::jsonb[];
BEGIN
    IF jsonb_typeof(body) IS DISTINCT FROM 'array' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a batch must be a JSON array of events';
    ELSIF jsonb_array_length(body) > 1000 THEN
        RAISE program_limit_exceeded USING MESSAGE = 'a batch may hold at most 1000 events';
    END IF;
    FOR event IN SELECT * FROM catalog_http.items(body) LOOP
        BEGIN
            PERFORM @extschema@.catalog_record_openlineage(event.item);
        EXCEPTION WHEN data_exception OR program_limit_exceeded OR transaction_rollback THEN
            failures := failures || jsonb_build_object('index', event.n - 1, 'reason', SQLERRM, 'retriable', SQLSTATE LIKE '40%');
        END;
    END LOOP;
    RETURN jsonb_build_object(
        'status', CASE cardinality(failures) WHEN 0 THEN 'success' ELSE 'partial_success' END, 'failed_events', failures,
        'summary', jsonb_build_object('received', jsonb_array_length(body), 'failed', cardinality(failures),
                                      'successful', jsonb_array_length(body) - cardinality(failures)));
END
$$;
COMMENT ON FUNCTION catalog_http.take_openlineage_batch IS 'records an array of OpenLineage events, and lists those that failed';

CREATE FUNCTION catalog_http.take_trino_event(connection text, body jsonb) RETURNS jsonb
LANGUAGE sql RETURN @extschema@.catalog_record_trino_event(connection, body);
COMMENT ON FUNCTION catalog_http.take_trino_event IS 'records an event of Trino''s HTTP event listener';
