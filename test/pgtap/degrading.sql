-- Tests what a fetch hides from a caller with only some grants, and what it returns when one of its three parts
-- (authorization, structure and enrichment) is switched off or fails.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE ROLE ann;
CREATE SCHEMA shop
    CREATE TABLE people (id int PRIMARY KEY) CREATE TABLE goods (id int PRIMARY KEY) CREATE TABLE old (id int)
    CREATE TABLE orders (buyer int REFERENCES people, item int REFERENCES goods);
CREATE FUNCTION public.d(name text) RETURNS mcp_ref LANGUAGE sql
RETURN mcp_dataset('postgres', 'here', ARRAY[current_database()::text, 'shop', name]);
SELECT catalog_add_connection('here', 'postgres', '{"governed": true}') AS a, (SELECT status FROM catalog_scan('here')) AS b,
       catalog_add_connection('pets', 'api', jsonb_build_object('governed', true, 'document',
           '{"openapi": "3.0.0", "paths": {"/a": {"get": {"operationId": "list"}, "post": {"operationId": "add"}}}}')) AS c,
       (SELECT status FROM catalog_scan('pets')) AS d, catalog_set_persona('all', '{ann}', '{*}') AS e,
       catalog_register('here', jsonb_build_object('path', mcp_ref_path(d('goods')), 'source', 'mcp:resource:1')) AS f \gset
ALTER TABLE shop.old RENAME TO new;
SELECT (SELECT status FROM catalog_scan('here')) AS a \gset
SELECT count(catalog_grant(r, 'ann', 'discover')) AS a
FROM unnest(ARRAY[d('orders'), d('goods'), d('old'), 'mcp:dataset:(api,pets,list)']) AS r \gset
SELECT ref AS document FROM catalog.documents \gset
UPDATE catalog_store.dataset SET error = 'people and People clash' WHERE ref = d('orders');

SELECT is(jsonb_array_length(catalog_fetch(d('orders')) #> '{structure,foreign_keys}'), 2, 'an administrator gets every foreign key');
SELECT is(catalog_fetch(d('old')) ->> 'renamed_to', d('new')::text, 'an administrator gets the new name of a renamed table');
SELECT is(catalog_fetch(d('orders')) ->> 'error', 'people and People clash', 'an administrator gets the source''s error');
SET ROLE ann;
SELECT is(jsonb_path_query_array(catalog_fetch(d('orders')), '$.structure.foreign_keys.references'), jsonb_build_array(d('goods')),
          'others get only the foreign keys to visible tables');
SELECT is(catalog_fetch(d('old')) -> 'renamed_to', 'null', 'a hidden new name is left out');
SELECT results_eq($$SELECT catalog_fetch(ref) ->> 'error', error FROM catalog.datasets WHERE name = 'orders'$$,
                  $$VALUES ('the last scan could not read all of it', 'the last scan could not read all of it')$$, 'others get a generic error in place of the source''s');
SELECT is(catalog_fetch(:'document'), NULL, 'a grant on one operation does not make the schema document visible');
SELECT is(catalog_fetch('mcp:dataset:(api,pets,list)') -> 'schema_document', 'null', 'the operation''s fetch does not name the hidden document');
RESET ROLE;
SELECT catalog_grant('mcp:dataset:(api,pets,add)', 'ann', 'discover') AS a \gset
SET ROLE ann;
SELECT alike(catalog_fetch(:'document') ->> 'body', '%openapi%', 'grants on all operations make the document visible');
SELECT results_eq('SELECT ref FROM catalog.documents', ARRAY[:'document'::mcp_ref], 'catalog.documents lists it too');
RESET ROLE;
SELECT catalog_revoke('mcp:dataset:(api,pets,add)', 'ann') AS a, catalog_update_settings('{"exclusions": {"pets": "add"}}') AS b,
       (SELECT status FROM catalog_scan('pets')) AS c \gset
SET ROLE ann;
SELECT is_empty('TABLE catalog.documents', 'the document stays hidden if it contains an excluded operation');

-- This view lists the parts that a fetch contains.
CREATE TEMP VIEW parts AS
SELECT concat_ws(' ', CASE WHEN f #> '{structure,primary_key}' = '["id"]' THEN 'structure' END,
                 CASE WHEN f -> 'grants' <> '[]' THEN 'grants' END,
                 CASE WHEN f #> '{lineage,upstream}' <> '[]' THEN 'lineage' END, f ->> 'enrichment_error') AS list
FROM catalog_fetch(d('goods')) AS f;
SELECT is(list, 'structure grants lineage', 'a fetch merges three parts') FROM parts;

-- The leader of a parallel query can read rights and fetch too.
RESET ROLE;
CREATE TABLE public.many AS SELECT generate_series(1, 3) AS n;
CREATE FUNCTION public.fetched(n integer) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$ BEGIN RETURN catalog_fetch(d('goods')) ? 'lineage' AND catalog_fetch('mcp:schema_document:(api,pets,openapi.json)') IS NULL; END $$;
GRANT SELECT ON many TO ann;
SELECT catalog_set_persona('all', '{ann}', '{here,pets}') AS a \gset
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET ROLE ann;
SELECT count(*) FILTER (WHERE fetched(n)) AS fetched FROM many \gset
SELECT is(:fetched, 3, 'a parallel query can fetch');
RESET min_parallel_table_scan_size;

RESET ROLE;
SELECT is(catalog_health() - '{search_index,worker,activated,note,failed_scans,overdue_scans,checked_at}'::text[],
          '{"ready": true, "authorization": "ok", "structure": "ok", "enrichment": "ok", "failed_notifiers": [], "overdue_notifiers": []}', 'all is well');
SET catalog.semantic_provider = noop;
SELECT is(list, 'structure grants', 'noop: no enrichment and no error') FROM parts;
SELECT is(catalog_health() ->> 'enrichment', 'off', 'catalog_health() says that enrichment is off');
RESET catalog.semantic_provider;

ALTER TABLE catalog_store.lineage_node RENAME TO away;
SELECT alike(list, 'structure grants curation and lineage could not be read (SQLSTATE 42P01): %lineage_node%', 'if enrichment fails, a fetch has the rest and the reason') FROM parts;
SELECT ok(catalog_fetch(mcp_column(d('goods'), 'id')) ?& '{type,enrichment_error}', 'a column''s fetch degrades in the same way');
SELECT ok((h -> 'ready')::boolean AND h ->> 'enrichment' LIKE '%lineage_node%', 'the catalog is still ready') FROM catalog_health() AS h;
SET ROLE ann;
SELECT is(list, 'structure grants curation and lineage could not be read (SQLSTATE 42P01): the server''s log has the reason',
          'only administrators get the reason') FROM parts;
RESET ROLE;
ALTER TABLE catalog_store.away RENAME TO lineage_node;

ALTER TABLE catalog_store.access_grant RENAME TO away;
SELECT catalog_set_persona('all', '{ann}', '{here}') AS a \gset
SELECT is(catalog_health() -> 'ready', 'false', 'without authorization it is not ready');
SET ROLE ann;
SELECT throws_ok(statement, '42P01', NULL, 'and returns nothing: ' || statement)
FROM unnest(ARRAY['TABLE parts', 'TABLE catalog.datasets', 'SELECT catalog_browse()']) AS statement;
RESET ROLE;
ALTER TABLE catalog_store.away RENAME TO access_grant;

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
