-- Calls and Trino's events, and who may see and record lineage.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

CREATE ROLE loader;
CREATE ROLE colleague;
CREATE ROLE viewer;
SELECT tables('s t pay cost total') AS a,
       catalog_set_persona('loading', '{loader,colleague}', '{lake}', capabilities => '{ingest}') AS b,
       catalog_set_persona('viewing', '{viewer}', '{lake}') AS c \gset

SET ROLE loader;
SELECT catalog_record_call('lake', 'INSERT INTO t (n) SELECT id FROM s',
    '{"query_id": "q1", "user": "etl", "duration_ms": 5, "row_count": 2, "called_at": "2024-01-02T03:04:05Z"}') AS call \gset
SELECT is(catalog_fetch(:'call') - '{ref,name,lineage}'::text[], jsonb_build_object(
    'entity', 'call', 'connection', 'lake', 'author', 'loader', 'via', 'record', 'status', 'succeeded', 'error', NULL, 'parse_error', NULL,
    'sql', 'INSERT INTO t (n) SELECT id FROM s', 'reads', ARRAY[at('s')], 'writes', at('t'), 'query_id', 'q1', 'source_user', 'etl',
    'duration_ms', 5, 'row_count', 2, 'called_at', '2024-01-02T03:04:05.000000Z'), 'a call is fetched');
