-- Tests catalog_impact, catalog_enrich, popularity and catalog_promote_call.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

-- Lists the dependents of a table or column, each as "hops:name", or as "hops~name" if it is indirect.
CREATE FUNCTION public.hit(name text, list text DEFAULT 'dependents') RETURNS text[] LANGUAGE sql RETURN ARRAY(
    SELECT concat(d ->> 'hops', CASE WHEN d @> '{"indirect": true}' THEN '~' ELSE ':' END, short(d ->> 'ref'))
    FROM jsonb_array_elements(catalog_impact(at(name)) -> list) AS d);
CREATE FUNCTION public.run(VARIADIC statements text[]) RETURNS bigint LANGUAGE sql
RETURN (SELECT count(catalog_record_call('lake', s)) FROM unnest(statements) AS s);
CREATE FUNCTION public.write(name text, change text, detail text) RETURNS jsonb LANGUAGE sql
RETURN catalog_apply(at(name), jsonb_build_array(jsonb_build_object('change_type', change, 'detail', detail)));

SELECT tables('src mid mart deep blind after job') AS a, run(
    'INSERT INTO mid (id, n) SELECT id, n + 1 FROM src WHERE k > 0',
    'INSERT INTO mart (id) SELECT id FROM mid',
    'INSERT INTO deep (n) SELECT count(*) FROM mart') AS b \gset

SELECT is(hit('src.id'), '{1:mid.id,2:mart.id}', 'a column''s loss follows its value');
SELECT is(hit('src.k'), '{1~mid,2~mart,3~deep}', 'a column that only filters affects everything downstream');
SELECT is(hit('src'), '{1:mid,2:mart,3:deep}', 'a dataset affects everything downstream');
SELECT is(catalog_impact(at('src.p')) - 'recent_readers' - 'ref',
          '{"dependents": [], "unresolved": [], "also_dropped": [], "blind_spots": [], "owners": [], "data_products": [], "withheld": 0, "truncated": false}', 'an unused column affects nothing');

