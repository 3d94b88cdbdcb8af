-- The connection option "same_as": impact analysis across connections that show one table.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

CREATE SCHEMA sales;
CREATE TABLE sales."Orders" (id int, "Total" int, note text);
CREATE TABLE sales.loaded (id int);
CREATE TABLE sales.unused (id int);
CREATE VIEW sales.report AS SELECT id FROM sales.loaded;
SELECT catalog_add_connection('shop', 'postgres') AS a \gset
SELECT status AS a FROM catalog_scan('shop') \gset
SELECT tables('copy source'), catalog_register('lake', '{"path": ["pg", "sales", "unused"]}') AS a \gset
SELECT catalog_record_call('lake', 'INSERT INTO copy (n) SELECT total FROM pg.sales.orders') AS a,
       catalog_record_call('lake', 'INSERT INTO pg.sales.loaded (id) SELECT id FROM source') AS b \gset
SELECT format('mcp:space:(postgres,shop,%s)', current_database()) AS shop \gset

CREATE FUNCTION public.in_shop(name text) RETURNS mcp_ref LANGUAGE sql
RETURN format('mcp:%s:(postgres,shop,%s.sales.%s)', CASE WHEN name ~ ',' THEN 'column' ELSE 'dataset' END, current_database(), name);
CREATE FUNCTION public.affected(ref mcp_ref, list text DEFAULT 'dependents') RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT format('%s:%s:%s', mcp_ref_connection(r), short(r), d ->> 'via')
             FROM jsonb_array_elements(catalog_impact(ref) -> list) AS d, CAST(d ->> 'ref' AS mcp_ref) AS r);
CREATE FUNCTION public.set_same_as(connection text, value jsonb) RETURNS jsonb LANGUAGE sql
RETURN catalog_alter_connection(connection, jsonb_build_object('same_as', value));

SELECT is(affected(in_shop('Orders')), '{}', 'without the option, the two are unrelated');
SELECT set_same_as('lake', jsonb_build_object('PG', :'shop')) AS a \gset
SELECT is(affected(in_shop('Orders')), '{lake:orders:same_table,lake:copy:lineage}', 'with it, the copy that Trino made earlier depends on the table');
SELECT is(affected(in_shop('Orders,Total')), '{lake:orders.total:same_table,lake:copy.n:lineage}', 'and on the column');
SELECT is(affected(in_shop('Orders,note')) || affected(in_shop('Orders,note'), 'unresolved'), '{}', 'but not on another');
SELECT is(affected(in_shop('unused')), '{}', 'a table that nothing uses has no dependent');
SELECT is(affected(at('source')), '{lake:loaded:lineage,shop:loaded:same_table,shop:report:lineage}', 'it works in the other direction too');

SELECT catalog_add_connection('second', 'trino', jsonb_build_object('url', 'http://127.0.0.1:9', 'paused', true,
           'same_as', jsonb_build_object('crm.s', replace(:'shop', ')', '.sales)')))) AS a \gset
SELECT catalog_register('second', '{"path": ["crm", "s", "orders"], "columns": [{"name": "total", "type": "int"}]}') AS a \gset
SELECT is(affected('mcp:column:(trino,second,crm.s.orders,total)'), '{lake:orders.total:same_table,lake:copy.n:lineage}',
          'a schema can be linked, and two links are crossed');

SELECT catalog_register('lake', '{"path": ["pg", "sales", "orders"], "columns": [{"name": "note", "type": "varchar"}]}') AS a,
       catalog_record_call('lake', 'INSERT INTO copy SELECT ((( FROM pg.sales.orders') AS b \gset
SELECT is(affected(in_shop('Orders,note')), '{}', 'a possible dependent on the other side is not made certain');
SELECT is((affected(in_shop('Orders,note'), 'unresolved'))[1], 'lake:orders.note:same_table', 'but is listed as unresolved');

CREATE ROLE shop_reader;
SELECT catalog_set_persona('shop_readers', '{shop_reader}', '{shop}') AS a \gset
SET ROLE shop_reader;
SELECT is(catalog_impact(in_shop('Orders')) -> 'withheld', '1', 'a hidden side is counted');
SELECT doesnt_match(catalog_impact(in_shop('Orders'))::text, 'lake|second|copy', 'and not named');
SELECT is(catalog_impact(in_shop('unused')) -> 'withheld', '0', 'it is not counted if nothing uses it');
SELECT is(catalog_impact(in_shop('unused')) -> 'blind_spots', '[]', 'and is no blind spot if all of it is known');
RESET ROLE;
SELECT catalog_alter_connection('second', '{"paused": false}') AS a \gset
SET ROLE shop_reader;
SELECT is(catalog_impact(in_shop('unused')) -> 'blind_spots',
          '["Another connection shows this data under a name that is hidden from you, and has blind spots."]',
          'a hidden side that has not been scanned is a blind spot');
RESET ROLE;

SELECT throws_ok(format($$SELECT set_same_as('lake', %L)$$, value), code, NULL, left(value, 60))
FROM (VALUES ('"pg"', '22023'), ('{"pg": 1}', '22023'), ('{"pg": "mcp:tag:x"}', '22023'), ('{"a, b": "mcp:space:(postgres,shop,s)"}', '22023'),
             ('{"pg": "mcp:space:(trino,shop,s)"}', '22023'), ('{"pg": "mcp:space:(postgres,shpo,s)"}', '42704'),
             (jsonb_build_object(repeat('x', 9000), :'shop')::text, '54000')) AS v (value, code);
SELECT set_same_as('lake', NULL) AS a \gset
SELECT is(affected(in_shop('Orders')), '{}', 'removing the option leaves nothing behind');

SELECT * FROM finish();
ROLLBACK;
