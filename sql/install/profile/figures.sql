-- Computing a column's profile, such as its mean and its most frequent values, from the raw counts and sums that its
-- source returned.
--
-- The argument "m" of these functions is a JSON object of those raw figures. FigureColumn in dialects/profile_sql.h
-- describes each. profile/results.c builds the object, and profile/measure.c adds the column's name, type and kind. The
-- kind says how the column was measured; see ColumnKind in the same header.

CREATE FUNCTION catalog_store.significant(x numeric) RETURNS numeric
LANGUAGE sql STABLE PARALLEL SAFE
RETURN trim_scale(translate(to_char(x, '9.99999999999999EEEE'), ' ', '')::numeric);
COMMENT ON FUNCTION catalog_store.significant IS 'a number rounded to 15 significant digits';

CREATE FUNCTION catalog_store.share(part numeric, whole numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN trim_scale(round(part / nullif(whole, 0), 9));
COMMENT ON FUNCTION catalog_store.share IS 'part / whole, rounded to nine places; NULL if whole is 0';

-- "finite" is the number of measured rows with a finite value. "weight" is the number of the table's rows that each
-- measured row represents. For "margin_factor", see column_figures().
--
-- To avoid overflow, the source does not sum the values themselves: "sum" is the sum of (value - origin) / scale, and
-- "squares" is the sum of the squares of those terms. The histogram has 20 buckets of equal width.
CREATE FUNCTION catalog_store.number_figures(m jsonb, finite numeric, weight numeric, margin_factor numeric) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    lo CONSTANT numeric := trim_scale((m ->> 'min')::numeric);
    hi CONSTANT numeric := trim_scale((m ->> 'max')::numeric);
    scale CONSTANT numeric := coalesce((m ->> 'scale')::numeric, 1);
    total CONSTANT numeric := (m ->> 'sum')::numeric;
    squares CONSTANT numeric := (m ->> 'squares')::numeric;
    magnitude CONSTANT numeric := greatest(abs(lo), abs(hi));

    -- Numeric division keeps at most 1,000 digits after the point, too few for the variance of a range this narrow.
    is_too_fine CONSTANT boolean := hi > lo AND hi - lo < 1e-450;

    -- A source that returns a scale computes with doubles, which cannot distinguish long numbers that are very close.
    is_imprecise CONSTANT boolean := m ? 'scale' AND hi > lo AND hi - lo < magnitude * 1e-10
                                   AND (m ->> 'kind' = 'decimal' OR (m ->> 'kind' = 'integer' AND magnitude > 2 ^ 53::numeric));
    -- A numeric has at most 131,072 digits before the point, so squares above 1e131000 could overflow here.
    stddev CONSTANT numeric := CASE
        WHEN finite < 2 OR is_too_fine OR is_imprecise OR squares > 1e131000 THEN NULL
        WHEN lo = hi THEN 0
        ELSE catalog_store.significant(scale * sqrt(greatest(squares * finite - total * total, 0) / (finite * (finite - 1)))) END;
BEGIN
    RETURN jsonb_build_object(
        'min', lo, 'max', hi, 'stddev', stddev,
        'mean', least(greatest(trim_scale((m ->> 'origin')::numeric + catalog_store.significant(scale * total / finite)), lo), hi),
        'median', trim_scale(((m ->> 'low_middle')::numeric + (m ->> 'high_middle')::numeric) * 0.5),
        'histogram', jsonb_build_object('buckets', (
            SELECT jsonb_agg(jsonb_build_object(
                       'min', trim_scale(lo + (hi - lo) * (b - 1) * 0.05), 'max', trim_scale(lo + (hi - lo) * b * 0.05),
                       'count', round(coalesce((m -> 'buckets' ->> b::text)::numeric, 0) * weight)) ORDER BY b)
            FROM generate_series(1, CASE WHEN lo = hi THEN 1 ELSE 20 END) AS b)))
        || jsonb_strip_nulls(jsonb_build_object('mean_margin', catalog_store.significant(margin_factor * stddev)))
        || CASE WHEN is_too_fine THEN '{"mean": null}' WHEN is_imprecise THEN '{"histogram": null}' ELSE '{}' END::jsonb;
END
$$;
COMMENT ON FUNCTION catalog_store.number_figures IS 'the minimum, maximum, mean, median, deviation and histogram of a numeric column that has a finite value';

-- For example, 2024-05-01T10:00:00.500000 becomes 2024-05-01T10:00:00.5. The kind "instant" is a timestamp with a time
-- zone, which the source gives in UTC.
CREATE FUNCTION catalog_store.iso_time(kind text, measured text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE kind WHEN 'date' THEN replace(measured, 'T00:00:00', '')
       ELSE regexp_replace(measured, '(:\d\d)(?:(\.\d*[1-9])0*|\.0+)?( BC)?$', '\1\2' || CASE kind WHEN 'instant' THEN 'Z' ELSE '' END || '\3') END;
COMMENT ON FUNCTION catalog_store.iso_time IS 'a source''s date or time in one format: without trailing zeros, and with Z if it has a time zone';

-- "margin_factor" is NULL if all rows were read. For a sample it is 1.96 / sqrt(effective number of rows), which turns
-- a standard deviation into the margin of error of a mean.
CREATE FUNCTION catalog_store.column_figures(m jsonb, row_count bigint, margin_factor numeric, OUT figures jsonb, OUT data jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind CONSTANT text := m ->> 'kind';
    seen CONSTANT numeric := coalesce((m ->> 'rows')::numeric, 0);
    nulls CONSTANT numeric := coalesce((m ->> 'nulls')::numeric, 0);
    present CONSTANT numeric := seen - nulls;
    weight CONSTANT numeric := CASE WHEN margin_factor IS NULL THEN 1 ELSE greatest(row_count / nullif(seen, 0), 1) END;
    singles CONSTANT numeric := coalesce((m ->> 'singles')::numeric, 0);
    different CONSTANT numeric := coalesce((m ->> 'distinct')::numeric, 0);

    -- Estimate the table's distinct values from those in the sample ("different") and those that occur only once in it
    -- ("singles"). This is the estimator of Haas and Stokes, which ANALYZE also uses.
    distinct_count CONSTANT numeric := CASE WHEN different = 0 THEN 0 ELSE round(present * different / (present - singles + singles / weight)) END;
    finite numeric := (m ->> 'finite')::numeric;
BEGIN
    figures := jsonb_build_object('name', m -> 'name', 'type', m -> 'type') || jsonb_strip_nulls(jsonb_build_object('error', m -> 'error'));
    data := '{}';
    IF NOT (m -> 'was_read')::boolean OR (seen = 0 AND row_count > 0) THEN
        RETURN;
    END IF;
    figures := figures || jsonb_build_object('null_count', round(nulls * weight), 'null_ratio', catalog_store.share(nulls, seen));
    -- The kind "nulls" means that only the nulls could be counted.
    IF kind = 'nulls' THEN
        RETURN;
    END IF;
    figures := figures || jsonb_build_object('distinct_count', distinct_count, 'distinct_ratio', catalog_store.share(distinct_count, seen * weight));
    IF margin_factor IS NOT NULL THEN
        figures := figures || jsonb_build_object('distinct_range', ARRAY[different, greatest(round(different + singles * (weight - 1)), distinct_count)]);
    END IF;

    IF kind IN ('integer', 'float', 'decimal') THEN
        finite := coalesce((SELECT sum(n::numeric) FROM jsonb_each_text(m -> 'buckets') AS b (bucket, n)), 0);
        data := CASE WHEN finite > 0 THEN catalog_store.number_figures(m, finite, weight, margin_factor) ELSE data END;
    ELSIF kind IN ('date', 'timestamp', 'instant') THEN
        finite := CASE WHEN m ? 'finite' THEN coalesce(finite, 0) ELSE present END;
        data := jsonb_build_object('min', catalog_store.iso_time(kind, m ->> 'min'), 'max', catalog_store.iso_time(kind, m ->> 'max'));
    END IF;
    IF finite < present THEN
        figures := figures || jsonb_build_object('non_finite_count', round((present - finite) * weight));
    END IF;

    -- Each element of m -> 'top' is [value, number of rows, name of the pattern that the value matches].
    IF kind IN ('text', 'boolean', 'category') OR (kind = 'integer' AND different <= 20) THEN
        data := data || jsonb_build_object('top_values', ARRAY(
            SELECT jsonb_build_object(
                'value', CASE WHEN kind IN ('integer', 'boolean') THEN (top ->> 0)::jsonb ELSE top -> 0 END,
                'count', round((top ->> 1)::numeric * weight))
                -- Hide each value that looks sensitive, even if there are too few to mark the whole column.
                || CASE WHEN top ->> 2 IN (SELECT k.kind FROM catalog_store.sensitive_kind k WHERE k.classification = 'RESTRICTED')
                        THEN jsonb_build_object('value', NULL, 'pattern', top -> 2) ELSE '{}' END
            FROM jsonb_array_elements(m -> 'top') AS top
            WHERE weight = 1 OR (top ->> 1)::numeric > 1));     -- a value that a sample has only once may not be frequent at all
    END IF;
    IF kind IN ('text', 'category') THEN
        figures := figures || jsonb_build_object('patterns', ARRAY(
            SELECT jsonb_build_object('pattern', pattern, 'count', round(n::numeric * weight), 'percentage', catalog_store.share(n::numeric, present))
            FROM jsonb_each_text(m -> 'patterns') AS p (pattern, n)
            ORDER BY n::numeric DESC, pattern));
    END IF;
    IF kind = 'text' THEN
        figures := figures || jsonb_build_object('min_length', m -> 'min_length', 'max_length', m -> 'max_length');
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.column_figures IS 'a column''s profile; "data" has the figures that reveal its values, and "figures" has the rest';
