-- Helpers for other functions: checking arguments, and formatting times.
-- The parameter "what" is the name of the checked argument, for the error message.

-- Every text, text[] and jsonb argument of a public function in SQL must pass through this, directly or by way of
-- required(), choose() or name_list().  src/json/argument_limits.c has the limits.
CREATE FUNCTION catalog_store.limited(value anyelement, what text) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_limited';
COMMENT ON FUNCTION catalog_store.limited IS
    'returns the value, or raises an error if it is over the limit for an argument of its type and name';

CREATE FUNCTION catalog_store.required(value anyelement, what text) RETURNS anyelement
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF value IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('"%s" cannot be null', what);
    END IF;
    RETURN catalog_store.limited(value, what);
END
$$;
COMMENT ON FUNCTION catalog_store.required IS 'returns the value, or raises an error if it is null or over its limit';

CREATE FUNCTION catalog_store.choose(name text, choices text[], what text) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_choose';
COMMENT ON FUNCTION catalog_store.choose IS
    'returns the name if it is one of the choices, or raises an error that suggests the nearest';

CREATE FUNCTION catalog_store.name_list(names text[], what text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF catalog_store.limited(names, what) IS NULL OR EXISTS (SELECT FROM unnest(names) AS n WHERE n IS NULL OR n = '') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('%s cannot be null, or hold a null or empty name', what);
    END IF;
    RETURN ARRAY(SELECT n FROM unnest(names) WITH ORDINALITY AS u (n, i) GROUP BY n ORDER BY min(i));
END
$$;
COMMENT ON FUNCTION catalog_store.name_list IS
    'checks an array of names, and returns it with one dimension and without duplicates';

CREATE FUNCTION catalog_store.page_size(size integer, what text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF size IS NULL OR size < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s must be 0 or more', what);
    END IF;
    RETURN size;
END
$$;
COMMENT ON FUNCTION catalog_store.page_size IS 'returns a number of rows, or raises an error if it is null or negative';

CREATE FUNCTION catalog_store.utc(at timestamptz) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE RETURN to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"');
COMMENT ON FUNCTION catalog_store.utc IS 'formats a time for JSON: ISO 8601 in UTC, with microseconds';
