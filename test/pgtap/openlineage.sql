-- catalog_record_openlineage: runs that span events, matching namespaces to connections, column lineage and bad input.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

SELECT tables('a b c d e f g') AS a \gset

-- An array of OpenLineage datasets for the tables of "lake" that have these space-separated names.
CREATE FUNCTION public.named(names text) RETURNS jsonb LANGUAGE sql RETURN (
    SELECT coalesce(jsonb_agg(jsonb_build_object('namespace', 'trino://localhost:9', 'name', 'hive.x.' || name)), '[]')
    FROM string_to_table(names, ' ') AS name);
CREATE FUNCTION public.send(run text, type text, inputs jsonb, outputs jsonb) RETURNS jsonb LANGUAGE sql
RETURN catalog_record_openlineage(jsonb_build_object(
    'eventType', type, 'eventTime', '2025-03-04T10:15:07.412Z', 'run', jsonb_build_object('runId', run),
    'job', '{"namespace": "airflow", "name": "dag.task"}'::jsonb, 'inputs', inputs, 'outputs', outputs));

SELECT is(send('1', 'START', named('A'), '[]') -> 'edges', '0', 'an input alone gives no edge');
SELECT is(send('1', 'RUNNING', '[]', named('b')) -> 'edges_added', '1', 'datasets from two events of a run give an edge before COMPLETE');
CREATE TEMP TABLE before AS TABLE catalog.lineage;
SELECT is(send('1', 'RUNNING', '[]', named('b')) -> 'edges_added', '0', 'a replay adds nothing');
SELECT bag_eq('TABLE catalog.lineage', 'TABLE before', 'and changes nothing');
SELECT results_eq('SELECT short(from_ref), origin, recorded_by::text, last_seen_at FROM catalog.lineage',
                  $$VALUES ('a', 'openlineage', 'mcp:script:"airflow/dag.task"', '2025-03-04T10:15:07.412Z'::timestamptz)$$, 'the edge names its job');
SELECT is(send('2', 'RUNNING', '[]', named('c')) -> 'edges', '0', 'another run has its own datasets');
SELECT is(send('3', 'FAIL', named('a'), named('c')) -> 'edges', '0', 'a failure records nothing');
SELECT is(send('3', 'START', named('a'), named('c')) -> 'edges', '0', 'nor does a START that arrives after the failure');

SELECT is(send('4', 'COMPLETE', '[{"namespace": "s3://bucket", "name": "key"}]', named('c')) -> 'unmatched',
          '[{"namespace": "s3://bucket", "name": "key"}]', 'what matches no connection is reported');

SELECT catalog_alter_connection('lake', '{"namespaces": "trino://LB:8080/, hive://metastore:9083=hive"}') AS a \gset
SELECT is(send('5', 'COMPLETE', '[{"namespace": "hdfs://nn", "name": "/w/c", "facets": {"symlinks": {"identifiers": [
                                    {"namespace": "hive://metastore:9083", "name": "x.c", "type": "TABLE"}]}}}]',
    '[{"namespace": "trino://lb:8080", "name": "hive.x.d", "facets": {"columnLineage": {
        "fields": {"N": {"inputFields": [{"namespace": "hdfs://nn", "name": "/w/c", "field": "ID", "transformations": [{"type": "DIRECT", "subtype": "IDENTITY"}]},
                                         {"namespace": "hdfs://nn", "name": "/w/c", "field": "k", "transformations": [{"type": "INDIRECT", "subtype": "JOIN"}]}]},
                   "p": {"inputFields": [{"namespace": "trino://lb:8080", "name": "hive.x.e", "field": "p"}]}}}}}]') -> 'unmatched',
          '[]', 'listed namespaces and symlinks match');
SELECT is(walk('d') || walk('d.n') || walk('d.p'), '{1:c>d,1:e>d,2:s3://bucket/key>c,1:c.id>d.n,1:e.p>d.p}', 'column lineage gives edges, also from a table that is not listed as an input');

