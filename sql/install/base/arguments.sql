-- Checking arguments, and showing times.

CREATE FUNCTION catalog_store.required(value anyelement, what text) RETURNS anyelement
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF value IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('"%s" cannot be null', what);
    END IF;
    RETURN value;
END
$$;
COMMENT ON FUNCTION catalog_store.required IS 'an argument, unless it is null';

CREATE FUNCTION catalog_store.choose(name text, choices text[], what text) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_choose';
COMMENT ON FUNCTION catalog_store.choose IS 'the name if it is a choice, else an error with the nearest one';

CREATE FUNCTION catalog_store.name_list(names text[], what text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF names IS NULL OR EXISTS (SELECT FROM unnest(names) AS n WHERE n IS NULL OR n = '') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('%s cannot be null, or hold a null or empty name', what);
    END IF;
    RETURN ARRAY(SELECT n FROM unnest(names) WITH ORDINALITY AS u (n, i) GROUP BY n ORDER BY min(i));
END
$$;
COMMENT ON FUNCTION catalog_store.name_list IS 'an argument that lists names: checked, flat and without repeats';

CREATE FUNCTION catalog_store.page_size(size integer, what text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF size IS NULL OR size < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s must be 0 or more', what);
    END IF;
    RETURN size;
END
$$;
COMMENT ON FUNCTION catalog_store.page_size IS 'an argument that counts rows, checked';

CREATE FUNCTION catalog_store.utc(at timestamptz) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE RETURN to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"');
COMMENT ON FUNCTION catalog_store.utc IS 'a time as documents show it';
