-- Starts the "company": a catalog with a little of everything, which the other scripts of this folder then grow.
--
-- Its datasets are numbered from 0, and belong to the governed connection "estate".  A schema has 100 tables.  The first
-- 20 schemas are in the database "lake", every hundredth is in "mart", and the rest are in "archive".
--
-- "keeper" is an administrator.  Two readers, who may also curate, are granted 1% of the datasets each: "spread" has
-- every hundredth table, and "grouped" has the schemas of "mart", which sort last.  Both have table 9900.

CREATE EXTENSION catalog;
SELECT format('CREATE ROLE %s LOGIN', name) FROM unnest('{keeper,spread,grouped}'::text[]) name WHERE to_regrole(name) IS NULL \gexec
SELECT FROM catalog_set_persona('keepers', '{keeper}', '{*}', '{}', '{admin}');
SELECT FROM catalog_set_persona('readers', '{spread,grouped}', '{*}', '{}', '{curate,ingest}');
SELECT FROM catalog_add_connection('estate', 'trino', '{"url": "http://127.0.0.1:9", "paused": true, "governed": true}');

CREATE FUNCTION table_path(n integer) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY[CASE WHEN n < 2000 THEN 'lake' WHEN n / 100 % 100 = 99 THEN 'mart' ELSE 'archive' END,
             'area_' || (n / 100)::text, 'table_' || n::text];
CREATE FUNCTION table_name(n integer) RETURNS text LANGUAGE sql STABLE RETURN array_to_string(table_path(n), '.');
CREATE FUNCTION table_ref(n integer) RETURNS mcp_ref LANGUAGE sql IMMUTABLE RETURN mcp_dataset('trino', 'estate', table_path(n));

-- The vocabulary has 50,000 made-up words, and random_word() draws one by Zipf's law.
CREATE FUNCTION word(rank integer) RETURNS text LANGUAGE sql IMMUTABLE
RETURN translate(left(md5(rank::text), 7), '0123456789', 'iklmnoprtu');
CREATE FUNCTION random_word() RETURNS text LANGUAGE sql RETURN word(floor(50000::float8 ^ random())::integer);

-- Tables take these 1,000 lists of columns in turn.  A list has 4 to 36 columns, and the first is always "id".
SELECT FROM setseed(0.5);
CREATE TABLE column_list AS
SELECT number, '[{"name": "id", "type": "bigint"}]'::jsonb || jsonb_agg(jsonb_build_object(
           'name', random_word() || '_' || position, 'type', 'varchar',
           'comment', CASE WHEN position % 5 = 0 THEN concat_ws(' ', random_word(), random_word(), random_word()) END)) AS columns
FROM generate_series(0, 999) number, generate_series(2, 4 + number % 33) position
GROUP BY number;
ALTER TABLE column_list ADD PRIMARY KEY (number);

SELECT FROM generate_series(0, 9) n, catalog_define('domain', jsonb_build_object('name', 'Domain ' || n));
SELECT FROM catalog_define('glossary_node', '{"name": "Finance"}');

-- Two small connections give what needs a source: scans, a schema document, a profile and an import.
CREATE TABLE orders AS SELECT generate_series(1, 100) AS id;
SELECT FROM catalog_add_connection('here', 'postgres');
SELECT FROM catalog_add_connection('pets', 'api', jsonb_build_object('document', '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}'));
SELECT FROM catalog_scan();
SELECT FROM catalog_scan();
SELECT FROM catalog_profile(catalog_resolve('public.orders'));
SELECT FROM catalog_import_dbt('here', jsonb_build_object('metadata', '{"project_name": "shop"}'::jsonb, 'nodes', jsonb_build_object(
    'model.shop.orders', jsonb_build_object('resource_type', 'model', 'database', current_database(), 'schema', 'public',
                                            'name', 'orders', 'description', 'One row for each order'))));