SELECT catalog_alter_connection('lake', '{"namespaces": "trino://lb:8080, arn:aws:glue:eu-west-1:123=hive"}') AS a \gset
SELECT is(send('glue', 'COMPLETE', '[{"namespace": "arn:aws:glue:eu-west-1:123", "name": "table/x/c"}]', named('d')) - 'job',
          send('glue', 'COMPLETE', named('c'), named('d')) - 'job', 'AWS Glue names a table with slashes');

SELECT catalog_add_connection('shop', 'postgres', '{"conninfo": "host=127.0.0.1 port=9 dbname=shop", "paused": true}') AS a \gset
SELECT is(send('6', 'COMPLETE', '[{"namespace": "postgresql://127.0.0.1:9", "name": "shop.public.Users"}, {"namespace": "postgres://127.0.0.1:9", "name": "hr.public.pay"}]',
               named('f')) -> 'unmatched',
          '[{"namespace": "postgresql://127.0.0.1:9", "name": "shop.public.Users", "ref": "mcp:dataset:(postgres,shop,shop.public.Users)"},
            {"namespace": "postgres://127.0.0.1:9", "name": "hr.public.pay"}]', 'a PostgreSQL connection matches its own database only');
SELECT catalog_register('shop', '{"path": ["shop", "public", "Users"]}') AS a \gset
SELECT is(walk('f'), '{1:Users>f}', 'an edge crosses connections, and appears with its table');

SELECT catalog_add_connection('pair', 'postgres', '{"conninfo": "postgres://one.invalid,two.invalid:5433/pair", "paused": true}') AS a \gset
SELECT catalog_register('pair', '{"path": ["pair", "public", "t"]}') AS a \gset
SELECT is(send('pair', 'START', '[{"namespace": "postgres://one.invalid:5432", "name": "pair.public.t"},
                                  {"namespace": "postgres://two.invalid:5433", "name": "pair.public.t"},
                                  {"namespace": "postgres://two.invalid:5432", "name": "pair.public.t"}]', '[]') -> 'unmatched',
          '[{"namespace": "postgres://two.invalid:5432", "name": "pair.public.t"}]', 'each host of a conninfo has its own port, or the default');

SELECT catalog_add_connection('second', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}') AS a \gset
SELECT is(send('7', 'COMPLETE', named('f'), named('g')) -> 'edges', '2', 'two connections to one server get an edge each');

CREATE ROLE outsider;
SELECT catalog_set_persona('outside', '{outsider}', '{shop}', capabilities => '{ingest}') AS a \gset
SET ROLE outsider;
SELECT is(jsonb_array_length(send('1', 'COMPLETE', named('a'), named('g')) -> 'unmatched'), 2, 'a connection that the caller cannot see matches nothing');
RESET ROLE;

SELECT is(catalog_record_openlineage('{"dataset": {"namespace": "n", "name": "d"}}') -> 'edges', '0', 'an event of a dataset has no lineage');
SELECT throws_ok(format('SELECT catalog_record_openlineage(%L)', event), '22023', NULL, event) FROM unnest(ARRAY[
    '[]', '{}', '{"job": 1}', '{"job": {"name": "j"}}',
    '{"job": {"namespace": "n", "name": "j"}, "run": {}}',
    '{"job": {"namespace": "n", "name": "j"}, "eventType": "DONE"}',
    '{"job": {"namespace": "n", "name": "j"}, "eventTime": "2025-13-45"}',
    '{"job": {"namespace": "n", "name": "j"}, "inputs": [{"name": "t"}]}',
    '{"job": {"namespace": "n", "name": "j"}, "outputs": [{"namespace": "n", "name": "t", "facets": {"columnLineage": {"fields": {"c": 1}}}}]}']) AS event;

SELECT is_empty('SELECT * FROM catalog_verify()', 'no integrity problem');
SELECT * FROM finish();
ROLLBACK;
