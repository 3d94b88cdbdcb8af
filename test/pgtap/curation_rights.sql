-- Tests who may curate, and what a curator with grants on only some datasets can see and change.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

CREATE ROLE curator; CREATE ROLE reader; CREATE ROLE nobody;
SELECT catalog_set_persona('curators', '{curator}', '{*}', capabilities => '{curate}') AS a,
       catalog_set_persona('readers', '{reader}', '{*}') AS b, catalog_alter_connection('lake', '{"governed": true}') AS c,
       catalog_grant(d('sales.orders'), 'curator', 'curate') AS d, catalog_grant(d('sales.refunds'), 'curator', 'read') AS e,
       catalog_grant(s('sales'), 'reader', 'curate') AS f \gset
SELECT catalog_apply(NULL, jsonb_agg(change('add_tag', 'shared') || jsonb_build_object('ref', ref)), '{"note": "hr.pay too"}') ->> 'changeset_id' AS mixed
FROM unnest(ARRAY[d('sales.orders'), d('hr.pay'), c('hr.pay', 'salary')]) AS ref \gset
SELECT put(d('hr.pay'), 'update_description', 'secret') AS hidden,
       catalog_apply(d('sales.orders'), change('add_curated_query', 'q') || jsonb_build_object(
           'query_sql', 'SELECT * FROM hr.pay, sales.orders', 'query_reads', ARRAY[d('hr.pay'), d('sales.orders')])) AS a,
       catalog_define('data_product', jsonb_build_object('name', 'P', 'assets', ARRAY[d('hr.pay'), d('sales.orders')],
                                                         'quality_checks', ARRAY['Pay.salary > 0', 'orders.total > 0'])) AS product \gset

SET ROLE nobody;
SELECT throws_ok($$SELECT put('mcp:tag:shared', 'add_owner', 'x')$$, '42704', NULL, 'without a persona, even a tag is hidden');
SELECT is(catalog_fetch(:'product'), NULL, 'without a persona, a definition is hidden');
SELECT is(catalog.shown_value('domain', jsonb_build_object('ref', :'product')), NULL, 'shown_value() does not reveal its name');

SET ROLE reader;
SELECT ok(NOT catalog_may('curate', d('sales.orders')) AND NOT catalog_may('curate'), 'catalog_may() says that a reader may not curate');
SELECT throws_ok('SELECT ' || call, '42501', NULL, 'without the capability: ' || call)
FROM unnest(ARRAY[$$put(d('sales.orders'), 'add_tag', 'x')$$, $$put('mcp:tag:shared', 'add_owner', 'x')$$,
                  $$catalog_move(d('sales.orders'), d('sales.refunds'))$$, $$catalog_define('tag', '{"name": "x"}')$$,
                  $$catalog_delete_definition('mcp:data_product:p')$$, 'undo(latest())']) AS call;

SET ROLE curator;
SELECT is(ARRAY[catalog_may('curate'), catalog_may('curate', d('sales.orders')), catalog_may('curate', d('sales.refunds')),
                catalog_may('profile', d('sales.orders'))], '{t,t,f,f}', 'catalog_may() says where a curator may curate');
