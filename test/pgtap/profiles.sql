-- The figures of a profile, on this database.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql

CREATE TYPE lab.mood AS ENUM ('glad', 'sad');
CREATE TYPE lab.pair AS (a int, b text);
CREATE DOMAIN lab.amount AS numeric(8, 2);
CREATE DOMAIN lab.price AS lab.amount;
CREATE TABLE lab.plain AS
SELECT n AS id, (n * n % 997)::lab.price AS price, CASE WHEN n % 10 > 0 THEN sqrt(n::float8) END AS root, n % 3 AS grade,
       date '2024-01-01' + n AS day, timestamptz '2024-01-01 00:00+02' + n * interval '1.5 s' AS at,
       (ARRAY['red', 'red', 'green', 'ünï', NULL])[n % 5 + 1] AS colour, n % 4 = 0 AS flag, (enum_range(NULL::lab.mood))[n % 2 + 1] AS mood
FROM generate_series(1, 1000) AS n;
CREATE TABLE lab.empty (LIKE lab.plain);
CREATE TABLE lab.nulls AS SELECT p.* FROM generate_series(1, 3) LEFT JOIN lab.empty p ON true;
CREATE TABLE lab.bare AS SELECT FROM generate_series(1, 2);
CREATE TABLE lab."Odd ""name"".%s" (
    "select" float8, "a""b, %d" numeric, "Ünï" float8, tiny float8, big bigint, ids bigint, one int, small real, cash money, "When" date,
    doc json, bin jsonb, list int[], pair lab.pair, bytes bytea, spot point, markup xml, long text, pad char(5), t text, i int, v text);
INSERT INTO lab."Odd ""name"".%s" VALUES
    ('NaN', 1e400, 1.7e308, 1e-300, -9223372036854775808, 9000000000000000001, 7, 1.1, 1.5, 'infinity',
     '{"a": 1}', '1', '{1}', (NULL, NULL), '\x00', '(1,1)', '<a/>', repeat('é', 100000), 'a', 'x', 1, 'x'),
    ('Infinity', 3e400, -1.7e308, 3e-300, 9223372036854775807, 9000000000000000003, 7, 1.3, 2.5, '0044-03-15 BC',
     '{"a": 1}', 'null', '{}', NULL, '\x01', NULL, NULL, '', 'a ', 'x', 1, 'x'),
    (2, 'NaN', NULL, NULL, NULL, NULL, 7, NULL, NULL, '2024-02-29', NULL, NULL, NULL, (1, 'b'), NULL, NULL, NULL, NULL, NULL, 'x', 1, 'x');
SELECT format('CREATE TABLE lab.wide AS SELECT %s FROM generate_series(1, 3) AS n', string_agg(format('n::%s AS c%s', (ARRAY['int2', 'text'])[i % 2 + 1], i), ', '))
FROM generate_series(1, 1600) AS i \gexec
CREATE TABLE lab.extreme (vast, fine) AS VALUES (1e65000, 1e-3000), (9e65535, 3e-3000), (0, 5e-3000);
CREATE TABLE lab.edges (endless, ancient, label) AS
VALUES (date 'infinity', timestamp '0001-01-01 10:00:00.120 BC', E'a "b"\\\n'), ('-infinity', '294276-12-31 23:59:59', NULL);
CREATE TABLE lab.far_dates (day) AS VALUES (date '2026-01-01'), ('2026011-01-01'), ('0044-03-15 BC'), (NULL);
CREATE TABLE lab.notes AS SELECT CASE WHEN n > 1 THEN 'none' ELSE '4111 1111 1111 1111' END AS note FROM generate_series(1, 10) AS n;
CREATE VIEW lab.flawed AS
SELECT id, 1 / (id - 500) AS ratio, colour::int AS parsed, (colour || ' x')::tsquery AS words, colour::regclass AS named, colour FROM lab.plain;
CREATE VIEW lab.broken AS SELECT id FROM lab.plain WHERE 1 / (id - 500) > 0;
CREATE VIEW lab.slow AS SELECT pg_sleep(600)::text AS nap;
CREATE TABLE lab.parted (id int) PARTITION BY HASH (id);
CREATE TABLE lab.part_0 PARTITION OF lab.parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE lab.part_1 PARTITION OF lab.parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO lab.parted SELECT generate_series(1, 50);