SELECT run('CREATE TABLE scratch AS SELECT v FROM src', 'INSERT INTO after (v) SELECT v FROM scratch') AS a \gset
SELECT is(catalog_impact(at('src.v')) #> '{dependents,0,cataloged}', 'false', 'a dependent that is not cataloged is listed');
SELECT is(hit('src.v'), '{1:scratch.v,2:after.v}', 'and is passed through');

SELECT run('INSERT INTO unknown SELECT 1, 2, 3, p, 5 FROM mid', 'INSERT INTO blind (p) SELECT p FROM unknown') AS a \gset
SELECT is(hit('mid.v', 'unresolved'), '{1:unknown,2:blind}', 'dependents whose columns are not resolved are named');
SELECT tables('unknown') AS a \gset
SELECT run('INSERT INTO unknown (p) SELECT p FROM mid') AS a \gset
SELECT is(hit('mid.v', 'unresolved'), '{1:unknown,2:blind}', 'another statement does not resolve them');
SELECT run('INSERT INTO unknown SELECT 1, 2, 3, p, 2025 FROM mid') AS a \gset
SELECT is(hit('mid.v', 'unresolved'), '{}', 'the same statement with other literals resolves them, once its tables are cataloged');

CREATE FUNCTION public.job(run text, facets jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql RETURN catalog_record_openlineage(
    jsonb_build_object('run', jsonb_build_object('runId', run), 'job', jsonb_build_object('namespace', 'n', 'name', 'j', 'facets', facets),
                       'inputs', '[{"namespace": "trino://localhost:9", "name": "hive.x.after"}]'::jsonb,
                       'outputs', '[{"namespace": "trino://localhost:9", "name": "hive.x.job"}]'::jsonb));
SELECT job('1') AS a \gset
SELECT is(hit('after.k', 'unresolved'), '{1:job}', 'a job without column lineage may use any column');
SELECT job('1', '{"sql": {"query": "SELECT id FROM after WHERE k = 1"}}') AS a, job('1') AS b \gset
SELECT is(hit('after.k') || hit('after.p', 'unresolved'), '{1~job}', 'its SQL resolves the columns, and replaying the earlier event does not undo that');

SELECT catalog_record_script_run('{"script": "s", "status": "succeeded", "exports": ["mcp:asset:7"],
                                   "queries": [{"connection": "lake", "sql": "SELECT p FROM deep"}]}') AS a \gset
SELECT is(hit('deep.p') || hit('deep.v'), '{1~7}', 'an export depends on the columns that its script used');

SELECT tables('base shown other') AS a, run('CREATE VIEW shown AS SELECT id, k FROM base', 'CREATE VIEW other AS SELECT k FROM shown') AS b \gset
SELECT is(hit('base.id'), '{1:shown.id,1~shown,2~other}', 'a view breaks as a whole, and so does what reads its other columns');

-- Statements that leave no edge.
SELECT tables('murky remote') AS a, catalog_record_call('lake', 'INSERT INTO job SELECT * FROM Murky QUALIFY 2 = 2') AS earlier,
       catalog_record_call('lake', 'INSERT INTO job SELECT * FROM Murky QUALIFY 1 = 1') AS garbled,
       run('SELECT * FROM murky QUALIFY true', 'INSERT INTO job SELECT * FROM murky_2 QUALIFY true',
           $$CREATE TABLE remote AS SELECT * FROM TABLE(pg.system.query('TABLE murky'))$$) AS b,
       catalog_record_call('lake', 'INSERT INTO murky ((', '{"status": "failed"}') AS c \gset
SELECT is(hit('murky.id', 'unresolved'), ARRAY['1:' || short(:'garbled'), '1:remote'], 'a write that could not be analyzed is unresolved if it names the table');
SELECT catalog_add_connection('bare', 'registered') AS a, catalog_register('bare', '{"path": ["c", "s", "t"]}') AS b,
       catalog_record_call('bare', 'INSERT INTO c.s.u SELECT * FROM t') AS c \gset
SELECT is(catalog_impact('mcp:dataset:(registered,bare,c.s.t)') #>> '{unresolved,0,ref}', 'mcp:dataset:(registered,bare,c.s.u)',
          'so is a write that names it without a default schema');

-- Owners, data products and readers of the dependents.
SELECT write('mart', 'add_owner', 'ann') AS a, write('mid.id', 'add_owner', 'bob') AS b, write('blind', 'add_owner', 'eve') AS c,
       catalog_define('data_product', jsonb_build_object('name', 'Revenue', 'assets', ARRAY[at('mart')])) AS d,
       catalog_define('data_product', jsonb_build_object('name', 'Counts', 'assets', ARRAY[at('deep.n')])) AS e,
       catalog_record_call('lake', 'SELECT * FROM mart JOIN src USING (id)', '{"user": "dashboard"}') AS call,
       catalog_record_call('lake', 'SELECT * FROM mart', jsonb_build_object('user', 'former', 'called_at', now() - interval '32 days')) AS f \gset
SELECT is(jsonb_path_query_array(catalog_impact(at('src.id')), '$.owners.id'), '["bob", "ann"]', 'owners');
SELECT is(jsonb_path_query_array(catalog_impact(at('src.id')), '$.data_products.name'), '["Revenue"]', 'data products');
SELECT is(jsonb_path_query_array(catalog_impact(at('src.k')), '$.data_products.name'), '["Counts", "Revenue"]', 'a data product is also found through a column of a dependent');
SELECT is(jsonb_path_query_array(catalog_impact(at('mart.id')), '$.recent_readers.reader'), jsonb_build_array('dashboard', current_user), 'recent readers');
SELECT is(catalog_fetch(at('mart')) -> 'popularity', '2', 'popularity counts the last 30 days');

-- Enrichment.
CREATE FUNCTION public.notes(name text) RETURNS jsonb LANGUAGE sql
RETURN (SELECT jsonb_agg(c - '{glossary_terms,classification,effective_classification,effective_tags,sensitivity_from}'::text[])
        FROM jsonb_path_query(catalog_enrich('lake', 'TABLE ' || name), '$.tables.columns[*]') AS c);
SELECT write('src.id', 'update_description', 'The key') AS a, write('src.id', 'add_tag', 'pii') AS b, write('src.n', 'update_description', 'A count') AS c,
       catalog_define('glossary_term', '{"name": "Sales"}') AS term \gset
SELECT catalog_apply(at('mart'), '[{"change_type": "update_description", "detail": "The mart"}, {"change_type": "add_tag", "detail": "gold"},
    {"change_type": "add_glossary_term", "detail": "Sales"}, {"change_type": "raise_incident", "target": "Late", "detail": "By a day"},
    {"change_type": "raise_incident", "target": "Empty", "detail": "No rows"}]') #>> '{resulting_state,incidents,value,1,id}' AS incident \gset
SELECT catalog_apply(at('mart'), jsonb_build_array(jsonb_build_object('change_type', 'resolve_incident', 'target', :'incident', 'detail', 'Loaded'))) AS a \gset
SELECT results_eq($$SELECT t ->> 'description', t -> 'tags', t #>> '{owners,0,id}', t #>> '{glossary_terms,0,name}', jsonb_path_query_array(t, '$.incidents.title')
                    FROM jsonb_array_elements(catalog_enrich('lake', 'SELECT * FROM mart, nowhere') -> 'tables') AS t$$,
                  $$VALUES ('The mart', '["gold"]'::jsonb, 'ann', 'Sales', '["Late"]'::jsonb)$$, 'a table has its curation, and its open incidents');
SELECT is(jsonb_path_query_array(catalog_enrich('lake', 'INSERT INTO deep TABLE mart'), '$.tables.name'), '["deep", "mart"]', 'the written table is enriched too');
SELECT is(jsonb_path_query_array(catalog_enrich('lake', sql), '$.tables.name'), '["mart"]', sql) FROM unnest(ARRAY[
    'DESCRIBE mart', 'SHOW COLUMNS FROM x.mart', 'SHOW STATS FOR (TABLE mart)', 'EXPLAIN SELECT id FROM mart', 'DROP TABLE IF EXISTS mart',
    'ALTER TABLE mart DROP COLUMN id', 'CREATE TABLE alike (LIKE mart)']) AS sql;
SELECT is(notes('mart'), jsonb_build_array(jsonb_build_object('name', 'id', 'description', 'The key', 'tags', ARRAY['pii'],
                                                              'inherited', true, 'inherited_from', at('src.id'))), 'a copy of a copy inherits');
SELECT is(catalog_enrich_dataset(at('mart')), catalog_enrich('lake', 'TABLE mart'), 'a reference gives the same enrichment as a statement');
SELECT throws_ok($$SELECT catalog_enrich_dataset(at('mart.id'))$$, '22023', NULL, 'it must be the reference of a dataset');
SELECT is(jsonb_path_query_array(notes('mid'), '$.name'), '["id"]', 'a computed column inherits nothing');
SELECT is(catalog_fetch(at('mart.id')) -> 'aspects', '{}', 'inherited notes are not stored');
SELECT write('mid.id', 'update_description', 'Its own') AS a \gset
SELECT is(notes('mid'), '[{"name": "id", "description": "Its own", "tags": [], "inherited": false}]', 'a documented column has its own notes');

-- Promotion.
SELECT catalog_promote_call(:'call', 'Joined', 'Both') ->> 'changeset_id' AS changeset \gset
SELECT is(jsonb_path_query_array(catalog_fetch(at(name)), '$.aspects.curated_queries.value.sql'), '["SELECT * FROM mart JOIN src USING (id)"]',
          'a promoted call is a curated query on ' || name) FROM unnest('{mart,src}'::text[]) AS name;
SELECT is((SELECT count(*) FROM catalog.changes WHERE changeset_id = :changeset), 2::bigint, 'in one changeset');
SELECT throws_ok(statement, code, NULL, statement) FROM (VALUES
    ($$SELECT catalog_promote_call('mcp:call:none', 'x')$$, '42704'),
    ($$SELECT catalog_promote_call('mcp:tag:pii', 'x')$$, '22023'),
    ($$SELECT catalog_promote_call('mcp:call:1', NULL)$$, '22023'),
    ($$SELECT catalog_promote_call(catalog_record_call('lake', 'SELECT 1'), 'x')$$, '55000'),
    ($$SELECT catalog_promote_call(catalog_record_call('lake', 'TABLE src', '{"status": "failed"}'), 'x')$$, '55000'),
    ($$SELECT catalog_enrich('lake', 'SELEC')$$, '22023'),
    ($$SELECT catalog_enrich('nowhere', 'SELECT 1')$$, '42704'),
    ($$SELECT catalog_impact(at('nowhere'))$$, '42704')
) AS refused (statement, code);

SELECT catalog_promote_call(catalog_record_call('lake', 'INSERT INTO deep (n) SELECT count(*) FROM mart'), 'Load') AS a \gset

-- Hidden dependents are counted, but not named.
CREATE ROLE analyst;
SELECT catalog_set_persona('analysts', '{analyst}', '{lake}') AS a, catalog_alter_connection('lake', '{"governed": true}') AS b,
       catalog_grant(at('mart'), 'analyst', 'discover') AS c \gset
SET ROLE analyst;
SELECT is(catalog_impact(at('mart')) - '{ref,owners,recent_readers,also_dropped,blind_spots}'::text[] #- '{data_products,0}',
          '{"dependents": [], "unresolved": [], "data_products": [], "withheld": 1, "truncated": false}', 'a hidden dependent is withheld');
SELECT is(notes('mart'), '[{"name": "id", "description": null, "tags": [], "inherited": false}]', 'no note is inherited from a hidden column');
SELECT is(catalog_enrich('lake', 'TABLE src'), '{"tables": []}', 'a hidden table has no enrichment');
SELECT is(jsonb_path_query_array(catalog_fetch(at('mart')), '$.aspects.curated_queries.value[*]'), '[]', 'SQL that names it is hidden');
SELECT throws_ok(format('SELECT catalog_promote_call(%L, ''x'')', :'call'), '42704', NULL, 'another''s call cannot be promoted');
RESET ROLE;

SET LOCAL catalog.semantic_provider = noop;
SELECT is(catalog_enrich('lake', 'TABLE mart'), '{"tables": []}', 'noop has no enrichment');
SELECT ok(catalog_impact(at('src')) @> '{"dependents": []}' AND catalog_impact(at('src')) ? 'note', 'impact says why it is empty under noop');
RESET catalog.semantic_provider;

SELECT is_empty('SELECT * FROM catalog_verify()', 'all is intact');
SELECT * FROM finish();
ROLLBACK;
