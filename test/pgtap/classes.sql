-- The classes of datasets: what lists which of them, catalog_register's keys for them, and OpenLineage jobs as pipelines.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

CREATE FUNCTION public.bi(name text) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'bi', ARRAY['sales', name]);
CREATE FUNCTION public.declare(name text, keys jsonb) RETURNS jsonb LANGUAGE sql
RETURN catalog_register('bi', jsonb_build_object('path', ARRAY['sales', name]) || keys);
CREATE FUNCTION public.found(query text, filters jsonb) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT hit ->> 'name' COLLATE "C" FROM jsonb_array_elements(catalog_search(query, filters) -> 'results') AS hit ORDER BY 1);

SELECT tables('a b c revenue') AS a, catalog_add_connection('bi', 'registered') AS b \gset
SELECT is(declare('revenue', '{"class": "dashboard", "url": "https://bi.example.com/d/7?tab=1", "columns": [{"name": "sum", "type": "int"}]}')
          - 'ref', '{"connection": "bi", "written": 1, "changed": 1}', 'a registration counts every class');
SELECT declare('revenue_by_week', '{"class": "chart", "type": "line", "definition": "SELECT 1"}') AS a,
       catalog_define('glossary_term', '{"name": "Revenue term", "description": "Money"}') AS b,
       catalog_define('domain', '{"name": "Sales"}') AS domain \gset
SELECT catalog_apply(bi('revenue'), '[{"change_type": "add_owner", "target": "ann"}, {"change_type": "set_domain", "detail": "Sales"}]') AS a \gset

-- What lists which classes.
SELECT results_eq($$SELECT name, class, type, url, owners, mcp_ref_entity(domain), deprecated FROM catalog.all_datasets WHERE connection = 'bi' ORDER BY 1$$,
                  $$VALUES ('revenue', 'dashboard', 'dashboard', 'https://bi.example.com/d/7?tab=1', '{ann}'::text[], 'domain', false),
                           ('revenue_by_week', 'chart', 'line', NULL, '{}', NULL, false)$$, 'catalog.all_datasets has every class');
SELECT is_empty($$SELECT ref FROM catalog.datasets WHERE connection = 'bi' UNION ALL SELECT ref FROM catalog.columns WHERE name = 'sum'
                  UNION ALL SELECT ref FROM catalog_browse('bi') UNION ALL SELECT ref FROM catalog_browse('bi', '{sales,revenue}')$$,
                'the lists of tables and columns have only data');
SELECT is(catalog_http.list_tables('bi') -> 'tables', '[]', 'and so has the route of tables');
SELECT is(catalog_fetch('mcp:space:(registered,bi,sales)') -> 'dataset_count', '0', 'a space that holds no table still exists');
SELECT is(catalog_resolve('revenue'), at('revenue'), 'a name that fits a table means the table');
SELECT is(catalog_resolve('sales.revenue'), bi('revenue'), 'and any other name may mean another class');

