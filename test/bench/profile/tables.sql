-- Creates and scans the tables to profile.  "facts" has :rows rows and 20 columns, which range from unique to
-- two-valued.  "many_facts" has ten times the rows.
SELECT setseed(0);
CREATE UNLOGGED TABLE facts AS
SELECT n::bigint AS id, (random() * :rows / 10)::int AS customer, (random() * 5000)::int AS product, (1 + random() * 9)::int AS quantity,
       CASE WHEN random() < 0.7 THEN (random() * 200)::int END AS store,
       round((random() ^ 3 * 5000)::numeric, 2) AS amount, round((random() * 100)::numeric, 2) AS tax, round((random() * 0.5)::numeric, 2) AS discount,
       random() * 1000 AS weight, CASE WHEN random() < 0.5 THEN random() END AS risk,
       timestamptz '2024-01-01 00:00Z' + n * interval '7 s' AS created_at, date '2024-01-01' + (random() * 700)::int AS due_on,
       random() < 0.1 AS is_gift, (ARRAY['new', 'paid', 'sent', 'returned'])[1 + floor(random() ^ 2 * 4)] AS status,
       chr(65 + (random() * 9)::int) || chr(65 + (random() * 9)::int) AS country, 'City ' || (random() ^ 2 * 3000)::int AS city,
       'user' || (random() * :rows / 10)::int || '@example.com' AS email, 'SKU-' || (random() * 50000)::int AS sku,
       left(md5(n::text), 15) || 'x' AS reference, CASE WHEN random() < 0.1 THEN 'Leave it at door ' || (random() * 999)::int END AS note
FROM generate_series(1, :rows) AS n;
VACUUM ANALYZE facts;

CREATE UNLOGGED TABLE many_facts (LIKE facts) WITH (autovacuum_enabled = off);
INSERT INTO many_facts
SELECT id + copy * :rows, customer, product, quantity, store, amount, tax, discount, weight + copy, risk, created_at + copy * interval '1 year',
       due_on, is_gift, status, country, city, email, sku, reference || copy, note
FROM generate_series(0, 9) AS copy, LATERAL (SELECT * FROM facts WHERE copy >= 0 OFFSET 0) f;
VACUUM many_facts;

CREATE EXTENSION catalog;
SELECT catalog_add_connection('here', 'postgres');
SELECT status FROM catalog_scan('here');
