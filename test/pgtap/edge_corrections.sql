-- Tests adding and removing lineage edges by hand, and undoing that.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

SELECT tables('a b c d e f g h') AS a \gset
CREATE FUNCTION public.edges_into(name text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT e FROM unnest(edges()) AS e WHERE e ~ ('>' || name || '\M'));
CREATE FUNCTION public.affected(name text, list text DEFAULT 'dependents') RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT short((e ->> 'ref')::mcp_ref) COLLATE "C" FROM jsonb_array_elements(catalog_impact(at(name)) -> list) AS e ORDER BY 1);

-- Adding.
SELECT is(catalog_add_edge(at('a'), at('b'), '{"dry_run": true}'),
          jsonb_build_object('changeset_id', NULL, 'from', at('a'), 'to', at('b'), 'edges', 1, 'dry_run', true), 'a dry run says what it would add');
SELECT is(edges(), '{}', 'and adds nothing');
SELECT catalog_add_edge(at('a'), at('b'), '{"note": "by mail"}') ->> 'changeset_id' AS added \gset
SELECT results_eq('SELECT short(from_ref), short(to_ref), origin FROM catalog.lineage', $$VALUES ('a', 'b', 'manual')$$, 'an edge is added');
SELECT results_eq(format('SELECT action, note FROM catalog.changesets WHERE id = %s', :added), $$VALUES ('add_edge', 'by mail')$$, 'as a changeset');
SELECT is(affected('a.k', 'unresolved'), '{b}', 'its target may use any column');
SELECT ok(catalog_add_edge(at('a'), at('b')) @> '{"changeset_id": null, "edges": 0}', 'adding it again changes nothing');
SELECT catalog_rollback(:added) AS a \gset
SELECT is(edges(), '{}', 'a rollback takes it away');
SELECT throws_ok(format('SELECT catalog_rollback(%s)', :added), '55000', NULL, 'once');

SELECT catalog_add_edge(at('a.id'), at('b.id'), '{"kind": "copy"}') ->> 'changeset_id' AS added, catalog_add_edge(at('a.k'), at('b')) AS a \gset
SELECT is(edges(), '{a.id>b.id,a>b}', 'an edge between columns brings that of their datasets');
SELECT is((SELECT kind FROM catalog.lineage WHERE to_ref = at('b.id')), 'copy', 'and has the given kind');
SELECT is(affected('a.k') || affected('a.n') || affected('a.n', 'unresolved'), '{b}', 'only the named columns are used');
SELECT catalog_rollback(:added) AS a \gset
SELECT is(affected('a') || affected('a.id'), '{b}', 'undoing the earlier of two leaves the edge that the later needs');
SELECT is(catalog_remove_edge(at('a'), at('b')) -> 'edges', '2', 'an added edge can be removed');
SELECT is_empty('TABLE catalog_store.removed_edge', 'and needs no keeping away');

-- Removing.
SELECT feed('c', 'd') AS a, catalog_record_call('lake', 'INSERT INTO d (k) SELECT k FROM c WHERE n > 1') AS b, feed('a', 'd') AS c \gset
SELECT catalog_remove_edge(at('c'), at('d')) ->> 'changeset_id' AS removed \gset
SELECT is(edges_into('d'), '{a.id>d.id,a>d}', 'removing an edge takes those of its columns, and no other');
SELECT feed('c', 'd') AS a, catalog_record_call('lake', 'INSERT INTO d (k) SELECT k FROM c WHERE n > 2') AS b \gset
SELECT is(affected('c') || affected('c.id') || affected('c.n'), '{}', 'it stays away when its statements run again');
SELECT catalog_rollback(:removed) ->> 'changeset_id' AS undone \gset
SELECT is(edges_into('d'), '{a.id>d.id,a>d,c.id>d.id,c.k>d.k,c>d}', 'a rollback restores it');
SELECT is_empty('TABLE catalog_store.removed_edge', 'and lets it be recorded');
SELECT catalog_rollback(:undone) AS a, feed('c', 'd') AS b \gset
SELECT is(edges_into('d'), '{a.id>d.id,a>d}', 'a rollback of that removes it again');
SELECT catalog_record_call('lake', 'INSERT INTO d (id) SELECT id + n FROM c') AS a \gset
SELECT is(edges_into('d'), '{a.id>d.id,a>d,c.id>d.id,c.n>d.id,c>d}', 'a different statement brings it back');

