-- Tests what a session keeps of the search index when that exceeds catalog.search_cache.
BEGIN;
SELECT no_plan();

CREATE FUNCTION reads(store_table text) RETURNS bigint LANGUAGE sql
RETURN (SELECT idx_tup_fetch FROM pg_stat_xact_all_tables WHERE schemaname = 'catalog_store' AND relname = store_table);
CREATE FUNCTION answers() RETURNS jsonb LANGUAGE sql
RETURN (SELECT jsonb_agg(catalog_search(query) ORDER BY query) FROM unnest('{orders,1234,amount,ordres,1}'::text[]) AS query);

\o /dev/null
SELECT catalog_add_connection('lake', 'registered');
SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['db', 'orders_' || n], 'comment', md5(n::text),
                                                             'columns', '[{"name": "netamount", "type": "text"}]'::jsonb)))
FROM generate_series(1, 2000) AS n;
SELECT catalog_reindex();
SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['db', 'queued_' || n], 'columns', '[]'::jsonb)))
FROM generate_series(1, 100) AS n;
\o

SELECT answers() AS cached \gset
SELECT reads('search_page') AS pages \gset
SELECT is(answers(), :'cached', 'searches are repeatable');
SELECT is(reads('search_page'), :pages::bigint, 'and read no page again if all fit the cache');

SET catalog.search_cache = '64kB';
SELECT is(answers(), :'cached', 'a small cache gives the same answers');
SELECT cmp_ok(reads('search_page'), '>', :pages::bigint, 'for which pages are read again');

SET catalog.search_cache = 0;
SELECT is(answers(), :'cached', 'and so does none');

SELECT reads('dataset') AS datasets \gset
SELECT is(catalog_search('queued', '{}', 0) -> 'total', '100', 'queued changes are found');
SELECT is(reads('dataset'), :datasets::bigint, 'without being indexed again');

SELECT * FROM finish();
ROLLBACK;