-- The rows of each page are alike and the pages differ, which is the worst case for a sample.
CREATE TABLE lab.large WITH (fillfactor = 10) AS
SELECT n AS id, CASE WHEN n > 40000 THEN n / 40000 END AS era, 'k' || n % 7 AS kind FROM generate_series(1, 160000) AS n;
CREATE VIEW lab.large_view AS TABLE lab.large;
SELECT rescan() AS a \gset

SELECT is(catalog_last_profile(t('plain')), NULL, 'there is no profile at first');
SELECT has_members(catalog_fetch(t('plain')), '{"profile": null, "quality": null}', 'and a fetch says so');
SELECT catalog_profile(t('plain')) AS plain \gset
SELECT has_members(:'plain', jsonb_build_object(
           'row_count', 1000, 'column_count', 9, 'size_bytes', pg_table_size('lab.plain'), 'sampled', false, 'estimated', '[]'::jsonb,
           'last_modified', NULL, 'growth_rate', NULL, 'schema_stability', 0), 'the table');
SELECT is(catalog_last_profile(t('plain')), :'plain', 'the profile is stored');
SELECT has_members(catalog_fetch(t('plain')) -> 'profile', jsonb_build_object('row_count', 1000, 'profiled_at', :'plain'::jsonb -> 'profiled_at'), 'a fetch has its summary');

SELECT unnest(ARRAY[
       is((SELECT array_agg(round((c ->> key)::numeric, 8)) FROM unnest('{null_count,distinct_count,min,max,mean,median,stddev}'::text[]) AS key),
          (SELECT array_agg(round(figure, 8)) FROM unnest(figures) AS figure), name || ' agrees with plain aggregates'),
       is(jsonb_path_query_array(c, '$.histogram.buckets.count'), to_jsonb(counts), 'and so does its histogram')])
FROM (VALUES ('id'), ('price'), ('root')) AS columns (name), col(:'plain', name) AS c,
     LATERAL (SELECT ARRAY(SELECT (to_jsonb(p) ->> name)::numeric FROM lab.plain p) AS xs) vals,
     LATERAL (SELECT ARRAY[count(*) - count(x), count(DISTINCT x), min(x), max(x), avg(x), percentile_cont(0.5) WITHIN GROUP (ORDER BY x)::numeric, stddev(x)] AS figures
              FROM unnest(xs) AS x) plain,
     LATERAL (SELECT ARRAY(SELECT (SELECT count(x) FROM unnest(xs) AS x WHERE least(width_bucket(x, figures[3], figures[4], 20), 20) = b)
                           FROM generate_series(1, 20) AS b) AS counts) histogram;
