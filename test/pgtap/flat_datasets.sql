-- Tests that a row or a page of datasets costs about the same number of buffers among 1,000 datasets as among 10,000.
--
-- "spread" is granted every hundredth table.  "grouped" is granted every tenth schema of 10 tables, in the database
-- "mart", which sorts last.  The connection "open" sorts first, so that a page of that reader has a gap in it.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE ROLE spread;
CREATE ROLE grouped;
SELECT catalog_add_connection('estate', 'trino', '{"url": "https://127.0.0.1:9", "paused": true, "governed": true}') AS a,
       catalog_add_connection('open', 'registered') AS b, catalog_register('open', '{"path": ["db", "t"]}') AS c,
       catalog_set_persona('readers', '{spread,grouped}', '{*}') AS d \gset

CREATE FUNCTION public.path_of(n integer) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY[CASE WHEN n % 1000 < 10 THEN 'mart' ELSE 'archive' END, 's' || (n / 10)::text, 't' || n::text];

CREATE PROCEDURE public.grow(first integer, last integer) LANGUAGE sql AS $$
    SELECT catalog_register('estate', jsonb_agg(jsonb_build_object('path', path_of(n), 'columns', '[{"name": "id", "type": "int"}]'::jsonb)))
    FROM generate_series(first, last) n;
    SELECT catalog_grant(mcp_dataset('trino', 'estate', path_of(n)), 'spread', 'read') FROM generate_series(first, last, 100) n;
    SELECT catalog_grant(mcp_space('trino', 'estate', (path_of(n))[:2]), 'grouped', 'read') FROM generate_series(first, last, 1000) n;
    SELECT catalog_apply(mcp_dataset('trino', 'estate', path_of(n)), '{"change_type": "update_description", "detail": "A table"}')
    FROM generate_series(first, last, 3) n;
    INSERT INTO catalog_store.job (finished_at, requested_by, kind, status, target)
    SELECT now(), 'keeper', 'profile', 'succeeded', 't' || n FROM generate_series(first, last) n;
    ANALYZE catalog_store.dataset, catalog_store.space_count, catalog_store.job, catalog_store.connection, catalog_store.subject,
            catalog_store.aspect;
$$;

\ir lib/buffers.psql

CREATE TABLE read AS
SELECT role, 'SELECT * FROM ' || source AS query, NULL::bigint AS small
FROM unnest('{postgres,spread,grouped}'::text[]) AS role, unnest(ARRAY[
    $$catalog.datasets ORDER BY ref LIMIT 4$$,
    $$catalog.datasets ORDER BY ref DESC LIMIT 4$$,
    $$catalog.datasets WHERE ref > 'mcp:dataset:(trino,estate,archive.s5)' ORDER BY ref LIMIT 4$$,
    $$catalog.datasets WHERE ref::text LIKE '%t%' ORDER BY ref LIMIT 4$$,
    $$catalog.datasets WHERE connection = 'open' ORDER BY ref LIMIT 4$$,
    $$catalog.datasets WHERE connection = 'estate' ORDER BY ref LIMIT 4$$,
    $$catalog.datasets WHERE kind = 'registered' ORDER BY ref LIMIT 4$$,
    $$catalog.datasets WHERE name = 't0'$$,
    $$catalog.datasets WHERE path = '{mart,s0,t0}'$$,
    $$catalog.datasets WHERE path = '{mart,s0,t0}' ORDER BY ref LIMIT 4$$,
    $$catalog.datasets WHERE removed ORDER BY ref LIMIT 4$$,
    $$catalog.columns WHERE ref = 'mcp:column:(trino,estate,mart.s0.t0,id)'$$,
    $$catalog.columns WHERE ref IN ('mcp:column:(trino,estate,mart.s0.t0,id)', 'mcp:tag:x')$$,
    $$second_page('datasets', '{"limit": 4}')$$,
    $$second_page('datasets', '{"limit": 4, "order": "ref.desc"}')$$,
    $$second_page('columns', '{"limit": 4}')$$,
    $$second_page('jobs', '{"limit": 4, "order": "id.desc"}')$$,
    $$catalog.jobs WHERE target = 't0' ORDER BY id DESC LIMIT 1$$,
    $$catalog.jobs WHERE status = 'running'$$,
    $$catalog.imports$$,
    $$catalog_resolve('s0.t0')$$,
    $$catalog_resolve('t0')$$,
    $$catalog_browse('estate', '{mart,s0}')$$,
    $$catalog_http.list_tables("limit" => 4)$$,
    $$catalog_http.list_tables('estate', 'archive', "limit" => 4)$$,
    $$catalog_http.list_tables(schema => 'archive', "limit" => 4)$$,
    $$catalog_http.list_tables(schema => 's0', "limit" => 4)$$]) AS source;

-- A reader's counts are not remembered in a transaction that wrote the datasets, so test/t/space_counts.t has those.
INSERT INTO read SELECT 'postgres', 'SELECT * FROM ' || source FROM unnest(ARRAY[
    $$catalog_browse()$$,
    $$catalog_browse('estate')$$,
    $$catalog_fetch('mcp:space:(trino,estate,archive)')$$,
    $$catalog_http.browse('tables', 'estate', 'archive', 's5')$$,
    $$catalog.datasets ORDER BY name LIMIT 4$$,
    $$second_page('datasets', '{"limit": 4, "order": "changed_at.desc"}')$$]) AS source;

CALL grow(0, 999);
UPDATE read SET small = buffers(role, query);
CALL grow(1000, 9999);

-- Reading the whole table of 10,000 datasets takes over 300 buffers.  The 30 allow for one more level in each index.
SELECT cmp_ok(buffers(role, query), '<=', 2 * small + 30, format('%s: %s', role, query)) FROM read;
SELECT is_empty($$SELECT query FROM read WHERE query !~ 'removed|running|imports|schema => .archive'
                  GROUP BY query HAVING NOT bool_or(finds_something(role, query))$$,
                'the reads find something, unless they are meant not to');

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
