-- Tests catalog_search: matching, ranking, highlights, facets, filters, access and the health of the index.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

-- names() gives the names of the hits in order, and top() the first hit.  put() registers a dataset.
CREATE FUNCTION names(query text, filters jsonb DEFAULT '{}') RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(string_agg(hit ->> 'name', ' ' ORDER BY n), '')
        FROM jsonb_array_elements(catalog_search(query, filters) -> 'results') WITH ORDINALITY AS r (hit, n));
CREATE FUNCTION top(query text, filters jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql
RETURN catalog_search(query, filters) #> '{results,0}';
CREATE FUNCTION ref(path text) RETURNS mcp_ref LANGUAGE sql RETURN format('mcp:dataset:(registered,lake,%s)', path)::mcp_ref;
CREATE FUNCTION put(path text[], comment text DEFAULT NULL, columns text[] DEFAULT '{id}') RETURNS jsonb LANGUAGE sql
RETURN catalog_register('lake', jsonb_build_object('path', path, 'comment', comment, 'columns',
    (SELECT jsonb_agg(jsonb_build_object('name', name, 'type', 'text')) FROM unnest(columns) AS name)));
CREATE FUNCTION change(path text, change_type text, detail text, col text DEFAULT NULL) RETURNS jsonb LANGUAGE sql
RETURN catalog_apply(ref(path), jsonb_strip_nulls(jsonb_build_object('change_type', change_type, 'detail', detail, 'column', col)));

\o /dev/null
SELECT catalog_add_connection('lake', 'registered');
SELECT put('{db,crm,BillingAddress}'), put('{db,erp,billing_address}'), put('{db,web,sessions}'),
       put('{db,erp,stock}', NULL, '{partnumber}'), put('{db,erp,phones}', NULL, '{phone_number}'),
       put('{db,sales,orders}'), put('{db,sales,orders_daily}', 'Orders of each day'), put('{db,archive,orders}'),
       put('{db,hr,pay}', 'Salary of each employee', '{salary,bonus}'),
       put('{db,fr,Café_Größe}', 'Übersicht'), put('{db,jp,顧客情報}', '毎月の売上データ'), put('{db,kr,kr}', '고객정보'),
       put('{db,web,HTTPServerLog2024}', 'Sent by GitHub', '{userIDs}'), put('{db,web,notes}', 'a <b>bold</b> & "zany" claim'),
       put('{a.b,c}'), put('{a,b.c}'), put('{db,app,Users}'), put('{db,app,users}'), put('{db,app,???}'),
       put('{db,app,odd}', NULL, ARRAY['say "hi", (x)']), put('{db,app,long}', repeat('filler é ', 500) || 'needle ' || repeat('é', 900));
SELECT catalog_reindex();
\o

-- Words.
SELECT is(names('billing address'), 'BillingAddress billing_address', 'camelCase and snake_case are split');
SELECT is(names('session'), 'sessions', 'words are stemmed');
SELECT is(names('number'), 'phones stock', 'a word is found inside a joined name, below whole words');
SELECT is(names('numbers'), 'phones stock', 'a plural is found there too');
SELECT is(names(query), wanted, query) FROM (VALUES
    ('CAFE grosse', 'Café_Größe'), ('ubersicht', 'Café_Größe'), (U&'cafe\0301', 'Café_Größe'), ('ｓｅｓｓｉｏｎ', 'sessions'),
    ('顧客', '顧客情報'), ('売上', '顧客情報'), ('客', '顧客情報'), ('ﾃﾞｰﾀ', '顧客情報'), ('정보', 'kr'), (normalize('고객', NFD), 'kr'),
    ('http server log 2024', 'HTTPServerLog2024'), ('log ids', 'HTTPServerLog2024'), ('github', 'HTTPServerLog2024'),
    ('PartNumber', 'stock'), ('say "hi", (x)', 'odd'), ('???', '???'), ('!!!', ''), ('hr bonus', 'pay')) AS c (query, wanted);
SELECT is_empty($$SELECT query FROM unnest('{顧客,ubersicht,github,PartNumber,number}'::text[]) query
                  WHERE catalog_search(query) ->> 'fallback' IS NOT NULL$$, 'those queries need no fallback');
SELECT lives_ok(format('SELECT catalog_search(%L)', query), 'no syntax error: ' || left(query, 20))
FROM unnest(ARRAY['"', '''', 'a & | ! (', ':*', '\', 'mcp:dataset:(', 'mcp:dataset:(x', 'mcp:column:(', 'mcp:column:(x,y', '..', '`a', '-x', '%', U&'\0301', '😀',
                  repeat('x', 100000), repeat('Ab', 3000), repeat('a.', 3000), repeat('語', 3000), repeat('ﬃ㍿ǅ', 300),
                  (SELECT string_agg(md5(n::text), ' ') FROM generate_series(1, 200) n)]) AS query;
SELECT is(catalog_search(query) -> 'total', '21', 'an empty query lists everything') FROM unnest(ARRAY['', ' * ', NULL]) AS query;

-- Letter case and word boundaries outside ASCII.
SAVEPOINT before_scripts;
SELECT put('{db,app,scripts}', 'НовыйЗаказ ΟΔΟΣ tailǅem हिन्दी।भाषा') AS a \gset
SELECT jsonb_agg(jsonb_build_array(substring(top(query) #>> '{highlights,description,0}' FROM '<em>(.*)</em>'),
                                   catalog_search(query) -> 'fallback') ORDER BY n) AS marked
FROM unnest('{заказ,οδος,dzem,हिन्दी}'::text[]) WITH ORDINALITY AS q (query, n) \gset
ROLLBACK TO before_scripts;
SELECT is(:'marked'::jsonb, '[["Заказ", null], ["ΟΔΟΣ", null], ["ǅem", null], ["हिन्दी", null]]',
          'capitals and title case start words in any script, and Indic vowel signs do not end them');

-- Exact names.
SELECT count(catalog_record_call('lake', 'SELECT * FROM db.sales.orders_daily')) AS calls FROM generate_series(1, 64) \gset
SELECT cmp_ok((top('daily') #> '{factors,popularity}')::numeric, '>', 0.5, 'calls make a dataset popular');
SELECT is(names('order'), 'orders_daily orders orders', 'popularity raises its rank');
SELECT is(names('orders'), 'orders orders orders_daily', 'but not above an exact name');
SELECT is(top(query) ->> 'ref', ref(path)::text, query) FROM (VALUES
    ('archive.orders', 'db.archive.orders'), ('DB.Sales.Orders', 'db.sales.orders'), ('lake.db.archive.orders', 'db.archive.orders'),
    ('mcp:dataset:(registered,lake,db.archive.orders)', 'db.archive.orders'), ('`db`.`archive`.`orders`', 'db.archive.orders'),
    ('mcp:column:(registered,lake,db.archive.orders,id)', 'db.archive.orders'),
    ('"a.b".c', '"a.b".c'), ('a."b.c"', 'a."b.c"'), ('b.c', 'a."b.c"'), ('Users', 'db.app.Users'), ('users', 'db.app.users')) AS c (query, path);

-- Fallbacks.
SELECT is(ARRAY[names(query), catalog_search(query) ->> 'fallback', catalog_search(query) ->> 'corrections'], wanted, query) FROM (VALUES
    ('emplo', ARRAY['pay', 'prefix', '{}']), ('sesions', ARRAY['sessions', 'spelling', '{"sesions": "sessions"}']),
    ('bonsu', ARRAY['pay', 'spelling', '{"bonsu": "bonus"}']), ('salarybonus', ARRAY['pay', 'spelling', '{"salarybonus": "salary bonus"}']),
    ('notesid', ARRAY['notes', 'spelling', '{"notesid": "notes id"}']),
    ('where is the bonus of each', ARRAY['pay', 'any_word', '{}']), ('a xylophone', ARRAY['', NULL, '{}']),
    ('by whom', ARRAY['HTTPServerLog2024', 'any_word', '{}']),
    ('bonus xylophone', ARRAY['pay', 'any_word', '{}']), ('xylophone', ARRAY['', NULL, '{}'])) AS c (query, wanted);

-- Highlights.
SELECT is(top('zany bold') -> 'highlights', '{"description": ["a &lt;b&gt;<em>bold</em>&lt;/b&gt; &amp; &quot;<em>zany</em>&quot; claim"]}', 'highlights are escaped');
SELECT is(top('salaries') -> 'highlights', '{"columns": ["<em>salary</em>"], "description": ["<em>Salary</em> of each employee"]}', 'highlights are grouped by field');
SELECT is(top('address') #> '{highlights,name}', '["Billing<em>Address</em>"]', 'only the matching part of a name is marked');
SELECT is(top('毎月の') #> '{highlights,description}', '["<em>毎月の</em>売上データ"]', 'overlapping pairs of characters get one mark');
SELECT matches(top('needle') #>> '{highlights,description,0}', '^….{20,60}<em>needle</em> é{50,120}…$', 'a long text is cut');

-- Curation is searchable as soon as it is written.
SAVEPOINT before_zebra;
SELECT change('db.web.sessions', 'update_description', 'zebra') AS a \gset
SELECT is(names('zebra'), 'sessions', 'a description is found at once');
ROLLBACK TO before_zebra;
SELECT is(names('zebra'), '', 'it is not found after a rollback');

\o /dev/null
SELECT catalog_define('glossary_term', '{"name": "Net Revenue", "synonyms": ["turnover"]}'), catalog_define('domain', '{"name": "Commerce"}');
SELECT catalog_write_page('{"title": "Closing the books", "summary": "Each month", "body": "Phone the walrus."}');
SELECT change('db.sales.orders', 'add_glossary_term', 'net-revenue'), change('db.sales.orders', 'set_domain', 'commerce'),
       change('db.sales.orders', 'add_tag', 'Gold'), change('db.sales.orders', 'add_owner', 'team-sales'),
       change('db.sales.orders', 'set_classification', 'INTERNAL'), change('db.sales.orders', 'update_description', 'One row a purchase'),
       change('db.hr.pay', 'add_tag', 'sensitive', 'bonus'), change('db.hr.pay', 'update_description', 'Paid at midwinter', 'bonus');
INSERT INTO catalog_store.dataset_quality SELECT id, 0.97 FROM catalog_store.dataset WHERE path = '{db,sales,orders}';
\o
SELECT is(names('turnover', '{"entity": "dataset"}'), 'orders', 'a synonym finds the datasets that have its term');
SELECT is(names('turnover', '{"entity": "glossary_term"}'), 'Net Revenue', 'a synonym finds the term itself');
SELECT is(names('walrus'), 'Closing the books', 'the body of a page is searched');
SELECT is(names('gold'), 'Gold orders', 'a tag finds itself and the tagged dataset');
SELECT is(names('sensitive midwinter'), 'pay', 'the curation of a column is searched');
SELECT is(top('purchase') - '{score,highlights}'::text[] #- '{factors,text}',
          '{"ref": "mcp:dataset:(registered,lake,db.sales.orders)", "entity": "dataset", "name": "orders", "path": ["db", "sales", "orders"],
            "connection": "lake", "class": "data", "type": "table", "description": "One row a purchase", "tags": ["Gold"], "removed": false, "exact": false,
            "factors": {"popularity": 0, "quality": 0.97, "freshness": 0.5, "completeness": 0.835}}', 'a hit has all its members');
SELECT is(top('walrus') -> 'factors' #- '{text}', '{"popularity": 0, "quality": 0.5, "freshness": 0.5, "completeness": 0.5}', 'unknown factors are neutral');
SELECT is(names('phone'), 'phones Closing the books', 'a name counts for more than a word in a page');
SELECT is_empty($$SELECT hit FROM jsonb_array_elements(catalog_search('order') -> 'results') hit,
                  jsonb_to_record(hit -> 'factors') AS f (text numeric, popularity numeric, quality numeric, freshness numeric, completeness numeric)
                  WHERE abs((hit -> 'score')::numeric - (0.4 * text + 0.25 * popularity + 0.15 * quality + 0.1 * freshness + 0.1 * completeness)) > 0.0002$$,
                'the score is the weighted sum of the factors');
SELECT is(catalog_search('orders') -> 'facets',
          '{"entity": [{"value": "dataset", "count": 3}], "connection": [{"value": "lake", "count": 3}], "type": [{"value": "table", "count": 3}],
            "schema": [{"value": "sales", "count": 2}, {"value": "archive", "count": 1}], "tags": [{"value": "Gold", "count": 1}],
            "owner": [{"value": "team-sales", "count": 1}], "domain": [{"value": "Commerce", "count": 1}],
            "class": [{"value": "data", "count": 3}], "classification": [{"value": "INTERNAL", "count": 1}]}', 'facets');
SELECT is(catalog_search('orders', filters::jsonb) ->> 'total', total::text, filters) FROM (VALUES
    ('{"schema": "sales"}', 2), ('{"schema": "db.sales"}', 2), ('{"schema": ["sales", "archive"]}', 3), ('{"schema": "sales", "tags": ["gold"]}', 1),
    ('{"schema": "archive", "tags": "gold"}', 0), ('{"type": "TABLE", "tags": [], "owner": null}', 3), ('{"domain": "commerce"}', 1),
    ('{"owner": "team-sales", "classification": "internal"}', 1), ('{"connection": "other"}', 0)) AS c (filters, total);
SELECT results_eq($$SELECT ref, name, tags FROM catalog_find('orders', 1)$$, $$VALUES (ref('db.sales.orders'), 'orders', '{Gold}'::text[])$$, 'catalog_find');
SELECT is((SELECT jsonb_agg(catalog_search('', '{}', 1, n) #> '{results,0}' ORDER BY n) FROM generate_series(0, 19) n), catalog_search('') -> 'results', 'paging is stable');
SELECT is(catalog_search('orders', '{}', 20, 2147483647) - 'facets', '{"total": 3, "results": [], "fallback": null, "corrections": {}}', 'a page past the end is empty');

SELECT catalog_define('data_product', '{"name": "Board pack", "domain": "commerce"}') AS a \gset
SELECT catalog_reindex() AS a \gset
SELECT catalog_define('glossary_term', '{"ref": "mcp:glossary_term:net-revenue", "synonyms": ["takings"]}') AS a,
       catalog_define('domain', '{"ref": "mcp:domain:commerce", "name": "Trade"}') AS b \gset
SELECT is(names('takings', '{"domain": "Trade"}') || '/' || names('turnover'), 'orders/', 'a changed definition is indexed again in the datasets that link to it');
SELECT is(names('board', '{"domain": "Trade"}'), 'Board pack', 'and in the definitions that link to it');
SELECT put('{db,hr,pay}', 'Salary of each employee', '{salary}') AS a \gset
SELECT is(names('midwinter'), '', 'the curation of a dropped column is not found');
SELECT is(top('pay') #> '{factors,freshness}', '1', 'a dataset that has just changed is fresh');
SELECT catalog_move(ref('db.sales.orders'), ref('db.archive.orders')) AS a \gset
SELECT is(ARRAY(SELECT ref FROM catalog_find('purchase')), ARRAY[ref('db.archive.orders')], 'moved curation finds the new dataset');
SELECT catalog_move(ref('db.sales.orders_daily'), ref('db.kr.kr')) -> 'changeset_id' AS moved \gset
SELECT ok(top('daily') #> '{factors,popularity}' = '0' AND top('kr') #> '{factors,popularity}' > '0.5', 'a move takes popularity along');
SELECT catalog_rollback(:moved) AS a \gset
SELECT ok(top('kr') #> '{factors,popularity}' = '0' AND top('daily') #> '{factors,popularity}' > '0.5', 'and its rollback brings that back');
SELECT catalog_delete_definition('mcp:tag:gold', true) AS a \gset
SELECT is(names('Gold', '{"entity": "tag"}') || names('', '{"tags": "gold"}'), '', 'a deleted tag is neither a hit nor a filter value');

-- Removed datasets.
SELECT catalog_unregister(ref('db.jp.顧客情報')) AS a \gset
SELECT is(names('顧客情報'), '', 'a removed dataset is not found');
SELECT ok(NOT catalog_search('') #> '{facets,schema}' @> '[{"value": "jp"}]', 'and its schema leaves the facets');
SELECT is(top('顧客', '{"removed": true}') -> 'removed', 'true', 'the filter "removed" includes it');
SELECT is(names('', '{"removed": "only"}'), '顧客情報', 'or selects only removed datasets');

-- Access.
\o /dev/null
CREATE ROLE search_reader;
CREATE ROLE search_stranger;
SELECT catalog_set_persona('readers', '{search_reader}', '{lake}'), catalog_alter_connection('lake', '{"governed": true}'),
       catalog_grant('mcp:space:(registered,lake,db.sales)', 'search_reader', 'discover'), catalog_grant(ref('db.erp.stock'), 'search_reader', 'discover');
\o
SET ROLE search_reader;
SELECT is(names('', '{"entity": "dataset"}'), 'orders_daily orders stock', 'grants on a space and on a dataset');
SELECT is(catalog_search(query), catalog_search('xylophone'), 'no hit, total, facet or correction from what is hidden: ' || query)
FROM unnest('{salary,emplo,emplyee,hr.pay}'::text[]) AS query;
SELECT catalog_search('orders day') AS before \gset
SELECT throws_ok('SELECT catalog_reindex()', '42501');
RESET ROLE;
SELECT put('{db,hr,more_orders}', repeat('orders ', 300)) AS a \gset
SET ROLE search_reader;
SELECT is(catalog_search('orders day'), :'before', 'a hidden dataset changes no score');
RESET ROLE;
SELECT catalog_revoke(ref('db.erp.stock'), 'search_reader') AS a \gset
SET ROLE search_reader;
SELECT is(names('stock'), '', 'a revoke holds at once');
SET ROLE search_stranger;
SELECT is(catalog_search('') -> 'total', '0', 'a role without a persona finds nothing');
RESET ROLE;

-- Arguments and settings.
SELECT throws_like($$SELECT catalog_search('x', '{"tag": "a"}')$$, '%"tag"%');
SELECT throws_ok(format('SELECT catalog_search(%s)', arguments), '22023', NULL, arguments)
FROM unnest(ARRAY[$$'x', '[]'$$, $$'x', '{"tags": 1}'$$, $$'x', '{"tags": [null]}'$$, $$'x', '{"tags": {}}'$$, $$'x', '{"removed": "yes"}'$$,
                  $$'x', '{"entity": "table"}'$$, $$'x', '{}', -1$$, $$'x', '{}', 1, -1$$]) AS arguments;
SELECT throws_ok($$SELECT catalog_search('x', '{}', 1001)$$, '54000');
SET catalog.semantic_provider = noop;
SELECT is(catalog_search('orders') - 'facets', '{"total": 0, "results": [], "fallback": null, "corrections": {}}', 'noop');
RESET catalog.semantic_provider;
SET catalog.search_cache = 0;
SELECT is(names('session') || names('session'), 'sessionssessions', 'search works without a cache');
RESET catalog.search_cache;

SELECT cmp_ok((catalog_health() #> '{search_index,queued}')::int, '>', 0, 'health shows the queue');
SELECT catalog_reindex() AS a \gset
SELECT ok(catalog_health() -> 'search_index' @> '{"built": true, "queued": 0, "lag_seconds": 0, "segments": 1}', 'a reindex empties the queue');

DELETE FROM catalog_store.search_page;
SELECT is(problem, 'segment of the search index differs from its pages', 'damage is reported') FROM (SELECT) one LEFT JOIN catalog_verify() ON true;
SELECT throws_ok($$SELECT catalog_search('orders')$$, 'XX001', 'the search index is damaged');
SELECT catalog_reindex() AS a \gset
SELECT is(names('session'), 'sessions', 'a reindex repairs it');

SELECT catalog_drop_connection('lake') AS a \gset
SELECT is(names('session') || '/' || names('session', '{"removed": true}'), '/sessions', 'the datasets of a dropped connection count as removed');
SELECT catalog_purge('lake') AS a \gset
SELECT is(names('session', '{"removed": true}'), '', 'those of a purged connection are gone');

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
