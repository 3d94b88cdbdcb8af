-- Compares the stored profile with the baseline's results.  Returns the number of figures compared, and the names of
-- those that differ.
SET timezone = 'UTC';
SELECT count(*), string_agg(name || '.' || key, ' ') FILTER (WHERE NOT coalesce(CASE
           WHEN key IN ('mean', 'stddev', 'median') THEN abs(ours::numeric / theirs::numeric - 1) < 1e-9
           WHEN name = 'created_at' AND key IN ('min', 'max') THEN (ours #>> '{}')::timestamptz = (theirs #>> '{}')::timestamptz
           ELSE ours = theirs END, false))
FROM jsonb_array_elements(catalog_last_profile('mcp:dataset:(postgres,here,bench.public.facts)') -> 'columns') AS c
JOIN by_hand ON name = c ->> 'name'
CROSS JOIN jsonb_each(figures - '{present,total,squares,groups}'::text[]) AS f (key, theirs)
CROSS JOIN LATERAL (SELECT CASE key WHEN 'buckets' THEN jsonb_path_query_array(c, '$.histogram.buckets.count ? (@ > 0)')
                                    WHEN 'pattern_counts' THEN jsonb_path_query_array(c, '$.patterns.count') ELSE c -> key END AS ours) o
WHERE (name, key) <> ('email', 'top_values');   -- the profile withholds the values of a sensitive column
