-- Uses every feature, so that each dumped table has a row.  Everything.pm runs it, after creating the roles and
-- setting :hub and :trino to the URLs of its mock servers.
-- The upgrade tests of later versions run this commit's copy of the file against this commit's extension.

CREATE SCHEMA shop
    CREATE TABLE customers (id int PRIMARY KEY, email text)
    CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, amount numeric)
    CREATE TABLE "Old, ""odd"" näme" (id int)
    CREATE VIEW revenue AS SELECT customer, sum(amount) AS total FROM orders GROUP BY 1;
COMMENT ON SCHEMA shop IS 'What we sell';
CREATE FUNCTION shop.spent(who int) RETURNS numeric LANGUAGE sql AS 'SELECT sum(amount) FROM shop.orders WHERE customer = who';
INSERT INTO shop.customers SELECT n, 'c' || n || '@example.com' FROM generate_series(1, 30) n;
INSERT INTO shop.orders SELECT n, n, n - 2 FROM generate_series(1, 30) n;
GRANT USAGE ON SCHEMA shop TO scanner;
GRANT SELECT ON ALL TABLES IN SCHEMA shop TO scanner;

SELECT catalog_set_persona('readers', '{analyst}', '{*}', '{pets}');
SELECT catalog_set_persona('curators', '{steward}', '{*}', '{}', '{curate,ingest,profile}');
SELECT catalog_add_connection('here', 'postgres', '{"role": "scanner"}');
SELECT catalog_add_connection('lake', 'trino', '{"url": "https://127.0.0.1:9", "paused": true, "governed": true}', '{"token": "t0ken"}');
SELECT catalog_add_connection('ice', 'trino', jsonb_build_object('url', :'trino'));
SELECT catalog_add_connection('pets', 'api', jsonb_build_object('document', '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}'));
SELECT catalog_add_connection('graph', 'graphql', '{"document": "type Query { orders: [ID] }"}');
SELECT catalog_update_settings('{"scan_interval": "90m", "exclusions": {"here": "postgres.tmp"}, "retention": {"audit": "3650d"}}');
SELECT catalog_scan();

\set orders 'mcp:dataset:(postgres,here,postgres.shop.orders)'
\set granted 'mcp:dataset:(trino,lake,lake.area_0.table_0)'
SELECT catalog_register('lake', jsonb_build_object(
    'path', ARRAY['lake', 'area_0', 'table_' || n], 'columns', '[{"name": "c0", "type": "int"}]'::jsonb, 'source', 'mcp:resource:' || n))
FROM generate_series(0, 2) n;
SELECT catalog_grant(:'granted', 'analyst', 'read');
SELECT catalog_set_space_owners('mcp:space:(trino,lake,lake.area_0)', '{steward}');
SELECT catalog_create_token('analyst', 'dashboard', '10 years');
SELECT catalog_create_token('analyst', 'revoked twice'), catalog_revoke_token('revoked twice');
-- Only two concurrent revocations write this table, which earlier releases lack.
DO $$
BEGIN
    IF to_regclass('catalog_store.token_revocation') IS NOT NULL THEN
        INSERT INTO catalog_store.token_revocation SELECT id, revoked_at FROM catalog_store.token WHERE revoked_at IS NOT NULL;
    END IF;
END
$$;

SET ROLE steward;
SELECT catalog_define('domain', '{"name": "Sales"}');
SELECT catalog_define('glossary_node', '{"name": "Finance"}');
SELECT catalog_define('glossary_term', jsonb_build_object('name', 'Revenue', 'parent', 'Finance', 'synonyms', '["takings"]'::jsonb,
                                                          'mappings', ARRAY[:'orders']));
SELECT catalog_define('data_product', jsonb_build_object('name', 'Ledger', 'domain', 'Sales', 'assets', ARRAY[:'orders'],
    'quality_checks', '[{"rule": "orders.amount > 0", "severity": "warning"}]'::jsonb));
SELECT catalog_apply(:'orders', '[{"change_type": "update_description", "detail": "First words"},
    {"change_type": "add_glossary_term", "detail": "Revenue"}, {"change_type": "add_tag", "column": "amount", "detail": "money"}]');
