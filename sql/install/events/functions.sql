-- Appending to the event log, and checking the filters by which it is read.

CREATE FUNCTION catalog_store.append_event(
    type text, ref @extschema@.mcp_ref, detail jsonb, breaking boolean DEFAULT false, actor text DEFAULT NULL) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'catalog_store_append_event';
COMMENT ON FUNCTION catalog_store.append_event IS 'has the commit store an event; a NULL actor stands for the caller';

CREATE FUNCTION catalog_store.event_types() RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{dataset.created, dataset.removed, dataset.returned, dataset.renamed, dataset.redefined,
         column.added, column.removed, column.renamed, column.changed, key.changed, curation.changed,
         incident.raised, incident.resolved, check.failed, check.recovered, scan.failed, scan.recovered, run.failed,
         access.requested, access.decided, insight.captured, contract.broken}'::text[];
COMMENT ON FUNCTION catalog_store.event_types IS 'all the types of event';

CREATE FUNCTION catalog_store.event_type_list(types jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    known CONSTANT text[] := catalog_store.event_types();
    chosen text[] := ARRAY[]::text[];
    given text;
    family text[];
BEGIN
    IF jsonb_typeof(types) <> 'array' OR types = '[]' OR types @? 'strict $[*] ? (@.type() != "string")' THEN
        RAISE invalid_parameter_value USING MESSAGE = '"types" must be an array of at least one string',
            HINT = 'Give types such as "column.removed", or "column.*" for all of a kind.';
    END IF;
    FOR given IN SELECT DISTINCT jsonb_array_elements_text(types) LOOP
        family := ARRAY(SELECT t FROM unnest(known) AS t WHERE given IN (split_part(t, '.', 1), split_part(t, '.', 1) || '.*'));
        chosen := chosen || CASE WHEN family <> '{}' THEN family ELSE ARRAY[catalog_store.choose(given, known, 'type of event')] END;
    END LOOP;
    RETURN ARRAY(SELECT t FROM unnest(known) AS t WHERE t = ANY (chosen));
END
$$;
COMMENT ON FUNCTION catalog_store.event_type_list IS 'checks a JSON array of types of event, and expands those such as "column.*"';

CREATE FUNCTION catalog_store.event_filter_time(given text) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF given::timestamptz BETWEEN '0001-01-02' AND '9999-12-30' THEN
        RETURN catalog_store.utc(given::timestamptz);
    END IF;
    RAISE datetime_field_overflow;
EXCEPTION WHEN data_exception THEN
    RAISE invalid_parameter_value USING MESSAGE = '"since" is not a valid time', HINT = 'Give one such as 2026-03-01T09:00:00Z.';
END
$$;
COMMENT ON FUNCTION catalog_store.event_filter_time IS 'checks the filter "since", and returns it in UTC';

CREATE FUNCTION catalog_store.event_filters(filters jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    json_types CONSTANT jsonb := '{"types": "array", "under": "string", "since": "string", "breaking": "boolean", "connection": "string"}'::jsonb;
    given record;
BEGIN
    IF jsonb_typeof(catalog_store.limited(filters, 'filters')) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = '"filters" must be a JSON object';
    END IF;
    FOR given IN SELECT key, jsonb_typeof(value) AS json_type FROM jsonb_each(filters) LOOP
        PERFORM catalog_store.choose(given.key, ARRAY(SELECT jsonb_object_keys(json_types)), 'filter');
        IF given.json_type NOT IN (json_types ->> given.key, 'null') THEN
            RAISE invalid_parameter_value USING MESSAGE = format('"%s" must be a JSON %s', given.key, json_types ->> given.key);
        END IF;
    END LOOP;
    RETURN jsonb_strip_nulls(jsonb_build_object(
        'types', catalog_store.event_type_list(nullif(filters -> 'types', 'null')),
        'under', catalog_store.stored_form((filters ->> 'under')::@extschema@.mcp_ref)::text,
        'since', catalog_store.event_filter_time(filters ->> 'since'),
        'breaking', filters -> 'breaking',
        'connection', catalog_store.limited(filters ->> 'connection', 'connection')));
END
$$;
COMMENT ON FUNCTION catalog_store.event_filters IS 'checks the filters of catalog_events_since, and returns them in one spelling';

CREATE FUNCTION catalog_store.expired_event_cursor() RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE RETURN coalesce((SELECT last_cursor FROM catalog_store.event_expiry), 0);
COMMENT ON FUNCTION catalog_store.expired_event_cursor IS 'the highest cursor that the retention setting has deleted, or 0';

CREATE FUNCTION catalog_store.last_event_cursor() RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE
RETURN greatest((SELECT max(cursor) FROM catalog_store.event), catalog_store.expired_event_cursor());
COMMENT ON FUNCTION catalog_store.last_event_cursor IS 'the end of the event log, or 0; every later event gets a higher cursor';

CREATE FUNCTION catalog_store.has_dependents(ref @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_has_dependents';
COMMENT ON FUNCTION catalog_store.has_dependents IS 'whether anything depends directly on a dataset or a column, whoever may see it';
