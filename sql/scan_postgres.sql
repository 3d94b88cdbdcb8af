-- Scanning the catalog's own database, and fetching and browsing what the scan found.
\pset format unaligned
SET client_min_messages = warning;

CREATE SCHEMA shop;
CREATE TABLE shop.customers (id bigint PRIMARY KEY, email varchar(200) NOT NULL UNIQUE, gone int, tags text[]);
ALTER TABLE shop.customers DROP COLUMN gone;
COMMENT ON TABLE shop.customers IS 'People who buy';
COMMENT ON COLUMN shop.customers.email IS 'Where receipts go';
CREATE TABLE shop.orders (
    id bigint, day date, customer_id bigint REFERENCES shop.customers, total numeric(12, 2),
    PRIMARY KEY (day, id)) PARTITION BY RANGE (day);
CREATE TABLE shop.orders_2025 PARTITION OF shop.orders FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE shop.orders_rest PARTITION OF shop.orders DEFAULT;
CREATE TABLE shop.logins (name text) PARTITION BY LIST (lower(name));
CREATE VIEW shop.answer AS SELECT 42 AS n;
CREATE MATERIALIZED VIEW shop.snapshot AS SELECT 'x'::text AS label;
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE shop.far (id int) SERVER nowhere;
CREATE TABLE shop.bare ();
CREATE TEMP TABLE scratch (id int);
CREATE SEQUENCE shop.numbers;
INSERT INTO shop.customers SELECT n, n || '@example.com' FROM generate_series(1, 10) AS n;
INSERT INTO shop.orders SELECT n, date '2025-12-01' + n, 1, n FROM generate_series(1, 50) AS n;
ANALYZE shop.customers, shop.orders;

-- This database needs no set-up.  Partitions, system schemas and the catalog's own are left out.
SELECT catalog_add_connection('here', 'postgres') - 'role' AS added;
SELECT connection, status, written, changed, removed, error, unread FROM catalog_scan('here');
SELECT ref, type, column_count, row_count, size_bytes, comment FROM catalog.datasets ORDER BY ref;

SELECT jsonb_pretty(catalog_fetch('mcp:dataset:(postgres,here,contrib_regression.shop.customers)'));
SELECT jsonb_pretty(catalog_fetch('mcp:column:(postgres,here,contrib_regression.shop.customers,email)'));
SELECT jsonb_pretty(catalog_fetch('mcp:space:(postgres,here,contrib_regression.shop)'));
SELECT name, jsonb_strip_nulls(catalog_fetch(ref) -> 'structure') - 'size_bytes' AS structure
FROM catalog.datasets WHERE name IN ('orders', 'logins', 'answer', 'snapshot') ORDER BY name;
SELECT ref, position, name, type, nullable, comment FROM catalog.columns
WHERE dataset = 'mcp:dataset:(postgres,here,contrib_regression.shop.customers)';

-- Fetching something that does not exist gives NULL.
SELECT ref, catalog_fetch(ref) IS NULL AS absent FROM unnest(ARRAY[
    'mcp:dataset:(postgres,here,contrib_regression.shop.Customers)',
    'mcp:dataset:(trino,here,contrib_regression.shop.customers)',
    'mcp:column:(postgres,here,contrib_regression.shop.customers,gone)',
    'mcp:space:(postgres,here,contrib_regression.sho)',
    'mcp:schema_document:(postgres,here,x)', 'mcp:resource:1', 'mcp:tag:pii', NULL]) AS ref;

-- A rescan rewrites no dataset, even when its row count has changed.
CREATE TEMP TABLE places AS SELECT id, ctid AS place FROM catalog_store.dataset;
INSERT INTO shop.customers SELECT n, n || '@example.com' FROM generate_series(11, 25) AS n;
ANALYZE shop.customers;
SELECT status, written, changed, removed FROM catalog_scan('here');
SELECT count(*) AS rewritten FROM catalog_store.dataset d JOIN places USING (id) WHERE d.ctid <> place;
SELECT row_count FROM catalog.datasets WHERE name = 'customers';
SELECT count(*) AS earlier_scans FROM catalog.scan_history;

-- Browsing, level by level.
SELECT name, level, ref, dataset_count, last_synced_at = (SELECT finished_at FROM catalog.scans) AS synced
FROM catalog_browse();
SELECT name, level, ref, dataset_count FROM catalog_browse('here');
SELECT name, level, ref, dataset_count FROM catalog_browse('here', '{contrib_regression}');
SELECT name, level, dataset_count, last_synced_at = (SELECT finished_at FROM catalog.scans) AS synced
FROM catalog_browse('here', '{contrib_regression,shop}');
SELECT name, level FROM catalog_browse('here', '{contrib_regression,shop,customers}');

-- Dropping the connection removes its datasets, and adding it again brings the same ones back.
SELECT catalog_drop_connection('here');
SELECT DISTINCT removed, removed_reason FROM catalog.datasets;
SELECT count(*) AS browsable FROM catalog_browse();
DROP VIEW shop.answer;
SELECT catalog_add_connection('here', 'postgres') ->> 'name' AS added;
SELECT status, written, changed, removed FROM catalog_scan('here');
SELECT name, removed_reason FROM catalog.datasets WHERE removed;
SELECT count(*) AS same_ids FROM catalog_store.dataset JOIN places USING (id);

SELECT catalog_drop_connection('here') ->> 'dropped' AS dropped, catalog_purge('here');
SELECT count(*) AS left_over FROM catalog.datasets;
SELECT * FROM catalog_verify();
DROP SCHEMA shop CASCADE;
DROP FOREIGN DATA WRAPPER nowhere CASCADE;