SELECT is(catalog_fetch(:'call') #>> '{lineage,downstream,0,to}', at('t')::text, 'with its lineage');
SELECT is(catalog_record_call('lake', 'SELECT 1', '{"query_id": "q1"}'), :'call', 'a repeat is the same call');

SELECT catalog_record_call('lake', 'INSERT INTO ((') AS garbled, catalog_record_call('lake', 'SELECT ' || repeat('(', 5000)) AS deep,
       catalog_record_call('lake', 'INSERT INTO cost SELECT * FROM s', '{"error": "no space"}') AS failed \gset
SELECT is((SELECT count(parse_error) FROM catalog.calls WHERE ref IN (:'garbled', :'deep')), 2::bigint, 'what cannot be parsed is a call, with the reason');
SELECT is(catalog_fetch(:'failed') ->> 'status', 'failed', 'a call with an error failed');
SELECT is(edges(), '{s.id>t.n,s>t}', 'and leaves no edge');

SET ROLE colleague;
SELECT is_empty('TABLE catalog.calls', 'a call is hidden from other users');
SELECT is(catalog_fetch(:'call'), NULL, 'in a fetch too');
SET ROLE viewer;
SELECT throws_ok($$SELECT catalog_record_call('lake', 'SELECT 1')$$, '42501', NULL, 'recording takes ingest');
SELECT throws_ok($$SELECT catalog_record_script_run('{}')$$, '42501', NULL, 'for a script too');
SELECT throws_ok($$SELECT catalog_record_openlineage('{}')$$, '42501', NULL, 'and for an event');
RESET ROLE;
SELECT is((SELECT count(*) FROM catalog.calls), 4::bigint, 'an administrator sees all calls');

SET LOCAL catalog.audit_log_parameters = off;
SELECT catalog_record_call('lake', 'INSERT INTO total SELECT * FROM s', '{"status": "succeeded", "error": "near total"}') AS quiet \gset
RESET catalog.audit_log_parameters;
SELECT is((SELECT concat(sql, error, writes, reads) FROM catalog.calls WHERE ref = :'quiet'), '{}', 'without audit_log_parameters no SQL is kept');
SELECT is(walk('total'), '{}', 'and no edge');

-- Trino's events.
CREATE FUNCTION public.event(id text, sql text, more jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql RETURN jsonb_build_object(
    'metadata', jsonb_build_object('queryId', id, 'query', sql, 'queryState', 'FINISHED') || coalesce(more -> 'metadata', '{}'),
    'context', '{"user": "ann", "catalog": "hive", "schema": "x"}'::jsonb || coalesce(more -> 'context', '{}'),
    'ioMetadata', coalesce(more -> 'ioMetadata', '{}'));
SELECT tables('e1 e2 e3 e4') AS a \gset
SELECT is(catalog_record_trino_event('lake', event('1', 'INSERT INTO e1 (n) SELECT id FROM s')) - 'call',
          '{"recorded": true, "edges": 1, "edges_added": 1, "column_edges": 1, "edges_refused": 0, "unmatched": []}', 'an event is a call');
SELECT is(catalog_record_trino_event('lake', event('1', 'INSERT INTO e1 (n) SELECT id FROM s')) -> 'recorded', 'false', 'a replay is not recorded');
SELECT is((SELECT count(*) FROM catalog.calls WHERE via = 'trino_event' AND source_user = 'ann'), 1::bigint, 'and adds no second call');
SELECT is(catalog_record_trino_event('lake', event('2', 'SELECT * FROM s', '{"context": {"source": "catalog"}}')) -> 'call', 'null', 'a scan''s query is not a call');
SELECT is(catalog_record_trino_event('lake', event('3', 'INSERT INTO e2 SELECT * FROM s', '{"metadata": {"queryState": "FAILED"}}')) -> 'edges',
          '0', 'a failed query leaves no edge');
SELECT is(catalog_record_trino_event('lake', event('4', 'CREATE TABLE IF NOT EXISTS e2 AS SELECT * FROM s', '{"metadata": {"tables": []}}')) -> 'edges',
          '0', 'nor does a CREATE of a table that already existed');
SELECT catalog_record_trino_event('lake', event('5', 'EXECUTE p', '{"metadata": {"preparedQuery": "INSERT INTO e3 (n) SELECT k FROM s"}}')) AS a \gset
SELECT is(walk('e3.n'), '{1:s.k>e3.n}', 'a prepared statement counts');
SELECT catalog_record_trino_event('lake', event('6', 'REFRESH MATERIALIZED VIEW e4', '{
    "metadata": {"tables": [{"catalog": "hive", "schema": "x", "table": "s", "columns": [{"column": "p"}], "directlyReferenced": true},
                            {"catalog": "hive", "schema": "x", "table": "t", "columns": [], "directlyReferenced": false}]},
    "ioMetadata": {"output": {"catalogName": "hive", "schema": "x", "table": "e4$materialized_view_storage", "columns": [
        {"columnName": "V", "sourceColumns": [{"catalog": "hive", "schema": "x", "table": "s", "columnName": "p"}]}]}}}')) AS a \gset
SELECT is(walk('e4') || walk('e4.v'), '{1:s>e4,1:s.p>e4.v}', 'the event''s lists give the lineage that the SQL does not');

-- On a governed connection.
SELECT feed('pay', 'cost') AS secret, feed('s', 'pay') AS a, feed('cost', 'total') AS b,
       catalog_alter_connection('lake', '{"governed": true}') AS c \gset
SELECT count(catalog_grant(at(name), 'loader', level)) AS a
FROM (VALUES ('cost', 'curate'), ('total', 'curate'), ('s', 'discover'), ('t', 'discover')) AS g (name, level) \gset
SET ROLE loader;
SELECT is(catalog_fetch(at('cost')) -> 'lineage' #- '{downstream}', '{"upstream": [], "withheld": 1, "truncated": false}',
          'a hidden source is one withheld edge');
SELECT is(walk('total', 'upstream', 9) || walk('total.id', 'upstream', 9), '{1:cost>total,1:cost.id>total.id}', 'no walk passes through it');
SELECT is(edges(), '{cost.id>total.id,cost>total,s.id>t.n,s>t}', 'nor does the view name it');
SELECT is(catalog_fetch(:'secret'), NULL, 'the SQL that names it is hidden');
SELECT throws_ok($$SELECT catalog_lineage(at('pay'))$$, '42704', 'dataset "mcp:dataset:(trino,lake,hive.x.pay)" does not exist', 'hidden looks like missing');
SELECT is(catalog_sql_lineage('SELECT * FROM pay', 'lake')::text, replace(catalog_sql_lineage('SELECT * FROM nil', 'lake')::text, 'nil', 'pay'),
          'SELECT * reveals no column of a hidden table');
SELECT feed('pay', 'total') AS a, feed('cost', 'pay') AS b, feed('cost', 't') AS c,
       catalog_record_call('lake', 'CREATE VIEW total AS SELECT id FROM s') AS d \gset
RESET ROLE;
SELECT is(walk('total', 'upstream', 1) || walk('cost', 'downstream', 1), '{1:cost>total,1:s>total,1:cost>total}',
          'an edge takes the right to see its source and to record on its target');

DROP ROLE colleague;
SELECT catalog_alter_connection('lake', '{"governed": false}') AS a \gset
DROP ROLE loader;
CREATE ROLE loader IN ROLE viewer;
SET ROLE loader;
SELECT is_empty('TABLE catalog.calls', 'a new role of the same name has no calls');
RESET ROLE;

SELECT catalog_add_connection('shop', 'api', '{"document": "{}", "paused": true}') AS a, catalog_add_connection('files', 'registered') AS b \gset
SELECT is(catalog_fetch(ref), NULL, ref) FROM unnest('{mcp:call:x,mcp:call:0,mcp:call:99999999999999999999}'::text[]) AS ref;
SELECT throws_ok(statement, code, NULL, statement) FROM (VALUES
    ($$SELECT catalog_record_call('nowhere', 'SELECT 1')$$, '42704'),
    ($$SELECT catalog_record_call('shop', 'SELECT 1')$$, '22023'),
    ($$SELECT catalog_record_call('lake', NULL)$$, '22023'),
    ($$SELECT catalog_record_call('lake', repeat(' ', 1048577))$$, '54000'),
    ($$SELECT catalog_record_call('lake', 'SELECT 1', '{"shema": "x"}')$$, '22023'),
    ($$SELECT catalog_record_call('lake', 'SELECT 1', '{"called_at": "yesterday"}')$$, '22023'),
    ($$SELECT catalog_record_call('lake', 'SELECT 1', '{"row_count": -1}')$$, '22023'),
    ($$SELECT catalog_record_call('lake', 'SELECT 1', jsonb_build_object('query_id', repeat('x', 3000)))$$, '54000'),
    ($$SELECT catalog_record_trino_event('lake', '{}')$$, '22023'),
    ($$SELECT catalog_record_trino_event('lake', '{"metadata": {"queryState": "FINISHED", "query": 1}}')$$, '22023'),
    ($$SELECT catalog_record_trino_event('files', event('1', 'SELECT 1'))$$, '22023')
) AS refused (statement, code);

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
