-- Tests recording lineage from statements, scripts and views, walking it, and moving it.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

SELECT tables('a b m o s t u v report') AS a \gset

-- What a statement reads and writes.
SELECT is(catalog_sql_lineage('INSERT INTO o (n) SELECT id FROM s WHERE k > 0', 'lake'),
          '{"reads": [["hive", "x", "s"]], "writes": ["hive", "x", "o"], "columns": {"n": [["hive", "x", "s", "id"]]},
            "indirect": [["hive", "x", "s", "k"]], "unresolved": []}', 'names resolve in the connection''s defaults');
SELECT is(catalog_sql_lineage('SELECT * FROM s', 'lake') #> '{columns,p}', '[["hive", "x", "s", "p"]]', 'a star expands to the cataloged columns');
SELECT is(catalog_sql_lineage('SELECT 1 FROM s', 'lake', 'Other', 'Y') -> 'reads', '[["other", "y", "s"]]', 'given defaults win');
SELECT is(catalog_sql_lineage('SELECT * FROM hive.x.s') -> 'unresolved', '["*"]', 'without a connection no column is known');
SELECT is(catalog_sql_lineage('SELECT id AS d, k AS d, id AS d FROM s', 'lake') -> 'columns',
          '{"d": [["hive", "x", "s", "id"], ["hive", "x", "s", "k"]]}', 'outputs of one name share their sources');
SELECT is_empty('TABLE catalog.lineage', 'none of that is recorded');

-- Recording statements, including cases that are easy to get wrong.
SELECT catalog_record_call('lake', 'INSERT INTO o(n) WITH c AS (SELECT * FROM s) SELECT /* x */ id FROM c') AS call \gset
SELECT is(edges(), '{s.id>o.n,s>o}', 'a CTE does not become a node');
SELECT results_eq('SELECT DISTINCT origin, recorded_by::text FROM catalog.lineage', format('VALUES (''sql'', %L)', :'call'), 'edges name their call');
SELECT catalog_record_call('lake', 'MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = CAST(COALESCE(s.p, 0) AS int)') AS a \gset
SELECT is(walk('t.v'), '{1:s.p>t.v}', 'MERGE feeds its column');
SELECT is(walk('s'), '{1:s>o,1:s>t}', 'a dataset''s walk has no columns');
SELECT is(walk('s.k'), '{}', 'a join key feeds no column');

SELECT catalog_record_call('lake', 'insert into o (n) select id from s') AS a \gset
SELECT is(walk('o'), '{1:s>o}', 'there is one edge, however often it is recorded');
SELECT is((SELECT kind FROM catalog_lineage(at('o.n'))), 'copy', 'a bare column is a copy');
SELECT catalog_record_call('lake', 'INSERT INTO o (n) SELECT id + 1 FROM s') AS a, catalog_record_call('lake', 'INSERT INTO o (n) SELECT id FROM s') AS b \gset
SELECT is((SELECT kind FROM catalog_lineage(at('o.n'))), 'value', 'it is no longer a copy once any statement changes the value');

SELECT catalog_record_call('lake', 'CREATE VIEW v AS SELECT id FROM a') AS a, catalog_record_call('lake', 'INSERT INTO v (k) SELECT k FROM m') AS b,
       catalog_record_call('lake', 'CREATE OR REPLACE VIEW v AS SELECT id FROM b') AS c \gset
SELECT is(walk('v') || walk('v.id'), '{1:b>v,1:m>v,1:b.id>v.id}', 'a redefined view replaces its own edges only');

SELECT catalog_record_call('lake', 'CREATE TABLE later AS SELECT id FROM u') AS a \gset
SELECT is(walk('u'), '{}', 'an edge to a table that is not cataloged is not shown');
SELECT tables('later') AS a \gset
SELECT is(walk('u') || walk('later.id'), '{1:u>later,1:u.id>later.id}', 'and appears with the table');

-- dbt builds a table under a temporary name, and then renames it.
SELECT tables('raw model') AS a, (SELECT count(catalog_record_call('lake', sql)) FROM unnest(ARRAY[
    'create table model__dbt_tmp as (select id from raw)', 'alter table model rename to model__dbt_backup',
    'explain alter table model__dbt_tmp rename to raw', 'alter table "hive"."x"."model__dbt_tmp" rename to model']) AS sql) AS b \gset
SELECT is(walk('model') || walk('model.id'), '{1:raw>model,1:raw.id>model.id}', 'edges follow the rename of a table that is not cataloged');
SELECT catalog_record_call('lake', 'ALTER TABLE model RENAME TO model__dbt_backup') AS a \gset
SELECT is(walk('model'), '{1:raw>model}', 'a cataloged table keeps its edges when it is renamed');

-- Cycles, diamonds and limits.
SELECT tables('c1 c2 c3') AS a, feed('c1', 'c2') AS b, feed('c2', 'c3') AS c, feed('c3', 'c1') AS d \gset
SELECT is(walk('c1', 'downstream', 1000), '{1:c1>c2,2:c2>c3,3:c3>c1}', 'a cycle is walked once');
SELECT is(walk('c1', 'upstream', 2), '{1:c3>c1,2:c2>c3}', 'max_hops and direction hold');
SELECT count(tables(format('top%s left%1$s right%1$s', n))) AS a FROM generate_series(0, 30) AS n \gset
SELECT count(feed('top' || n, side || n)) + count(feed(side || n, 'top' || n + 1)) AS a
FROM generate_series(0, 29) AS n, unnest('{left,right}'::text[]) AS side \gset
SELECT results_eq($$SELECT count(*), count(DISTINCT (from_ref, to_ref)), max(hops), bool_or(truncated)
                    FROM catalog_lineage(at('top0'), 'downstream', 100)$$,
                  'VALUES (120::bigint, 120::bigint, 60, false)', '30 stacked diamonds give each edge once');
SELECT is((SELECT array_agg(e ->> 'hops') FROM jsonb_array_elements(catalog_fetch(at('top5')) #> '{lineage,upstream}') AS e),
          '{1,1,2,2,3,3}', 'a fetch has three hops');
SELECT is(jsonb_array_length(catalog_fetch(at('top5.id')) #> '{lineage,downstream}'), 6, 'so has the fetch of a column');

SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['hive', 'many', 't' || n], 'source', 'mcp:asset:hub'))) AS a
FROM generate_series(1, 1001) AS n \gset
SELECT results_eq($$SELECT jsonb_array_length(l -> 'downstream'), l -> 'truncated' FROM jsonb_extract_path(catalog_fetch('mcp:asset:hub'), 'lineage') AS l$$,
                  $$VALUES (1000, 'true'::jsonb)$$, 'reaching the limit sets truncated');

-- A walk caches the tuple ids of nodes, which CLUSTER and TRUNCATE make stale.
CREATE TEMP TABLE walked AS SELECT walk('top0', 'downstream', 100), walk('c1') AS cycle;
CLUSTER catalog_store.lineage_node USING lineage_node_pkey;
SELECT results_eq($$SELECT walk('top0', 'downstream', 100), walk('c1')$$, 'TABLE walked', 'rows that have moved are still found');
SAVEPOINT emptied;
TRUNCATE catalog_store.lineage_node;
SELECT walk('c1') AS without_nodes \gset
ROLLBACK TO emptied;
SELECT is(:'without_nodes'::text, '{}', 'and a table that has shrunk is not read past its end');

-- Scripts.
\set run '{"script": "nightly", "status": "succeeded", "exports": ["mcp:asset:7"], "queries": [{"connection": "lake", "sql": "SELECT a.id FROM a JOIN b USING (k)"}, {"connection": "lake", "sql": "SELEC"}]}'
SELECT is(catalog_record_script_run(jsonb_set(:'run', '{status}', '"failed"')) -> 'edges', '0', 'a failed run records nothing');
SELECT is(catalog_fetch('mcp:script:nightly'), NULL, 'and its script is unknown');
SELECT is(catalog_record_script_run(:'run') #- '{unparsed,0,error}',
          '{"script": "mcp:script:nightly", "edges": 2, "edges_added": 2, "column_edges": 0, "edges_refused": 0, "unmatched": [],
            "unparsed": [{"query": 2}]}',
          'a successful run records edges, and reports what it could not parse');
SELECT catalog_register('lake', '{"path": ["hive", "x", "report"], "source": "mcp:asset:7"}') AS a \gset
SELECT is(walk('report'), '{1:7>report,2:a>7,2:b>7}', 'upstream of a registered table are the script''s inputs');
SELECT is(jsonb_path_query_array(catalog_fetch('mcp:script:nightly'), '$.lineage.downstream.to'), '["mcp:asset:7", "mcp:asset:7"]', 'a script has its edges');
SELECT tables('obscure') AS a, catalog_record_script_run('{"script": "odd", "status": "succeeded", "exports": ["mcp:asset:8"],
    "queries": [{"connection": "lake", "sql": "SELECT ?? FROM obscure"}]}') AS b \gset
SELECT matches(catalog_impact(at('obscure')) #>> '{unresolved,0,ref}', '^mcp:call:', 'a query that cannot be parsed may depend on what it names');

-- Scanned views.
CREATE SCHEMA "Shop";
CREATE TABLE "Shop".a ("Id" int, total int, day date);
CREATE TABLE "Shop".b (id int);
CREATE TABLE "Shop".m (id int);
CREATE VIEW "Shop".v (id) AS SELECT "Id" FROM "Shop".a WHERE day > '2020-01-01';
CREATE MATERIALIZED VIEW "Shop".w AS SELECT id + 1 FROM "Shop".v;
CREATE FUNCTION public.here() RETURNS text[] LANGUAGE sql RETURN ARRAY(
    SELECT short(from_ref) || '>' || short(to_ref) || ':' || origin COLLATE "C" FROM catalog.lineage
    WHERE (mcp_ref_path(to_ref))[2] = 'Shop' ORDER BY 1);
SELECT catalog_add_connection('here', 'postgres') AS a, (SELECT status FROM catalog_scan('here')) AS b \gset
SELECT is(here(), '{a.Id>v.id:view,a>v:view,v.id>w.?column?:view,v>w:view}', 'a scan reads views, down to the column');

CREATE TEMP VIEW written (tid) AS SELECT ctid FROM catalog_store.lineage_edge UNION ALL SELECT ctid FROM catalog_store.view_reading;
CREATE TEMP TABLE before AS TABLE written;
SELECT status AS a FROM catalog_scan('here') \gset
SELECT bag_eq('TABLE written', 'TABLE before', 'an unchanged rescan writes no lineage');

SELECT catalog_record_call('here', 'INSERT INTO "Shop".V SELECT 1 FROM "Shop".M') AS a \gset
CREATE OR REPLACE VIEW "Shop".v AS SELECT id FROM "Shop".b;
DROP MATERIALIZED VIEW "Shop".w;
CREATE TABLE "Shop".w (id int);
SELECT status AS a FROM catalog_scan('here') \gset
SELECT is(here(), '{b.id>v.id:view,b>v:view,m>v:sql}', 'a scan replaces a view''s edges, and drops them when a table takes its name');

SELECT count(catalog_record_call('here', sql, '{"schema": "Shop"}')) AS a
FROM unnest(ARRAY['CREATE TEMP TABLE staged AS SELECT total FROM a', 'INSERT INTO m SELECT total FROM staged']) AS sql \gset
SELECT ok(catalog_impact(mcp_column(ref, 'total'))::text ~ 'Shop\.m,id', 'impact passes through a temporary table')
FROM catalog.datasets WHERE path[2:] = '{Shop,a}';

CREATE ROLE shopper;
SELECT catalog_set_persona('shoppers', '{shopper}', '{here}') AS a, catalog_alter_connection('here', '{"governed": true}') AS b,
       catalog_grant(ref, 'shopper', 'discover') AS c, ref AS view FROM catalog.datasets WHERE path[2:] = '{Shop,v}' \gset
SET ROLE shopper;
SELECT ok(catalog_fetch(:'view') -> 'structure' @> '{"definition": null, "definition_withheld": true}', 'a view''s SQL that names a hidden table is withheld');
RESET ROLE;
SELECT catalog_grant(ref, 'shopper', 'discover') AS a FROM catalog.datasets WHERE path[2:] = '{Shop,b}' \gset
SET ROLE shopper;
SELECT matches(catalog_fetch(:'view') #>> '{structure,definition}', 'FROM "Shop".b', 'until the table is granted');
RESET ROLE;

-- Moves.
SELECT tables('renamed') AS a, feed('s', 'renamed') AS b, catalog_record_call('lake', 'INSERT INTO t (n) SELECT unheard_of FROM s') AS c,
       catalog_record_call('lake', 'TABLE t') AS d \gset
CREATE TEMP VIEW stored AS SELECT from_ref, to_ref, origin, recorded_by, kind, unresolved_by, first_seen_at, last_seen_at FROM catalog_store.named_edge;
CREATE TEMP TABLE unmoved AS TABLE stored;
SELECT catalog_move(at('t'), at('renamed')) ->> 'changeset_id' AS moved \gset
SELECT is(walk('s') || walk('renamed.v'), '{1:s>o,1:s>renamed,1:s.p>renamed.v}', 'a move takes edges along, and merges them');
SELECT is(catalog_impact(at('s.v')) #>> '{unresolved,0,ref}', at('renamed')::text, 'a merged edge stays unresolved if either edge was');
SELECT is(catalog_fetch(at('renamed')) -> 'popularity', '1', 'a move takes popularity along');
SELECT catalog_rollback(:moved) ->> 'changeset_id' AS undone \gset
SELECT bag_eq('TABLE stored', 'TABLE unmoved', 'its rollback leaves all as it was');
SELECT is(catalog_fetch(at('t')) -> 'popularity', '1', 'the rollback restores popularity');
SELECT catalog_rollback(:undone) AS a \gset
SELECT is(walk('t'), '{}', 'and can be undone in turn');
SELECT tables('summary') AS a, catalog_move(at('report'), at('summary')) AS b \gset
SELECT is((SELECT recorded_by FROM catalog_lineage(at('summary'), 'upstream', 1)), at('summary'), 'no edge keeps the old name as its recorder');
SELECT catalog_move(at('o.n'), at('o.v')) AS a \gset
SELECT is(walk('o.v'), '{1:s.id>o.v}', 'a column moves');
SELECT tables('split') AS a, catalog_move(at('raw.id'), at('split.k')) ->> 'changeset_id' AS moved \gset
SELECT is(walk('split') || walk('split.k'), '{1:split>model,1:split.k>model.id}', 'a column that moves to another dataset makes that dataset a source');
SELECT catalog_rollback(:moved) AS a \gset
SELECT is(walk('split') || walk('raw.id'), '{1:raw.id>model.id}', 'the rollback undoes that');
SELECT catalog_register('lake', '[{"path": ["hive", "y", "s"]}, {"path": ["hive", "y", "o"]}]') AS a,
       catalog_move('mcp:space:(trino,lake,hive.x)', 'mcp:space:(trino,lake,hive.y)') AS b \gset
SELECT is((SELECT from_ref FROM catalog_lineage('mcp:dataset:(trino,lake,hive.y.o)')), 'mcp:dataset:(trino,lake,hive.y.s)', 'a space moves');
SELECT is(walk('model'), '{1:raw>model}', 'its datasets that have no counterpart keep their edges');

SET LOCAL catalog.semantic_provider = noop;
SELECT is_empty($$SELECT FROM catalog_lineage('mcp:dataset:(trino,lake,hive.y.o)') UNION ALL SELECT FROM catalog.lineage$$, 'noop shows no lineage');
RESET catalog.semantic_provider;

SELECT throws_ok(statement, code, NULL, statement) FROM (VALUES
    ($$SELECT catalog_lineage(at('nowhere'))$$, '42704'),
    ($$SELECT catalog_lineage(at('s.nothing'))$$, '42704'),
    ($$SELECT catalog_lineage('mcp:asset:unknown')$$, '42704'),
    ($$SELECT catalog_lineage('mcp:tag:pii')$$, '22023'),
    ($$SELECT catalog_lineage(at('s'), 'up')$$, '22023'),
    ($$SELECT catalog_lineage(at('s'), 'both', 0)$$, '22023'),
    ($$SELECT catalog_lineage(NULL)$$, '22023'),
    ($$SELECT catalog_sql_lineage('SELECT FROM WHERE')$$, '22023'),
    ($$SELECT catalog_sql_lineage('SELECT 1', 'nowhere')$$, '42704'),
    ($$SELECT catalog_sql_lineage('SELECT 1', 'lake', '')$$, '22023'),
    ($$SELECT catalog_sql_lineage('SELECT ' || repeat('(', 5000))$$, '54000'),
    ($$SELECT catalog_record_script_run('{"status": "succeeded"}')$$, '22023'),
    ($$SELECT catalog_record_script_run('{"script": "s", "status": "success"}')$$, '22023'),
    ($$SELECT catalog_record_script_run('{"script": "s", "status": "succeeded", "exports": ["mcp:tag:x"]}')$$, '22023'),
    ($$SELECT catalog_record_script_run('{"script": "s", "status": "succeeded", "queries": [{"connection": "no", "sql": ""}]}')$$, '42704')
) AS refused (statement, code);

SELECT is_empty('SELECT * FROM catalog_verify()', 'all is intact');
SELECT catalog_drop_connection('lake') AS a, catalog_purge('lake') AS b \gset
SELECT is_empty($$SELECT * FROM catalog_store.lineage_node WHERE mcp_ref_connection(ref) = 'lake'$$, 'a purge deletes the nodes');
SELECT is_empty('SELECT * FROM catalog_verify()', 'and leaves no integrity problem');
SELECT * FROM finish();
ROLLBACK;