SELECT is(col(:'plain', 'id') #> '{histogram,buckets,19}', '{"min": 950.05, "max": 1000, "count": 50}', 'a bucket has its bounds');

SELECT has_members(col(:'plain', name), expected, name) FROM (VALUES
    ('root', '{"null_ratio": 0.1, "distinct_ratio": 0.9, "top_values": null, "patterns": null}'::jsonb),
    ('grade', '{"median": 1, "top_values": [{"value": 1, "count": 334}, {"value": 0, "count": 333}, {"value": 2, "count": 333}]}'),
    ('day', '{"min": "2024-01-02", "max": "2026-09-27", "mean": null}'),
    ('at', '{"min": "2023-12-31T22:00:01.5Z", "max": "2023-12-31T22:25:00Z"}'),
    ('colour', '{"null_count": 200, "distinct_count": 3, "min_length": 3, "max_length": 5, "patterns": [], "min": null,
                 "top_values": [{"value": "red", "count": 400}, {"value": "green", "count": 200}, {"value": "ünï", "count": 200}]}'),
    ('flag', '{"top_values": [{"value": false, "count": 750}, {"value": true, "count": 250}]}'),
    ('mood', '{"top_values": [{"value": "glad", "count": 500}, {"value": "sad", "count": 500}], "min_length": null}')) AS t (name, expected);

SELECT is_empty(format($$SELECT c FROM jsonb_array_elements(catalog_profile(t(%L)) -> 'columns') AS c WHERE c ? 'error' OR NOT c @> %L$$, name, expected), name)
FROM (VALUES ('empty', '{"null_count": 0, "null_ratio": null, "distinct_count": 0, "min": null, "mean": null, "histogram": null}'),
             ('nulls', '{"null_count": 3, "null_ratio": 1, "distinct_count": 0, "min": null, "mean": null, "min_length": null}'),
             ('wide', '{"null_count": 0, "distinct_count": 3}')) AS t (name, expected);
SELECT is(jsonb_array_length(catalog_last_profile(t('wide')) -> 'columns'), 1600, 'all 1,600 columns');
SELECT has_members(catalog_profile(t('bare')), '{"row_count": 2, "columns": []}', 'no column at all');
SELECT has_members(catalog_profile(t('parted')), '{"row_count": 50, "size_bytes": 16384}', 'partitions count');

SELECT catalog_profile(t('Odd "name".%s')) AS odd \gset
SELECT is(jsonb_path_query_array(:'odd', '$.columns.error'), '[]', 'no odd column fails');
SELECT has_members(col(:'odd', name), expected, name) FROM (VALUES
    ('select', '{"distinct_count": 3, "non_finite_count": 2, "min": 2, "max": 2, "mean": 2, "stddev": null}'::jsonb),
    ('a"b, %d', '{"non_finite_count": 1, "min": 1e400, "mean": 2e400, "median": 2e400, "stddev": 1.4142135623731e400}'),
    ('Ünï', '{"min": -1.7e308, "mean": 0, "stddev": 2.40416305603426e308}'),
    ('tiny', '{"mean": 2e-300, "stddev": 1.4142135623731e-300}'),
    ('big', '{"min": -9223372036854775808, "max": 9223372036854775807, "median": -0.5}'),
    ('ids', '{"mean": 9000000000000000002, "stddev": 1.4142135623731}'),
    ('one', '{"stddev": 0, "histogram": {"buckets": [{"min": 7, "max": 7, "count": 3}]}}'),
    ('small', '{"min": 1.1, "max": 1.3}'), ('cash', '{"mean": 2}'),
    ('When', '{"min": "0044-03-15 BC", "max": "2024-02-29", "non_finite_count": 1}'),
    ('doc', '{"null_count": 1, "distinct_count": 1, "top_values": null, "max_length": null}'),
    ('bin', '{"null_count": 1, "distinct_count": 2}'), ('list', '{"null_count": 1, "distinct_count": 2}'),
    ('pair', '{"null_count": 1, "distinct_count": 2}'), ('bytes', '{"distinct_count": 2, "top_values": null}'),
    ('spot', '{"null_count": 2}'), ('markup', '{"distinct_count": 1}'), ('pad', '{"distinct_count": 1, "max_length": 1}'),
    ('long', '{"min_length": 0, "max_length": 100000}'), ('t', '{"distinct_count": 1}'), ('i', '{"max": 1}')) AS t (name, expected);
SELECT is(length(col(:'odd', 'long') #>> '{top_values,1,value}'), 200, 'a long top value is cut');
SELECT catalog_profile(t('extreme')) AS extreme \gset
SELECT has_members(col(:'extreme', 'vast'), '{"median": 1e65000, "mean": 3e65535, "stddev": null}', 'a figure that overflows is null');
SELECT has_members(col(:'extreme', 'fine'), '{"median": 3e-3000, "mean": null, "stddev": null}', 'and so is one that would be rounded away');
SELECT has_members(data, '{"min": 9000000000000000001, "stddev": null, "histogram": null}', 'or that Trino''s doubles cannot resolve')
FROM catalog_store.column_figures('{"kind": "integer", "was_read": true, "rows": 2, "distinct": 2, "min": "9000000000000000001",
                                    "max": "9000000000000000003", "origin": 9e18, "scale": 1e-300, "sum": 0, "squares": 0, "buckets": {"1": 2}}', 2, NULL);
SELECT has_members(col(catalog_profile(t('far_dates')), 'day'), '{"min": "0044-03-15 BC", "max": "2026011-01-01", "null_count": 1, "error": "absent"}',
                   'a date beyond the last timestamp');
SELECT catalog_profile(t('edges')) AS edges \gset
SELECT has_members(col(:'edges', name), expected, name) FROM (VALUES
    ('endless', '{"non_finite_count": 2, "min": null, "max": null}'::jsonb),
    ('ancient', '{"min": "0001-01-01T10:00:00.12 BC", "max": "294276-12-31T23:59:59"}'),
    ('label', '{"top_values": [{"value": "a \"b\"\\\n", "count": 1}]}')) AS t (name, expected);
SELECT has_members(col(catalog_profile(t('notes')), 'note'),
                   '{"sensitive": null, "top_values": [{"value": "none", "count": 9}, {"value": null, "count": 1, "pattern": "card_number"}]}',
                   'a stray card number is no top value');

SELECT catalog_profile(t('flawed')) AS flawed \gset
SELECT has_members(col(:'flawed', 'ratio'), '{"error": "division by zero", "null_count": null}', 'a column that fails has its error');
SELECT matches(col(:'flawed', name) ->> 'error', '^SQLSTATE ' || state || ' \([^"]*$', 'which quotes no value: ' || name)
FROM (VALUES ('parsed', '22P02'), ('words', '42601'), ('named', '42P01')) AS t (name, state);
SELECT has_members(col(:'flawed', 'id'), '{"max": 1000}', 'and its neighbours have their figures');
SELECT throws_ok($$SELECT catalog_profile(t('broken'))$$, '38000', NULL, 'a table that cannot be read is an error');
SELECT throws_ok($$SELECT catalog_profile(t('slow'), '{"timeout": "200ms"}')$$, '54000', NULL, 'so is one that takes too long');
SELECT lives_ok('SELECT pg_sleep(0.3)', 'and the timer does not fire again');

-- The margins are for 95% confidence.  An error of three margins occurs less than once in a million runs.
SELECT catalog_profile(t('large'), '{"exact_rows": 1000, "sample_rows": 4000}') AS large \gset
SELECT has_members(:'large', '{"sampled": true, "estimated": ["row_count"]}', 'a large table is sampled');
SELECT unnest(ARRAY[
       ok((s -> 'rows')::int BETWEEN 3500 AND 4500 AND (s -> 'ratio_margin')::numeric BETWEEN 0.015 AND 0.03
          AND (s -> 'row_count_margin')::int BETWEEN 1 AND 8000, 'which states its size and error'),
       cmp_ok(abs((p -> 'row_count')::int - 160000), '<=', 3 * (s -> 'row_count_margin')::int, 'the row count is within it'),
       cmp_ok(abs((col(p, 'era') -> 'null_ratio')::numeric - 0.25), '<=', 3 * (s -> 'ratio_margin')::numeric, 'a ratio too'),
       cmp_ok(abs((col(p, 'id') -> 'mean')::numeric - 80000.5), '<=', 3 * (col(p, 'id') -> 'mean_margin')::numeric, 'and a mean'),
       is(col(p, 'id') -> 'distinct_count', p -> 'row_count', 'a key is estimated to be unique'),
       has_members(col(p, 'kind'), '{"distinct_count": 7, "distinct_range": [7, 7]}', 'and a category to have what was seen'),
       ok(col(p, 'id') -> 'estimated' @> '["min", "median", "null_count", "histogram"]', 'each estimate is named')])
FROM (SELECT :'large'::jsonb AS p, :'large'::jsonb -> 'sample' AS s) t;
SELECT has_members(catalog_profile(t('large_view'), '{"exact_rows": 1000, "sample_rows": 1000}'),
                   '{"sampled": true, "row_count": 160000, "estimated": [], "size_bytes": null}', 'a view is counted, and then sampled');
SELECT is(catalog_profile(t('plain'), '{"exact_rows": 1000, "sample_rows": 100}') -> 'sampled', 'false', 'the limit itself is exact');

-- Ten days pass.
UPDATE catalog_store.profile_history SET profiled_at = profiled_at - interval '10 days';
INSERT INTO lab.parted SELECT generate_series(51, 100);
ALTER TABLE lab.parted ADD note text, ADD extra text;
ALTER TABLE lab.parted RENAME TO grown;
SELECT rescan() AS a \gset
SELECT is(round((catalog_profile(t('grown')) -> 'growth_rate')::numeric, 1), 5.0, 'growth comes from earlier profiles, also under an earlier name');
ALTER TABLE lab.grown DROP note, ALTER extra TYPE varchar(3);
SELECT has_members(col(catalog_profile(t('grown')), 'note'), '{"error": "the table no longer has this column"}', 'a column dropped since the scan');
SELECT rescan() AS a \gset
SELECT is(catalog_profile(t('grown')) -> 'schema_stability', '2', 'stability counts the changes of columns');
ALTER TABLE lab.grown RENAME TO ripe;
SELECT rescan() AS a \gset
SELECT is(catalog_profile(t('ripe')) -> 'schema_stability', '2', 'also under an earlier name');

UPDATE catalog_store.profile_history SET profiled_at = profiled_at - interval '400 days' WHERE profiled_at < now();
SELECT catalog_profile(t('bare')) AS a \gset
SELECT is(ARRAY(SELECT DISTINCT (mcp_ref_path(dataset))[3] FROM catalog.profile_history ORDER BY 1), '{bare,grown,ripe}', 'old history goes');
SELECT isnt(catalog_last_profile(t('plain')), NULL, 'but not a last profile');

SELECT catalog_add_connection('up', 'registered') AS a, catalog_register('up', '{"path": ["t"]}') AS b,
       catalog_register('here', jsonb_build_object('path', ARRAY[current_database()::text, 'catalog_store', 'secret'])) AS c \gset
SELECT throws_ok('SELECT catalog_' || call, state, NULL, call) FROM (VALUES
    ($$profile(NULL)$$, '22023'), ($$profile('mcp:tag:x')$$, '22023'), ($$profile(t('absent'))$$, '42704'),
    ($$profile(t('plain'), '[]')$$, '22023'), ($$profile(t('plain'), '{"timeuot": "1s"}')$$, '22023'),
    ($$profile(t('plain'), '{"timeout": "soon"}')$$, '22023'), ($$request_profile(t('plain'), '{"sample_rows": 1}')$$, '22023'),
    ($$request_profile(t('plain'), '{"exact_rows": -1}')$$, '22023'), ($$profile(t('parted'))$$, '55000'),
    ($$profile('mcp:dataset:(registered,up,t)')$$, '55000'),
    ($$profile(mcp_dataset('postgres', 'here', ARRAY[current_database()::text, 'catalog_store', 'secret']))$$, '55000')) AS t (call, state);

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT catalog_drop_connection('here') AS a, catalog_purge('here') AS b \gset
SELECT is_empty('SELECT * FROM catalog_verify() UNION ALL SELECT kind, target FROM catalog.jobs', 'nor after a purge, which takes the jobs too');
SELECT * FROM finish();
ROLLBACK;