SELECT catalog_apply(:'orders', '{"change_type": "update_description", "detail": "The zebra''s purchases"}', '{"note": "to undo"}');
SELECT catalog_rollback((catalog_apply(:'orders', '{"change_type": "add_owner", "detail": "nobody"}') ->> 'changeset_id')::bigint);
SELECT catalog_apply(ref, '{"change_type": "add_tag", "detail": "odd"}') FROM catalog.datasets WHERE name LIKE 'Old%';
SELECT catalog_write_page(jsonb_build_object('slug', 'guide', 'title', 'Guide', 'body', format('See `%s`.', :'orders')));
SELECT catalog_review(catalog_capture(jsonb_build_object('text', 'In cents', 'refs', ARRAY[:'orders'])), 'approve');

SELECT catalog_record_call('lake', 'INSERT INTO lake.area_0.table_2 SELECT c0 FROM lake.area_0.table_0 WHERE c0 > 0');
SELECT catalog_apply(mcp_column(:'granted', 'c0'), '{"change_type": "set_classification", "detail": "CONFIDENTIAL"}');
SELECT catalog_remove_edge(mcp_column(catalog_resolve('lake.area_0.table_0'), 'c0'), catalog_resolve('lake.area_0.table_2'));
SELECT catalog_record_script_run('{"script": "nightly", "status": "succeeded", "exports": ["mcp:asset:7"],
    "queries": [{"connection": "lake", "sql": "SELECT * FROM lake.area_0.table_1"}]}');
SELECT catalog_record_openlineage('{"eventType": "START", "job": {"namespace": "etl", "name": "copy"}, "run": {"runId": "1"},
    "inputs": [{"namespace": "trino://127.0.0.1:9", "name": "lake.area_0.table_1"}, {"namespace": "mysql://crm", "name": "crm.people"}],
    "outputs": [{"namespace": "trino://127.0.0.1:9", "name": "lake.area_0.table_2"}]}');
SELECT catalog_profile(ref) FROM catalog.datasets WHERE name IN ('orders', 'customers') AND connection = 'here';
SELECT catalog_run_checks('mcp:data_product:ledger');

SET ROLE analyst;
SELECT catalog_capture('{"entity": "memory", "text": "I like orders"}');
SELECT catalog_request_access(:'granted', 'curate', 'To describe it');
SELECT catalog_watch(:'orders', '{"types": ["column.*"], "upstream": true}'), catalog_mark_read(1);
RESET ROLE;

SELECT catalog_record_openlineage('{"eventType": "START", "job": {"namespace": "etl", "name": "audit"}, "run": {"runId": "2"},
    "inputs": [{"namespace": "trino://127.0.0.1:9", "name": "lake.area_0.table_1"}]}');

-- This notifier has stopped, so that no restored copy posts anything or moves its cursor.
BEGIN;
SELECT catalog_add_notifier('ops', :'hub' || '/t0ken', '{"as": "analyst"}', jsonb_build_object('signing_key', 'whsec_' || repeat('abcd', 8)));
UPDATE catalog_store.notifier SET retry_at = 'infinity', consecutive_failures = 1, last_error = 'the receiver answered HTTP 410';
INSERT INTO catalog_store.delivery (notifier, at, attempt, status, error) SELECT name, now(), 1, 410, last_error FROM catalog_store.notifier;
COMMIT;

SELECT catalog_import_datahub(:'hub', 'secret');
SELECT catalog_import_dbt('here', '{"metadata": {"project_name": "shop"}, "nodes": {"model.shop.revenue":
    {"resource_type": "model", "database": "postgres", "schema": "shop", "name": "revenue", "description": "By customer"}}}');

ALTER TABLE shop.orders ADD note text;
ALTER TABLE shop."Old, ""odd"" näme" RENAME TO renamed;
SELECT catalog_scan('here');
SELECT catalog_move(ref, renamed_to) FROM catalog.datasets WHERE renamed_to IS NOT NULL;
SELECT catalog_store.expire_events(now(), 1);
SELECT catalog_request_scan('here');