CREATE FUNCTION public.test_search(stage text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT is(found('revenue', filters::jsonb), names::text[], format('search %s, with %s', stage, filters))
    FROM (VALUES ('{}', '{Revenue term,revenue}'), ('{"class": []}', '{Revenue term,revenue}'), ('{"connection": "bi"}', '{}'),
                 ('{"class": "*"}', '{Revenue term,revenue,revenue,revenue_by_week}'), ('{"class": "data"}', '{revenue}'),
                 ('{"class": ["Chart", "routine"]}', '{revenue_by_week}'),
                 ('{"class": ["chart", "*"], "connection": "bi"}', '{revenue,revenue_by_week}')) AS c (filters, names)
$$;
SELECT test_search('of the queue');
SELECT catalog_reindex() AS a \gset
SELECT test_search('of the index');
SELECT is(catalog_search('revenue', '{"class": "*"}') #> '{facets,class}',
          '[{"value": "chart", "count": 1}, {"value": "dashboard", "count": 1}, {"value": "data", "count": 1}]', 'the classes are a facet');
SELECT is(catalog_http.tool_search('revenue') -> 'total', '4', 'MCP searches every class');
SELECT is(catalog_http.tool_search('revenue', '{"class": "chart"}') #>> '{results,0,class}', 'chart', 'unless it is told otherwise');
SELECT throws_like($$SELECT catalog_search('x', '{"class": "dashbord"}')$$, '%class%dashbord%', 'an unknown class is an error');

-- Keys that are left out keep their values.
SELECT is(declare('revenue', '{"comment": "Weekly"}') -> 'changed', '1', 'a dashboard is registered again');
SELECT results_eq($$SELECT d ->> 'class', d ->> 'type', d ->> 'url' FROM catalog_fetch(bi('revenue')) AS d$$,
                  $$VALUES ('dashboard', 'dashboard', 'https://bi.example.com/d/7?tab=1')$$, 'and keeps its class and URL');
SELECT is(declare('revenue', '{"url": null}') -> 'changed', '1', 'a null clears the URL');
SELECT declare('revenue_by_week', '{"class": "data"}') AS a \gset
SELECT results_eq($$SELECT name, dataset_count FROM catalog_browse('bi')$$, $$VALUES ('sales', 1::bigint)$$, 'a chart that becomes data is counted');
SELECT is(catalog_fetch(bi('revenue_by_week')) ->> 'type', 'table', 'and has the default type of its new class');
SELECT declare('revenue_by_week', '{"class": "chart"}') AS a \gset
SELECT is_empty($$SELECT * FROM catalog_browse('bi')$$, 'and is no longer counted when it changes back');

SELECT declare('orders', '{"columns": [{"name": "id", "type": "int"}, {"name": "k", "type": "int"}], "primary_key": ["id"]}') AS a \gset
SELECT declare('orders', jsonb_build_object('foreign_keys', ARRAY[jsonb_build_object(
    'columns', '{k}'::text[], 'references', 'mcp:dataset:(trino,lake,hive.x.A)', 'referenced_columns', '{id}'::text[])])) AS a \gset
SELECT results_eq($$SELECT s -> 'primary_key', s -> 'foreign_keys' FROM jsonb_extract_path(catalog_fetch(bi('orders')), 'structure') AS s$$,
                  $$VALUES ('["id"]'::jsonb, '[{"name": "orders_k_fkey", "columns": ["k"], "references": "mcp:dataset:(trino,lake,hive.x.a)",
                                                "referenced_columns": ["id"]}]'::jsonb)$$, 'each sort of key is kept when the other is given');

-- The first part of a two-part path is a database, for browsing and for the route of tables alike.
SELECT is((SELECT level FROM catalog_browse('bi')), 'database', 'browsing calls the first of two parts a database');
SELECT is(jsonb_path_query_array(catalog_http.list_tables(NULL, f.database, f.schema), '$.tables[*].database'), '["sales"]',
          format('and the route of tables finds it by the database %L and the schema %L', f.database, f.schema))
FROM (VALUES ('sales', NULL), (NULL, 'sales'), ('sales', 'sales')) AS f (database, schema);

-- Upstream.
SELECT is(declare('revenue', jsonb_build_object('upstream', ARRAY[at('a'), at('b.n'), at('later')])) -> 'unmatched',
          to_jsonb(ARRAY[at('later')::text]), 'a source that is not cataloged is reported');
SELECT ok(catalog_impact(at('a')) -> 'dependents' @> jsonb_build_array(jsonb_build_object('ref', bi('revenue')::text)), 'a dashboard depends on its upstream');
SELECT is(catalog_impact(at('a.k')) #>> '{unresolved,0,ref}', bi('revenue')::text, 'it may use any column of a dataset that is named whole');
SELECT is(catalog_impact(at('b.n')) #>> '{dependents,0,ref}', bi('revenue')::text, 'it uses a column that is named');
SELECT is((catalog_impact(at('b.k')) -> 'dependents') || (catalog_impact(at('b.k')) -> 'unresolved'), '[]', 'and no other of that dataset');
SELECT declare('revenue', '{"source": "mcp:resource:1"}') AS a \gset
SELECT ok(edges() @> '{1>revenue,a>revenue,b>revenue}', 'the upstream stays when it is left out');
SELECT declare('revenue', '{"upstream": []}') AS a \gset
SELECT is(edges(), '{1>revenue}', 'and an empty one removes its edges, but not that of the file');

SELECT catalog_register('lake', '{"path": ["hive", "x", "v"], "type": "view", "definition": "SELECT n FROM a"}') AS a \gset
SELECT is(walk('a.n'), '{1:a.n>v.n}', 'the definition of a registered view gives its lineage');
SELECT catalog_register('lake', '{"path": ["hive", "x", "v"], "definition": "SELECT n FROM b WHERE ?!"}') AS a \gset
SELECT is(catalog_impact(at('b')) #>> '{unresolved,0,ref}', at('v')::text, 'one that cannot be parsed leaves the view unresolved');
SELECT catalog_register('lake', '{"path": ["hive", "x", "v"], "definition": "SELECT n FROM b"}') AS a,
       catalog_register('lake', '{"path": ["hive", "x", "v"], "definition": null}') AS b \gset
SELECT is(walk('v'), '{}', 'and a cleared one has no edges');

SELECT throws_ok(format('SELECT declare(%L, %L)', 'bad', keys), code, NULL, 'refused: ' || left(keys, 90))
FROM (VALUES ('{"class": "report"}', '22023'), ('{"url": "javascript:alert(1)"}', '22023'), ('{"url": "https://u:p@bi.example.com/"}', '22023'),
             (format('{"url": "https://bi.example.com/%s"}', repeat('x', 8000)), '54000'), ('{"definition": 1}', '22023'),
             ('{"columns": [], "primary_key": ["id"]}', '22023'), ('{"upstream": ["mcp:tag:x"]}', '22023'), ('{"upstream": "x"}', '22023'),
             ('{"upstream": ["mcp:dataset:(trino,nowhere,a.b.c)"]}', '42704'),
             (jsonb_build_object('upstream', array_fill('mcp:asset:1'::text, '{10001}'))::text, '54000'),
             ('{"foreign_keys": [{"columns": ["k"], "references": "mcp:dataset:(trino,lake,hive.x.a)", "referenced_columns": []}]}', '22023'),
             ('{"foreign_keys": [{"columns": ["k"], "references": "mcp:tag:x", "referenced_columns": ["id"]}]}', '22023')) AS c (keys, code);

-- Pipelines.
CREATE FUNCTION public.send(job text, run text, type text, minute integer, input text DEFAULT NULL, output text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql
RETURN catalog_record_openlineage(jsonb_build_object(
    'eventType', type, 'eventTime', timestamptz '2025-03-04 10:00Z' + minute * interval '1 minute', 'run', jsonb_build_object('runId', run),
    'job', jsonb_build_object('namespace', 'Airflow', 'name', job),
    'inputs', ARRAY(SELECT jsonb_build_object('namespace', 'trino://localhost:9', 'name', 'hive.x.' || input) WHERE input IS NOT NULL),
    'outputs', ARRAY(SELECT jsonb_build_object('namespace', 'trino://localhost:9', 'name', 'hive.x.' || output) WHERE output IS NOT NULL)));
CREATE FUNCTION public.runs() RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT format('%s %s %s-%s', run_id, status, extract(minute FROM started_at AT TIME ZONE 'UTC'), extract(minute FROM finished_at AT TIME ZONE 'UTC'))
             FROM jsonb_to_recordset(catalog_fetch('mcp:dataset:(trino,lake,airflow.load)') -> 'runs')
                 AS r (run_id text, status text, started_at timestamptz, finished_at timestamptz));

SELECT is(send('Load', '1', 'START', 1, 'a', 'b') ->> 'pipeline', 'mcp:dataset:(trino,lake,airflow.load)', 'a job is a pipeline where it writes');
SELECT is(runs(), '{1 running 1-}', 'with its run');
SELECT send('Load', '1', 'COMPLETE', 2) AS a, send('Load', '2', 'FAIL', 5) AS b, send('Load', '2', 'START', 4) AS c, send('Load', '2', 'COMPLETE', 5) AS d \gset
SELECT is(runs(), '{2 failed 4-5,1 succeeded 1-2}', 'events without datasets, or out of order, count too');
SELECT is(walk('b'), '{1:a>b}', 'its edges do not pass through it');
SELECT is(catalog_fetch('mcp:dataset:(trino,lake,airflow.load)') #>> '{job_lineage,downstream,0,to}', at('b')::text, 'but it shows them');
SELECT is(catalog_impact('mcp:dataset:(trino,lake,airflow.load)') #>> '{dependents,0,ref}', at('b')::text, 'and what it writes depends on it');
SELECT count(send('Load', 'r' || n, 'COMPLETE', n)) AS a FROM generate_series(10, 40) AS n \gset
SELECT results_eq('SELECT count(*), min(run_id) FROM catalog_store.pipeline_run', $$VALUES (20::bigint, 'r21')$$, 'only the last 20 runs are kept');
SELECT is(send('idle', '3', 'START', 1) -> 'pipeline', 'null', 'a job that names no dataset has no pipeline');
SELECT send('report', '4', 'COMPLETE', 1, 'c') ->> 'pipeline' AS report \gset
SELECT is(catalog_impact(at('c')) #>> '{dependents,0,ref}', :'report', 'a job that only reads is a dependent itself');
SELECT ok(catalog_impact(:'report') -> 'blind_spots' ? 'It is not known what this pipeline writes.', 'and its own impact is no all-clear');
SELECT throws_like(format('SELECT catalog_profile(%L)', :'report'), '%it is a pipeline%', 'a pipeline cannot be profiled');
SELECT catalog_register('lake', '{"path": ["airflow", "taken"]}') AS a \gset
SELECT is(send('taken', '5', 'START', 1, 'a', 'b') -> 'pipeline', 'null', 'a job never replaces a table of the same path');

-- What is hidden.
CREATE ROLE loader;
SELECT catalog_alter_connection('lake', '{"governed": true}') AS a, catalog_set_persona('loaders', '{loader}', '{*}', '{}', '{ingest}') AS b \gset
SELECT catalog_grant(at(name), 'loader', 'curate') FROM unnest('{a,b}'::text[]) AS name \g /dev/null
SELECT catalog_register('lake', '{"path": ["hive", "x", "board"], "class": "chart", "definition": "SELECT * FROM c"}') AS a \gset
SELECT catalog_grant(at('board'), 'loader', 'read') AS a \gset
SET ROLE loader;
SELECT is(send('Load', 'forged', 'FAIL', 50, 'a', 'b') -> 'pipeline', 'null', 'a sender without rights on a pipeline does not learn of it');
SELECT throws_ok($$SELECT declare('spy', jsonb_build_object('upstream', ARRAY[at('c')]))$$, '42704', NULL, 'a hidden source is refused');
SELECT is(catalog_fetch(at('board')) #> '{structure,definition_withheld}', 'true', 'a definition that may name a hidden table is withheld');
SELECT is(catalog_fetch('mcp:space:(trino,lake,airflow)'), NULL, 'and a space of hidden pipelines does not exist');
SELECT catalog_register('lake', '{"path": ["hive", "x", "b"], "type": "view", "definition": "SELECT * FROM c"}') AS a \gset
RESET ROLE;
SELECT ok(NOT edges() @> '{c>b}', 'a registered view gets no edge from a table that is hidden from its sender');
SELECT is((runs())[1], 'r40 succeeded -40', 'that sender has added no run');

SELECT is_empty('SELECT * FROM catalog_verify()', 'the counts and the runs are consistent');
SELECT catalog_drop_connection('lake') AS a, catalog_purge('lake') AS b \gset
SELECT is_empty('TABLE catalog_store.pipeline_run', 'a purge deletes the runs');

SELECT * FROM finish();
ROLLBACK;