SELECT throws_ok($$SELECT catalog_may('curat')$$, '22023', NULL, 'an unknown capability is an error');
SELECT isnt(put(d('sales.orders'), 'add_owner', 'x'), NULL, 'the capability and the level allow a change');
SELECT is(catalog_fetch(d('sales.orders')) #>> '{aspects,owners,written_by}', 'curator', 'the change is recorded under the caller''s name');
SELECT throws_ok($$SELECT put(d('sales.refunds'), 'add_tag', 'x')$$, '42501', NULL, 'the level read does not allow a change');
SELECT throws_ok($$SELECT put(c('hr.pay', 'salary'), 'add_tag', 'x')$$, '42704', 'dataset "mcp:dataset:(registered,lake,hr.pay)" does not exist');
SELECT throws_ok(format('SELECT undo(%s)', :hidden), '42704', NULL, 'a hidden changeset does not exist');
SELECT throws_ok(format('SELECT undo(%s)', :mixed), '42501', NULL, 'one that is partly hidden cannot be rolled back');
SELECT results_eq(format('SELECT change_count, note FROM catalog.changesets WHERE id IN (%s, %s)', :mixed, :hidden),
                  'VALUES (1::bigint, NULL::text)', 'and shows only its visible part');
SELECT is(catalog_fetch('mcp:tag:shared') -> 'member_count', '1', 'members are counted as far as they are seen');
SELECT throws_ok($$SELECT catalog_delete_definition('mcp:tag:shared')$$, '55000', 'tag "shared" is in use by 1 entity');
SELECT throws_ok($$SELECT catalog_delete_definition('mcp:tag:shared', true)$$, '42501', NULL, 'force does not reach hidden datasets');
SELECT is(val(d('sales.orders'), 'curated_queries'), NULL, 'a query that names a hidden table is hidden');
SELECT is(catalog_fetch(:'product') -> 'quality_checks', '[{"rule": "orders.total > 0", "severity": null}]', 'a rule on a hidden table is hidden');
SELECT catalog_define('data_product', jsonb_build_object('ref', :'product', 'assets', ARRAY[d('sales.refunds')], 'quality_checks', '[]'::jsonb)) AS a \gset
RESET ROLE;
SELECT catalog_set_persona('profilers', '{curator}', '{*}', capabilities => '{profile}') AS a \gset
SET ROLE curator;
SELECT is_empty($$SELECT FROM (SELECT c::text FROM catalog.changes c UNION ALL SELECT a::text FROM catalog.aspects a
                               UNION ALL SELECT catalog_rollback(latest(), '{"dry_run": true}')::text) AS t (line)
                  WHERE line ~* 'pay|salary|secret'$$, 'no value, past or present, names the hidden table');
RESET ROLE;
SELECT is(ARRAY[f -> 'members', f #> '{quality_checks,0,rule}'], ARRAY[jsonb_build_array(d('hr.pay'), d('sales.refunds')), '"Pay.salary > 0"'],
          'replacing a list keeps the items that are hidden from the writer') FROM catalog_fetch(:'product') AS f;
SELECT is(val(d('sales.orders'), 'curated_queries') #>> '{0,name}', 'q', 'a caller who sees all its tables sees the query');

CREATE FUNCTION public.rules(product mcp_ref) RETURNS jsonb LANGUAGE sql
RETURN jsonb_path_query_array(catalog_fetch(product), '$.quality_checks.rule');
SELECT catalog_define('data_product', jsonb_build_object(
           'name', 'Q', 'assets', ARRAY[d('hr.pay'), d('sales.orders')],
           'quality_checks', ARRAY['orders.id > 0', 'salary > 0'])) AS a,
       catalog_define('data_product', jsonb_build_object('ref', 'mcp:data_product:q', 'assets', ARRAY[d('sales.orders')])) AS b \gset
SET ROLE curator;
SELECT is(rules('mcp:data_product:q'), '["orders.id > 0"]', 'a rule on a hidden table stays hidden after the table is no longer an asset');
SELECT throws_ok(format('SELECT catalog_define(%L, %L)', 'data_product', jsonb_build_object('ref', :'product', 'quality_checks', ARRAY[rule])),
                 '22023', format('invalid rule "%s": no one asset of the data product has the table names in it', rule),
                 'the error for a rule does not reveal whether a hidden asset exists')
FROM unnest(ARRAY['pay.salary > 1', 'pax.salary > 1']) AS rule;

-- What a query or a rule reads follows a rename, as the grants do.
RESET ROLE;
SELECT declare('sales.purchases', 'id') AS a,
       catalog_apply(NULL, jsonb_agg(change('add_curated_query', 'mine') || jsonb_build_object(
           'ref', ref, 'query_sql', 'SELECT id FROM sales.orders', 'query_reads', ARRAY[c('sales.orders', 'id')]))) AS b
FROM unnest(ARRAY[d('sales.orders'), d('sales.refunds')]) AS ref \gset
SELECT jsonb_agg(value ORDER BY id) AS stored FROM catalog_store.aspect WHERE value IS NOT NULL \gset
SELECT catalog_move(d('sales.orders'), d('sales.purchases')) ->> 'changeset_id' AS moved \gset
SET ROLE curator;
SELECT is(jsonb_path_query_array(val(ref, 'curated_queries'), '$.name'), '["mine"]', 'after a move, the query shows on ' || ref::text)
FROM unnest(ARRAY[d('sales.purchases'), d('sales.refunds')]) AS ref;
SELECT is(rules('mcp:data_product:q'), '["purchases.id > 0"]', 'after a move, the rule is visible and has the new name');
RESET ROLE;
SELECT undo(:moved) AS a \gset
SELECT is(jsonb_agg(value ORDER BY id), :'stored', 'the rollback restores what they read') FROM catalog_store.aspect WHERE value IS NOT NULL;

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
