-- Rules, their runs and incidents, the score, and a data product's health.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql

CREATE TABLE lab.orders AS
SELECT n AS id, CASE WHEN n > 2 THEN n ELSE -n END::numeric AS amount, nullif(n, 10) AS "Customer", 'c' || n AS code, n < 4 AS paid,
       date '2024-01-01' + n AS day
FROM generate_series(1, 10) AS n;
CREATE TABLE lab.items AS SELECT 1 AS id, 1 AS quantity;
CREATE ROLE curator; CREATE ROLE steward; CREATE ROLE reader;
SELECT rescan() AS a, catalog_set_persona('curators', '{curator}', '{*}', capabilities => '{curate}') AS b,
       catalog_set_persona('stewards', '{steward}', '{*}', capabilities => '{curate,profile}') AS c,
       catalog_set_persona('readers', '{reader}', '{*}') AS d \gset
SELECT catalog_define('data_product', jsonb_build_object('name', 'Sales', 'assets', ARRAY[t('orders'), t('items')],
           'sla', '{"freshness": "< 1 hour", "availability": "99.9%", "quality_score": "> 0.95"}'::jsonb)) AS sales \gset

CREATE FUNCTION public.set_rules(rules jsonb) RETURNS bigint LANGUAGE sql BEGIN ATOMIC
    SELECT catalog_define('data_product', jsonb_build_object('ref', 'mcp:data_product:sales', 'quality_checks', rules));
    SELECT max(id) FROM catalog.changesets;
END;
CREATE FUNCTION public.health() RETURNS jsonb LANGUAGE sql RETURN catalog_fetch('mcp:data_product:sales') -> 'health';
CREATE FUNCTION public.incidents(name text = 'orders') RETURNS jsonb LANGUAGE sql
RETURN jsonb_path_query_array(catalog_fetch(t(name)), '$.aspects.incidents.value.status');

