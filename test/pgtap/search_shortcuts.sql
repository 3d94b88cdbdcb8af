-- Tests two shortcuts of a search: it skips runs of entries that lack a word, and reads its hits by their tuple ids.
BEGIN;
SELECT no_plan();

CREATE FUNCTION names(query text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(hit ->> 'name', ' ' ORDER BY hit ->> 'name') FROM jsonb_array_elements(catalog_search(query) -> 'results') AS hit);
CREATE FUNCTION index_searches() RETURNS bigint LANGUAGE sql
RETURN pg_stat_get_xact_numscans('catalog_store.dataset_pkey'::regclass) + pg_stat_get_xact_numscans('catalog_store.subject_ref_key'::regclass);

\o /dev/null
SELECT catalog_add_connection('lake', 'registered');
SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['db', 'orders_' || n], 'columns', '[]'::jsonb)))
FROM generate_series(1000, 1499) AS n;
SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object('ref', ref, 'change_type', 'add_tag', 'detail', 'own_' || id) ORDER BY id))
FROM catalog_store.dataset;
SELECT catalog_reindex();
\o

SELECT is(count(*), 500::bigint, 'a word of one entry is found wherever that entry is')
FROM generate_series(1000, 1499) AS n WHERE names(n::text) = 'orders_' || n;
SELECT is(names('orders 1300'), 'orders_1300', 'a common word, and then a rare one');
SELECT is(names('1300 orders'), 'orders_1300', 'a rare word, and then a common one');
SELECT is(names('1001 1300 1499'), 'orders_1001 orders_1300 orders_1499', 'any of three rare words');

SELECT index_searches() AS searches \gset
SELECT catalog_search('orders', '{}', 500) AS answer \gset
SELECT is(jsonb_array_length(jsonb_path_query_array(:'answer', '$.results[*].tags[*]')), 500, 'each hit has its tag');
SELECT is(index_searches(), :searches::bigint, 'and was read without searching an index');

CREATE INDEX reversed_datasets ON catalog_store.dataset (id DESC);
CREATE INDEX reversed_subjects ON catalog_store.subject (id DESC);
CLUSTER catalog_store.dataset USING reversed_datasets;
CLUSTER catalog_store.subject USING reversed_subjects;
SELECT is(catalog_search('orders', '{}', 500), :'answer', 'hits are the same after other rows took their places');

SELECT * FROM finish();
ROLLBACK;
