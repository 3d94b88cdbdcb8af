-- The baseline for an exact profile: one grouped query for each column, with the same work_mem that a profile uses.
-- The queries are generated into a file first, so that only running them is timed.  Their results go to "by_hand".
SET work_mem = '64MB';
SET jit = off;
SET timezone = 'UTC';
CREATE TABLE IF NOT EXISTS by_hand (name text, figures jsonb);
TRUNCATE by_hand;

SELECT format($query$
    WITH g AS (SELECT %1$I %2$s AS v, count(*) AS n FROM facts GROUP BY 1),
         t AS MATERIALIZED (SELECT coalesce(sum(n) FILTER (WHERE v IS NULL), 0) AS null_count, count(v) AS distinct_count, %3$s FROM g)
    SELECT %1$L AS name, to_jsonb(t) || jsonb_build_object(%4$s) AS figures FROM t \gset
    INSERT INTO by_hand VALUES (:'name', :'figures');$query$, attname, CASE WHEN typname = 'text' THEN 'COLLATE "C"' END,
    CASE typcategory
        WHEN 'N' THEN format('min(v), max(v), sum(n) FILTER (WHERE v IS NOT NULL)::int8 AS present, sum(v::%1$s * n) AS total, sum(v::%1$s * v * n) AS squares', number)
        WHEN 'D' THEN 'min(v), max(v)'
        WHEN 'S' THEN 'min(length(v)) AS min_length, max(length(v)) AS max_length'
        ELSE 'count(*) AS groups' END,
    concat_ws(', ',
        CASE WHEN typcategory = 'N' THEN format($$
            'mean', total / present, 'stddev', sqrt((squares - total * total / present) / (present - 1)),
            'median', (SELECT (min(v) FILTER (WHERE through >= (present + 1) / 2) + min(v) FILTER (WHERE through > present / 2)) / 2.0
                       FROM (SELECT v, sum(n) OVER (ORDER BY v ROWS UNBOUNDED PRECEDING)::int8 AS through FROM g WHERE v IS NOT NULL) r),
            'buckets', (SELECT jsonb_agg(n ORDER BY b) FROM (
                SELECT least(width_bucket(v::%1$s, t.min, t.max, 20), 20) AS b, sum(n) AS n FROM g WHERE v IS NOT NULL GROUP BY 1) h)$$, number) END,
        CASE WHEN typcategory IN ('S', 'B') OR attname = 'quantity' THEN $$
            'top_values', (SELECT jsonb_agg(jsonb_build_object('value', v, 'count', n)) FROM (
                SELECT v, n FROM g WHERE v IS NOT NULL ORDER BY n DESC, v LIMIT 10) top)$$ END,
        CASE WHEN typcategory = 'S' THEN $$
            'pattern_counts', (SELECT coalesce(jsonb_agg(n) FILTER (WHERE pattern IS NOT NULL), '[]') FROM (
                SELECT CASE WHEN v LIKE '%://%' AND v ~ '^[a-z]+://\S+$' THEN 'url'
                            WHEN v LIKE '%@%' AND v ~ '^[^@\s]+@[^@\s]+\.[a-z]{2,}$' THEN 'email'
                            WHEN length(v) = 36 AND v ~ '^[0-9a-f-]+$' THEN 'uuid'
                            WHEN length(v) = 11 AND v ~ '^\d{3}-\d\d-\d{4}$' THEN 'ssn'
                            WHEN v >= '2' AND v < '7' AND v ~ '^[0-9 -]{13,23}$' THEN 'card_number'
                            WHEN v >= 'A' AND v < '[' AND length(v) >= 15 AND v ~ '^[A-Z]{2}\d\d[A-Z0-9 ]+$' THEN 'iban'
                            WHEN v LIKE '%.%' AND v ~ '^\d{1,3}(?:\.\d{1,3}){3}$' THEN 'ip_address'
                            WHEN v < ':' AND v ~ '^(?:\+[0-9 ()-]{8,22}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})$' THEN 'phone' END AS pattern, sum(n) AS n
                FROM g GROUP BY 1) p)$$ END))
FROM pg_attribute JOIN pg_type ON oid = atttypid, LATERAL (SELECT CASE typname WHEN 'numeric' THEN 'numeric' ELSE 'float8' END AS number) n
WHERE attrelid = 'facts'::regclass AND attnum > 0 ORDER BY attnum
\g by_hand.tmp

\timing on
\i by_hand.tmp
