-- Lineage across systems: files, the ways in which producers spell names, the facet "lineage", and unmatched ends.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;

CREATE TABLE public.authors (id int, "Name" text);
CREATE TABLE public."Books" (id int, "Title" text);
CREATE TABLE public.copies (id int, name text);
SELECT catalog_add_connection('shop', 'postgres', '{"namespaces": "postgres://db.example:5432"}') AS a \gset
SELECT status AS a FROM catalog_scan('shop') \gset

-- After the scan, which would otherwise catalog these helpers.
\ir ../lib/lineage.sql
SELECT tables('a b c d x y z') AS a \gset

-- Each of these makes one dataset of an event.  "DB" in a name stands for this database.
CREATE FUNCTION public.pg(name text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('namespace', 'postgres://db.example:5432', 'name', replace(name, 'DB', current_database()), 'type', 'DATASET');
CREATE FUNCTION public.lake(name text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('namespace', 'trino://localhost:9', 'name', 'hive.x.' || name, 'type', 'DATASET');
CREATE FUNCTION public.elsewhere(namespace text, name text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('namespace', namespace, 'name', name);

CREATE FUNCTION public.send(inputs jsonb[], outputs jsonb[], entries jsonb[] DEFAULT NULL, run text DEFAULT gen_random_uuid())
RETURNS jsonb LANGUAGE sql
RETURN catalog_record_openlineage(jsonb_strip_nulls(jsonb_build_object(
    'eventType', 'RUNNING', 'run', jsonb_build_object('runId', run), 'inputs', inputs, 'outputs', outputs,
    'job', jsonb_build_object('namespace', 'etl', 'name', 'load', 'facets', jsonb_build_object('lineage', jsonb_build_object('entries', entries))))));
CREATE FUNCTION public.made_from(target jsonb, VARIADIC inputs jsonb[]) RETURNS jsonb LANGUAGE sql
RETURN target || jsonb_build_object('inputs', inputs);
CREATE FUNCTION public.with_column(output jsonb, field text, input jsonb, input_field text) RETURNS jsonb LANGUAGE sql
RETURN output || jsonb_build_object('facets', jsonb_build_object('columnLineage', jsonb_build_object('fields', jsonb_build_object(
    field, jsonb_build_object('inputFields', ARRAY[input || jsonb_build_object('field', input_field, 'transformations', '[{"type": "DIRECT"}]'::jsonb)])))));
CREATE FUNCTION public.in_shop(name text) RETURNS mcp_ref LANGUAGE sql
RETURN format('mcp:%s:(postgres,shop,%s.public.%s)', CASE WHEN name ~ ',' THEN 'column' ELSE 'dataset' END, current_database(), name);
CREATE FUNCTION public.affected(ref mcp_ref, list text DEFAULT 'dependents') RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT short((d ->> 'ref')::mcp_ref) FROM jsonb_array_elements(catalog_impact(ref) -> list) AS d);

-- Returns the edges that an expression adds, and takes them back.
CREATE FUNCTION public.edges_of(expression text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    before text[] := edges();
    added text[];
BEGIN
    EXECUTE 'SELECT ' || expression;
    added := ARRAY(SELECT e FROM unnest(edges()) AS e WHERE e <> ALL (before));
    RAISE no_data_found;
EXCEPTION WHEN no_data_found THEN
    RETURN added;
END
$$;

-- Spellings of names
SELECT is(edges_of(format($$send(ARRAY[pg(%L)], ARRAY[lake('a')])$$, name)), ARRAY[meant || '>a'], name)
FROM (VALUES ('DB.authors', 'authors'), ('DB.PUBLIC.AUTHORS', 'authors'), ('public.authors', 'authors'), ('DB.books', 'Books'),
             ('"DB"."public"."Books"', 'Books'), ('`public`.`authors`', 'authors'), ('[DB].[public].[BOOKS]', 'Books')) AS v (name, meant);
SELECT is(edges_of($$send(ARRAY[pg('"DB"."public"."Books"')],
                          ARRAY[with_column(pg('DB.PUBLIC.COPIES'), '"NAME"', pg('"DB"."public"."Books"'), '"title"')])$$),
          '{Books.Title>copies.name,Books>copies}', 'columns lose their quotes, and get the case that the catalog has');
SELECT is(edges_of($$send(ARRAY[pg('DB.authors') || '{"namespace": "jdbc:postgresql://DB.example"}'], ARRAY[lake('a')])$$),
          '{authors>a}', 'a namespace may be a JDBC address');
SELECT is(mcp_ref_path((send(ARRAY[pg(name)], '{}') #>> '{unmatched,0,ref}')::mcp_ref), current_database()::text || path, name)
FROM (VALUES ('DB.new', '{public,new}'::text[]), ('DB.public."a.""b"', '{public,"a.\"b"}'), ('DB.public."open', '{public,"\"open"}'))
     AS v (name, path);

SELECT catalog_add_connection('snow', 'registered') AS a \gset
SELECT catalog_register('snow', jsonb_build_object('path', path, 'columns', '[{"name": "ID", "type": "int"}, {"name": "Total", "type": "int"}]'::jsonb)) AS a
FROM (VALUES ('{DB,PUBLIC,ORDERS}'::text[]), ('{DB,PUBLIC,DAILY}'), ('{DB,PUBLIC,TWICE}'), ('{DB,PUBLIC,Twice}')) AS v (path) \g /dev/null
SELECT is(edges_of(format($$catalog_record_call('snow', %L)$$, sql)), '{ORDERS.ID>DAILY.ID,ORDERS.Total>DAILY.Total,ORDERS>DAILY}', sql)
FROM unnest(ARRAY['INSERT INTO "DB"."PUBLIC"."DAILY" SELECT "ID", "Total" FROM "DB"."PUBLIC"."ORDERS"',
                  'insert into db.public.daily (id, total) select * from db.public.orders']) AS sql;
SELECT is(edges_of($$catalog_record_call('snow', 'INSERT INTO db.public.daily SELECT * FROM db.public.twice')$$), '{}',
          'a name that could mean two datasets means neither');

-- A connection that names its database by an alias.  Nothing listens at its address, so we mark its datasets as scanned.
SELECT catalog_add_connection('pooled', 'postgres', '{"conninfo": "host=127.0.0.1 port=9 dbname=shop_ro", "paused": true}') AS a \gset
SELECT catalog_register('pooled', '[{"path": ["shop", "public", "p"]}, {"path": ["shop", "public", "q"]}]') AS a \gset
UPDATE catalog_store.dataset SET scanned = true WHERE mcp_ref_connection(ref) = 'pooled';
SELECT is(edges_of(format($$catalog_record_call('pooled', 'INSERT INTO q SELECT * FROM p', %L)$$, options)), '{p>q}', 'a call with ' || options)
FROM unnest(ARRAY['{}', '{"catalog": "shop_ro"}']) AS options;
SELECT is(edges_of(format($$send(ARRAY[elsewhere('postgres://localhost:9', %L)], ARRAY[lake('a')])$$, name)), '{p>a}', name)
FROM unnest('{shop_ro.public.p,shop.public.p,shop_ro.p}'::text[]) AS name;
UPDATE catalog_store.dataset SET scanned = false WHERE mcp_ref_connection(ref) = 'pooled';

-- The facet "lineage"
SELECT is(edges_of($$send(ARRAY[lake('a'), lake('b')], ARRAY[lake('x'), lake('y')],
                          ARRAY[made_from(lake('x'), lake('a')), made_from(lake('y'), lake('b'))], 'declared'),
                     send(ARRAY[lake('a'), lake('b')], ARRAY[lake('x'), lake('y')], run => 'declared')$$),
          '{a>x,b>y}', 'only the declared edges are recorded, also when a later event of the run lacks the facet');
SELECT is(edges_of($$send(ARRAY[lake('a'), lake('b')], ARRAY[with_column(lake('x'), 'n', lake('b'), 'n')], ARRAY[lake('x') || jsonb_build_object(
                         'fields', jsonb_build_object('id', made_from('{}', lake('a') || '{"field": "k"}')))])$$),
          '{a.k>x.id,a>x}', 'it has columns, and takes precedence over columnLineage');
SELECT is(edges_of($$send(ARRAY[lake('a'), lake('b')], '{}',
                          ARRAY[made_from('{"type": "JOB"}', lake('c')), made_from(lake('x'), '{"type": "JOB"}')])$$),
          '{c>x}', 'an output of the job comes from what is declared for the job');
SELECT is(edges_of($$send(ARRAY[lake('a'), lake('b')], '{}', ARRAY[made_from(lake('x'), '{"type": "JOB"}')])$$),
          '{a>x,b>x}', 'or else from the event''s inputs');
SELECT is(catalog_record_openlineage(jsonb_build_object('dataset', lake('z') || jsonb_build_object('facets', jsonb_build_object(
              'lineage', made_from(jsonb_build_object('fields', jsonb_build_object('id', made_from('{}', lake('c') || '{"field": "id"}'))),
                                   lake('c'), lake('c') || '{"field": "k"}', lake('d')))))) -> 'edges', '2', 'an event of a dataset declares edges');
SELECT results_eq($$SELECT affected(at(c)), affected(at(c), 'unresolved') FROM unnest('{c.id,c.k,c.n,d.n}'::text[]) AS c$$,
                  $$VALUES ('{z.id}'::text[], '{}'::text[]), ('{z}', '{}'), ('{}', '{}'), ('{}', '{z}')$$,
                  'any column may be used only of the source whose columns it does not list');
SELECT throws_ok(format($$SELECT send('{}', '{}', ARRAY[%L::jsonb])$$, entry), '22023', NULL, entry)
FROM unnest(ARRAY['1', '{"type": "DATASET"}', '{"type": "JOB", "inputs": {}}', '{"namespace": "n", "name": "t", "fields": {"c": []}}']) AS entry;

-- Files
SELECT send(ARRAY[pg('DB.authors')], ARRAY[with_column(elsewhere('s3a://Exports', '/shop/authors/dt=2026-01-01/'), 'id', pg('DB.authors'), 'id')]) AS a,
       send(ARRAY[elsewhere('s3://exports', 'shop/authors/*.parquet')], ARRAY[lake('b')]) AS b \gset
SELECT is(affected(in_shop('authors')), '{s3://exports/shop/authors,b}', 'impact passes through a bucket that has no connection');
SELECT is(affected(in_shop('authors,id')), '{s3://exports/shop/authors,b}', 'also that of a column that is exported');
SELECT is(affected(in_shop('authors,Name')), '{}', 'but not that of another');
SELECT is(walk('b'), '{1:s3://exports/shop/authors>b,2:authors>s3://exports/shop/authors}', 'a walk passes through it too');
SELECT is(edges_of(format($$send(ARRAY[elsewhere(%L, %L)], ARRAY[lake('a')])$$, namespace, name)), ARRAY[address || '>a'], namespace || ' ' || name)
FROM (VALUES ('file', '/tmp/f(1).csv', 'file:///tmp/f(1).csv'), ('file:/tmp', 'f', 'file:///tmp/f'), ('gs://b', 'gs://b//k', 'gs://b/k'),
             ('sftp://ann:s3cret@drop:22', 'in', 'sftp://drop:22/in'), ('abfs://box@account', 'k', 'abfss://box@account/k'),
             ('hdfs://nn:8020/', '/', 'hdfs://nn:8020'), ('kafka://broker:9092', 'orders', 'kafka://broker:9092/orders')) AS v (namespace, name, address);

-- Unmatched ends
SELECT is(catalog_unmatched_edges(), '{"edges": 0, "ends": 0, "listed": []}', 'files are not counted, nor the system tables that pgTAP''s views read');
SELECT is(send(ARRAY[lake('a')], ARRAY[lake('typo')]) -> 'unmatched',
          jsonb_build_array(lake('typo') - 'type' || jsonb_build_object('ref', at('typo'))), 'a table that is not cataloged is reported');
SELECT is(catalog_record_trino_event('lake', '{"metadata": {"queryId": "q", "queryState": "FINISHED",
              "query": "INSERT INTO hive.x.y SELECT * FROM hive.x.typo"}}') -> 'unmatched', to_jsonb(ARRAY[at('typo')]), 'also to Trino');
SELECT send(ARRAY[pg('DB.copies'), elsewhere('mysql://crm', 'crm.leads')], '{}', run => 'crm') AS a \gset
SELECT is(send('{}', ARRAY[elsewhere('mysql://crm', 'crm.people')], run => 'crm') -> 'edges', '0', 'a name without a connection gets no edge')
FROM generate_series(1, 2);
SELECT results_eq($$SELECT name, namespace, ref, edges FROM jsonb_to_recordset(catalog_unmatched_edges() -> 'listed')
                    AS (name text, namespace text, ref text, edges int)$$,
                  $$VALUES ('crm.people', 'mysql://crm', NULL, 2), ('hive.x.typo', NULL, at('typo')::text, 2), ('crm.leads', 'mysql://crm', NULL, 1)$$,
                  'an administrator sees both sorts of ends');
SELECT is(catalog_unmatched_edges() - 'listed', '{"edges": 4, "ends": 3}', 'and each edge is counted once');
SELECT results_eq($$SELECT catalog_impact(in_shop(name)) ->> 'blind_spots' ~ 'matches no connection' FROM unnest('{"copies,id",Books}'::text[]) AS name$$,
                  'VALUES (true), (false)', 'what feeds a name without a connection has a blind spot');

SELECT tables('typo') AS a, catalog_add_connection('crm', 'registered', '{"namespaces": "mysql://crm"}') AS b \gset
SELECT catalog_register('crm', '[{"path": ["crm", "people"]}, {"path": ["crm", "leads"]}]') AS a \gset
SELECT send(ARRAY[pg('DB.copies'), elsewhere('mysql://crm', 'crm.leads')], ARRAY[elsewhere('mysql://crm', 'CRM.PEOPLE'), elsewhere('mysql://crm', 'crm.people')]) AS a \gset
SELECT is(catalog_unmatched_edges() -> 'edges', '0', 'none is left once the names match');

-- A hidden dataset is reported like one that does not exist, and its spelling is not revealed.
CREATE ROLE sender;
SELECT catalog_alter_connection('snow', '{"governed": true, "namespaces": "snowflake://acme"}') AS a,
       catalog_set_persona('senders', '{sender}', '{snow}', capabilities => '{ingest}') AS b \gset
SET ROLE sender;
SELECT is(send(ARRAY[elsewhere('snowflake://acme', 'db.public.orders')], '{}') #>> '{unmatched,0,ref}',
          'mcp:dataset:(registered,snow,db.public.orders)', 'a hidden dataset is not matched');
SELECT throws_ok('SELECT catalog_unmatched_edges()', '42501', NULL, 'only administrators see the unmatched edges');
RESET ROLE;

SELECT is_empty('SELECT * FROM catalog_verify()', 'no integrity problem');
SELECT * FROM finish();
ROLLBACK;