SELECT catalog_remove_edge(at('a.id'), at('d.id')) AS a, feed('a', 'd') AS b \gset
SELECT is(walk('a', 'downstream') || walk('a.id', 'downstream'), '{1:a>d}', 'an edge between columns is removed alone');

CREATE FUNCTION public.run(sql text) RETURNS jsonb LANGUAGE sql RETURN catalog_record_script_run(jsonb_build_object(
    'script', 'nightly', 'status', 'succeeded', 'queries', jsonb_build_array(jsonb_build_object('connection', 'lake', 'sql', sql))));
SELECT run('INSERT INTO f (id) SELECT id FROM e') AS a, feed('e', 'f') AS b, catalog_remove_edge(at('e'), at('f'), '{"origin": "script"}') AS c \gset
SELECT is(run('INSERT INTO f (id) SELECT id FROM e') -> 'edges_added', '0', 'a script does not record a removed edge again');
SELECT is((SELECT array_agg(DISTINCT origin) FROM catalog.lineage WHERE from_ref = at('e')), '{sql}', 'the edge of another origin can stay');
SELECT is(run('INSERT INTO f (id, k) SELECT id, k FROM e') -> 'edges_added', '1', 'a new column brings it back');

CREATE SCHEMA shop;
CREATE TABLE shop.t (id int, k int);
CREATE VIEW shop.v AS SELECT id FROM shop.t;
SELECT catalog_add_connection('here', 'postgres') AS a, (SELECT status FROM catalog_scan('here')) AS b \gset
SELECT catalog_remove_edge(catalog_resolve('shop.t'), catalog_resolve('shop.v')) AS a \gset
ALTER TABLE shop.t ADD n int;
SELECT status AS a FROM catalog_scan('here') \gset
SELECT is(edges_into('v'), '{}', 'a view''s edge stays away when its definition is read again');
CREATE OR REPLACE VIEW shop.v AS SELECT id FROM shop.t WHERE k > 0;
SELECT status AS a FROM catalog_scan('here') \gset
SELECT is(edges_into('v'), '{t.id>v.id,t>v}', 'until it is redefined');

SELECT throws_ok(format('SELECT catalog_%s', call), state, NULL, call) FROM (VALUES
    ($$add_edge(at('a'), at('a'))$$, '22023'),
    ($$add_edge(at('a'), at('b.id'))$$, '22023'),
    ($$add_edge(at('a'), at('b'), '{"kind": "copy"}')$$, '22023'),
    ($$add_edge(at('a.id'), at('b.id'), '{"kind": "table"}')$$, '22023'),
    ($$add_edge(at('a'), at('b'), '{"origin": "sql"}')$$, '22023'),
    ($$add_edge(at('a'), 'mcp:tag:x')$$, '22023'),
    ($$add_edge(NULL, at('b'))$$, '22023'),
    ($$add_edge(at('a'), at('nowhere'))$$, '42704'),
    ($$add_edge(at('a.nothing'), at('b'))$$, '42704'),
    ($$remove_edge(at('g'), at('h'))$$, '42704'),
    ($$remove_edge(at('c'), at('d'), '{"origin": "dbt"}')$$, '42704')) AS t (call, state);

-- Rights.
CREATE ROLE editor;
SELECT catalog_set_persona('editors', '{editor}', '{lake}', '{}', '{curate}') AS a, catalog_alter_connection('lake', '{"governed": true}') AS b,
       catalog_grant(at('g'), 'editor', 'discover') AS c, catalog_grant(at('h'), 'editor', 'curate') AS d, feed('a', 'h') AS e \gset
SET ROLE editor;
SELECT throws_ok($$SELECT catalog_add_edge(at('h'), at('g'))$$, '42501', NULL, 'it takes the right to curate the target');
SELECT throws_ok($$SELECT catalog_add_edge(at('a'), at('h'))$$, '42704', NULL, 'and sight of the source');
SELECT throws_ok($$SELECT catalog_remove_edge(at('a'), at('h'))$$, '42704', NULL, 'for a removal too');
SELECT lives_ok($$SELECT catalog_rollback((catalog_add_edge(at('g'), at('h')) ->> 'changeset_id')::bigint)$$, 'with both, an edge is added and undone');
RESET ROLE;

SELECT catalog_drop_connection('lake') AS a, catalog_purge('lake') AS b, catalog_drop_connection('here') AS c, catalog_purge('here') AS d \gset
SELECT is_empty('TABLE catalog_store.removed_edge', 'a purge forgets what was removed');
SELECT is_empty('SELECT * FROM catalog_verify()', 'and leaves no integrity problem');
SELECT * FROM finish();
ROLLBACK;