SELECT throws_like(format('SELECT set_rules(%L)', jsonb_build_array(rule)), '%' || cause || '%', 'refused: ' || left(rule, 60)) FROM (VALUES
    ('amount > (SELECT 1)', 'subquery'), ('amount IN (SELECT 1)', 'subquery'), ('EXISTS (SELECT)', 'subquery'), ('amount IN (TABLE x)', 'subquery'),
    ('pg_sleep(amount) IS NULL', 'may not call'), ('lab.f(amount)', 'may not call'), ('"abs"(amount) > 0', 'may not call'),
    ('sum(amount) > 0', 'may not call'), ('amount > 0; SELECT 1', 'one expression'), ('amount > 0) OR (true', 'closes nothing'),
    ('amount > 0 FROM x', 'one expression'), ('amount > 0, true', 'one expression'), ('amount > $1', 'expected a column or a value'),
    ('code = E''a''', 'plain single quotes'), ('code = $$a$$', 'plain single quotes'), ('code::regclass IS NULL', 'expected bigint'),
    ('amount @> 1', 'one expression'), ('amount + 1', 'true or false'), ('amount', 'not boolean'), ('paid AND code', 'not boolean'),
    ('paid OR 1', 'true or false'), ('amount >', 'expected a column or a value'), ('1 = 1', 'names no column'), ('id > 0', 'fits both'),
    ('orders.amont > 0', 'no column "amont"'), ('orders.pg_column_size > 0', 'no column'), ('refunds.id > 0', 'no one asset'),
    ('orders.id = items.id', 'no one asset'), (repeat('(', 300) || 'paid' || repeat(')', 300), 'nesting'),
    (repeat('(', 20) || 'paid' || repeat(' BETWEEN true AND true)', 20), 'nested too deeply'),
    (repeat('(', 12) || 'paid' || repeat(' NOT IN (paid, paid, paid))', 12), 'nested too deeply'),
    ('code = ''' || repeat('x', 4000) || '''', 'at most 4000 bytes')) AS t (rule, cause);
SELECT throws_like($$SELECT set_rules('[{"rule": "paid", "severity": "critcal"}]')$$, '%"critical"%', 'a mistyped severity');
SELECT throws_ok(format('SELECT catalog_define(%L, %L)', 'data_product', jsonb_build_object('name', 'X', 'sla', sla)), '22023', NULL, 'refused: ' || sla::text)
FROM unnest(ARRAY['{"freshness": "soon"}', '{"freshness": "> 1h"}', '{"availability": "101%"}', '{"quality_score": "< 0.5"}']::jsonb[]) AS sla;

-- SLAs, settings and options share one grammar of durations.
SELECT is(catalog_store.sla_bound('freshness', target), seconds, 'the freshness target ' || target) FROM (VALUES
    ('1w', 604800), ('<= 2 Weeks', 1209600), ('<1H 30 mins', 5400), ('2 hrs5secs', 7205), ('DAILY', 86400), ('0.1h', 360),
    ('1500ms', 1.5), ('1.0004s', 1.0004), ('999999999.5 weeks', 604799999697600), (U&'1\2003day', 86400),
    ('', NULL), ('<', NULL), ('1', NULL), ('.5h', NULL), ('1h <', NULL), ('1 month', NULL), ('daily 1h', NULL)) AS t (target, seconds);
SELECT catalog_update_settings('{"scan_interval": "1w"}') AS a \gset
SELECT is(duration, '7 days', 'a week is a valid scan interval') FROM catalog_store.current_scan_interval;
SELECT catalog_update_settings('{"scan_interval": "Hourly"}') AS a \gset
SELECT is(duration, '1 hour', 'and so is "Hourly"') FROM catalog_store.current_scan_interval;

CREATE TABLE examples (rule text, failing int);
\ir lib/rules.psql
SELECT set_rules(jsonb_agg(rule)) AS a FROM examples \gset
SELECT is((c -> 'failing_rows')::text, failing::text, rule || coalesce(': ' || (c ->> 'error'), ''))
FROM examples LEFT JOIN jsonb_array_elements(catalog_run_checks(t('orders')) -> 'checks') AS c ON c ->> 'rule' = rule;
SELECT is(incidents(), '[]', 'only a critical rule raises an incident');

SET ROLE curator;
SELECT throws_ok($$SELECT set_rules('["amount > 1"]')$$, '42501', NULL, 'writing a rule takes the right to profile');
SELECT throws_ok($$SELECT set_rules('[{"rule": "paid", "severity": "low"}]')$$, '42501', NULL, 'so does changing one');
SELECT set_rules('["paid"]') AS removed \gset
SELECT throws_ok(format('SELECT catalog_rollback(%s)', :removed), '42501', NULL, 'and bringing one back by a rollback');
SELECT catalog_delete_definition(:'sales') -> 'changeset_id' AS deleted \gset
SELECT is(catalog_fetch(t('orders')) -> 'quality' -> 'checks', '[]', 'a deleted product''s results leave the dataset');
SELECT throws_ok(format('SELECT catalog_rollback(%s)', :deleted), '42501', NULL, 'or by undoing its deletion');
SET ROLE steward;
SELECT lives_ok(format('SELECT catalog_rollback(%s)', :deleted), 'a role with the capability profile may undo it');

SELECT set_rules('[{"rule": "orders.amount > 0", "severity": "CRITICAL"}, {"rule": "orders.id IS NOT NULL"}, {"rule": "quantity > 0"}]') AS a \gset
SELECT is(jsonb_path_query_array(health(), '$.checks.status'), '["pending", "pending", "pending"]', 'new rules are pending');
SELECT has_members(health(), '{"score": null}', 'and there is no score');
SELECT catalog_run_checks(:'sales') AS report \gset
SELECT has_members(:'report', '{"status": "failed", "score": 0.76, "skipped": []}', 'a product''s score is the mean of its assets''');
SELECT has_members(catalog_fetch(t('orders')) -> 'quality', '{"score": 0.52, "completeness": null}', '(8 * 0.5 * 0.8 + 2) / 10');
SELECT has_members(health() #> '{checks,0}', jsonb_build_object('status', 'failed', 'failing_rows', 2, 'total_rows', 10, 'dataset', t('orders')), 'a result');
SELECT is(health() -> 'sla' #- '{freshness,as_of}' #- '{freshness,actual}', '{
    "freshness": {"target": "< 1 hour", "met": null}, "availability": {"target": "99.9%", "actual": 1, "met": true, "runs": 3},
    "quality_score": {"target": "> 0.95", "actual": 0.76, "met": false}}', 'the SLAs');
SELECT catalog_run_checks(:'sales') AS a, catalog_profile(t('orders')) AS b \gset
SELECT is(incidents(), '["open"]', 'a critical rule raises one incident, however often it fails');
SELECT is(catalog_fetch(t('orders')) #> '{quality,score}', to_jsonb(round(0.8 * 0.52 + 0.2 * 59 / 60, 4)), 'a profile adds completeness');
SELECT catalog_search('orders', '{"entity": "dataset"}') #> '{results,0,factors}' AS factors \gset
SELECT is(round((:'factors'::jsonb -> 'quality')::numeric, 1), 0.6, 'search ranks by the score');

RESET ROLE;
UPDATE lab.orders SET amount = abs(amount);
INSERT INTO lab.items VALUES (2, 2);
SELECT is(catalog_run_checks(:'sales') ->> 'status', 'passed', 'the checks pass once the rows are corrected');
SELECT is(incidents(), '["resolved"]', 'which resolves the incident');
SELECT is(jsonb_path_query_array(health(), '$.sla.*.met'), '[true, true, true]', 'and meets every SLA, since both tables were seen to change');
SELECT results_eq($$SELECT failing_rows FROM catalog.check_runs WHERE severity = 'CRITICAL' ORDER BY run$$, '{2,2,0}'::bigint[], 'the history');
UPDATE catalog_store.dataset_health SET changed_after = changed_after - interval '2 hours', changed_before = changed_before - interval '2 hours';
SELECT is(catalog_run_checks(:'sales') #> '{health,sla,freshness,met}', 'false', 'two hours without a change miss the freshness');

UPDATE lab.orders SET amount = 0 WHERE id = 1;
SELECT catalog_run_checks(t('orders')) AS a \gset
SELECT is(incidents(), '["resolved", "open"]', 'a new failure is a new incident');

ALTER TABLE lab.orders RENAME TO "Purchases";
SELECT rescan() AS a \gset
SELECT is(catalog_run_checks(:'sales') #>> '{skipped,0,reason}', 'it was removed', 'a removed asset is skipped');
SET ROLE curator;
SELECT throws_ok($$SELECT catalog_move(t('orders'), t('Purchases'))$$, '42501', NULL, 'moving a rule to another table writes it');
RESET ROLE;
SELECT catalog_move(t('orders'), t('Purchases')) AS a \gset
ALTER TABLE lab."Purchases" RENAME amount TO total;
SELECT rescan() AS a \gset
SELECT is(jsonb_path_query_array(catalog_run_checks(t('Purchases')), '$.checks.status'), '["error", "passed"]', 'a rule that lost its column fails alone');
SELECT catalog_move(mcp_column(t('Purchases'), 'amount'), mcp_column(t('Purchases'), 'total')) AS a \gset
SELECT has_members(catalog_run_checks(:'sales') #> '{health,checks,0}', '{"rule": "\"Purchases\".total > 0", "failing_rows": 1}', 'a rule follows moves');
SELECT set_rules('["customer IS NOT NULL"]') AS a \gset
ALTER TABLE lab."Purchases" RENAME "Customer" TO buyer;
SELECT rescan() AS a \gset
SELECT catalog_move(mcp_column(t('Purchases'), 'Customer'), mcp_column(t('Purchases'), 'buyer')) AS a \gset
SELECT is(catalog_fetch(:'sales') #>> '{quality_checks,0,rule}', 'buyer IS NOT NULL', 'also one that had the column in another letter case');
SELECT set_rules('["code IS NOT NULL"]') AS a \gset
ALTER TABLE lab."Purchases" ADD "Code" text, ADD label text;
SELECT rescan() AS a \gset
SELECT catalog_move(mcp_column(t('Purchases'), 'Code'), mcp_column(t('Purchases'), 'label')) AS a \gset
SELECT is(catalog_fetch(:'sales') #>> '{quality_checks,0,rule}', 'code IS NOT NULL', 'but not one that names another column, which differs only in case');
SELECT set_rules(jsonb_build_array('total > ''abc''', 'total IN (' || repeat('1,', 1900) || '0)')) AS a \gset
SELECT is(jsonb_path_query_array(catalog_run_checks(t('Purchases')), '$.checks.error ? (@ != null)'),
          '["invalid input syntax for type numeric: \"abc\""]', 'an error in the rule itself is given in full');
SELECT set_rules('[{"rule": "total > 0", "severity": "critical"}]') AS a \gset
DO $$ BEGIN
    FOR round IN 1 .. 50 LOOP
        UPDATE lab."Purchases" SET total = round % 2;
        PERFORM catalog_run_checks(t('Purchases'));
    END LOOP;
END $$;
SELECT is(incidents('Purchases'), to_jsonb(array_fill('resolved'::text, '{20}')) || '"open"', 'a rule that fails now and then does not pile incidents up');
SELECT set_rules('[{"rule": "CAST(code AS int) > 0", "severity": "critical"}, "paid"]') AS a \gset
SELECT is(jsonb_path_query_array(catalog_run_checks(t('Purchases')), '$.checks.status'), '["error", "failed"]', 'a rule that the source cannot evaluate fails alone');
SELECT ok(NOT incidents('Purchases') ? 'open', 'the incident of a rule that is gone is resolved');
SELECT matches(error, '^SQLSTATE 22P02 \([^"]*$', 'an error quotes no value') FROM catalog.check_runs WHERE rule ~ 'CAST.code';
SET ROLE reader;
SELECT results_eq($$SELECT status, error FROM catalog.check_runs WHERE rule ~ 'CAST.code'$$, $$VALUES ('error', NULL)$$, 'and is not for readers');
SELECT throws_ok(format('SELECT catalog_run_checks(%L)', :'sales'), '42501', NULL, 'who cannot run checks');
RESET ROLE;
SELECT throws_ok($$SELECT catalog_run_checks('mcp:domain:x')$$, '22023', NULL, 'a domain has no checks');
SET LOCAL catalog.semantic_provider = noop;
SELECT throws_ok(format('SELECT catalog_run_checks(%L)', :'sales'), '55000', NULL, 'nor has anything without curation');
RESET catalog.semantic_provider;

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
