-- Tests that nothing of a purged connection returns, by a rollback or by a new connection of its name.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

CREATE FUNCTION pg_temp.old(name text) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'old', ARRAY['s', name]);
CREATE FUNCTION pg_temp.add_old() RETURNS void LANGUAGE sql AS $$
    SELECT catalog_add_connection('old', 'registered', '{"namespaces": "old"}');
    SELECT FROM unnest('{moved,bare,linked,stays,target}'::text[]) AS name,
                catalog_register('old', jsonb_build_object('path', ARRAY['s', name], 'columns', '[{"name": "old_id", "type": "int"}]'::jsonb));
$$;
CREATE FUNCTION pg_temp.copy(from_ref mcp_ref, to_ref mcp_ref) RETURNS jsonb LANGUAGE sql RETURN catalog_record_openlineage(jsonb_build_object(
    'job', '{"namespace": "n", "name": "j"}'::jsonb,
    'inputs', ARRAY[jsonb_build_object('namespace', mcp_ref_connection(from_ref), 'name', array_to_string(mcp_ref_path(from_ref), '.'))],
    'outputs', ARRAY[jsonb_build_object('namespace', mcp_ref_connection(to_ref), 'name', array_to_string(mcp_ref_path(to_ref), '.'))]));
CREATE FUNCTION pg_temp.move(from_ref mcp_ref, to_ref mcp_ref) RETURNS bigint LANGUAGE sql
RETURN (catalog_move(from_ref, to_ref) ->> 'changeset_id')::bigint;
CREATE FUNCTION pg_temp.note(entity text, VARIADIC refs mcp_ref[]) RETURNS mcp_ref LANGUAGE sql
RETURN catalog_capture(jsonb_build_object('entity', entity, 'text', 'Cents', 'refs', refs));

-- The names of the tables that still mention an entity of "old".  History is allowed to.
CREATE FUNCTION pg_temp.mentions() RETURNS SETOF name LANGUAGE sql AS $$
    SELECT relname FROM pg_class
    WHERE relnamespace = 'catalog_store'::regnamespace AND relkind = 'r' AND relname NOT IN ('audit', 'change', 'dataset', 'search_page')
      AND query_to_xml(format('SELECT 1 AS found FROM %s t WHERE t::text LIKE ''%%(registered,old,%%''', oid::regclass), true, true, '')::text <> ''
$$;

CREATE ROLE regress_ann;
SELECT catalog_set_persona('curators', '{regress_ann}', '{lake}', '{}', '{curate}') AS a, pg_temp.add_old() AS b,
       catalog_alter_connection('lake', '{"namespaces": "lake"}') AS c \gset
SELECT count(declare('new.' || name, 'old_id')) AS a FROM unnest('{moved,bare,linked,source,before,after}'::text[]) AS name \gset

SELECT put(pg_temp.old('moved'), 'update_description', 'moved') AS a, put(pg_temp.old('bare'), 'update_description', 'bare') AS b,
       put(d('new.source'), 'update_description', 'source') AS c, put(d('new.before'), 'update_description', 'before') AS d,
       pg_temp.copy(pg_temp.old('stays'), pg_temp.old('moved')) AS e, pg_temp.copy(pg_temp.old('moved'), d('sales.orders')) AS f,
       pg_temp.copy(pg_temp.old('stays'), d('new.before')) AS g, pg_temp.copy(d('hr.pay'), d('new.before')) AS h,
       catalog_grant(pg_temp.old('moved'), 'regress_ann', 'read') AS i,
       pg_temp.note('insight', pg_temp.old('moved')) AS moved_insight, pg_temp.note('insight', pg_temp.old('stays')) AS own_insight,
       pg_temp.note('memory', mcp_column(pg_temp.old('stays'), 'old_id')) AS memory,
       pg_temp.note('insight', pg_temp.old('stays'), d('new.before')) AS shared_insight,
       catalog_define('data_product', jsonb_build_object('name', 'linked', 'assets', ARRAY[pg_temp.old('linked')])) AS linked,
       catalog_define('data_product', jsonb_build_object('name', 'mixed', 'assets', ARRAY[pg_temp.old('stays'), d('sales.orders')],
                                                         'quality_checks', '[{"rule": "old_id > 0"}, {"rule": "total > 0"}]'::jsonb)) AS mixed,
       catalog_define('data_product', jsonb_build_object('name', 'deleted', 'assets', ARRAY[pg_temp.old('stays'), d('hr.pay')])) AS deleted \gset
SELECT pg_temp.move(pg_temp.old('moved'), d('new.moved')) AS out_of, pg_temp.move(pg_temp.old('bare'), d('new.bare')) AS only_aspects,
       pg_temp.move(pg_temp.old('linked'), d('new.linked')) AS only_links, pg_temp.move(d('new.source'), pg_temp.old('target')) AS into_old,
       pg_temp.move(d('new.before'), d('new.after')) AS beside, catalog_delete_definition(:'deleted') ->> 'changeset_id' AS deletion \gset

CREATE TEMP TABLE effects_before AS SELECT id, effects FROM catalog_store.changeset;
SELECT catalog_drop_connection('old') AS a, catalog_purge('old') AS b \gset
SELECT latest() AS purge, pg_temp.add_old() AS a \gset
SELECT is_empty('SELECT pg_temp.mentions()', 'after a purge, only history mentions the connection');
SELECT set_eq('SELECT ref FROM catalog.insights UNION ALL SELECT ref FROM catalog.memories', ARRAY[:'moved_insight', :'shared_insight']::mcp_ref[],
              'the insights and memories about it alone are deleted');
SELECT is(refs, ARRAY[d('new.after')], 'an insight about another connection too keeps that reference') FROM catalog.insights WHERE ref = :'shared_insight';
SET ROLE regress_ann;
SELECT set_eq('SELECT ref FROM catalog.insights', ARRAY[:'moved_insight']::mcp_ref[], 'and is not shown to those who could not read it before');
RESET ROLE;
SELECT is(jsonb_path_query_array(value, '$[*].rule'), '["total > 0"]', 'a product loses its rules on the connection')
FROM catalog.aspects WHERE ref = :'mixed' AND aspect = 'quality_checks';

-- These rollbacks are refused, and say why.
CREATE TEMP TABLE refused (changeset, what) AS
VALUES (:out_of, 'a move out of it'), (:only_aspects, 'a move of aspects alone'), (:only_links, 'a move of a link alone'),
       (:into_old, 'a move into it'), (:deletion, 'the deletion of a product with an asset there'), (:purge, 'the purge''s own changeset');
SELECT throws_like(format('SELECT undo(%s)', changeset), 'cannot % connection that %was purged', 'refused: ' || what) FROM refused;
SELECT throws_ok(format($$SELECT catalog_rollback(%s, '{"skip_conflicts": true}')$$, :out_of), '55000', NULL, 'no option undoes such a move');
SELECT is(val(d('new.moved'), 'description'), '"moved"', 'so the description stays on the new name');

-- Version 0.1.0 left the effects as they were.
SAVEPOINT earlier_version;
UPDATE catalog_store.changeset s SET effects = b.effects FROM effects_before b WHERE b.id = s.id;
CREATE FUNCTION pg_temp.error_of(changeset bigint) RETURNS text LANGUAGE plpgsql
AS 'BEGIN PERFORM undo(changeset); RETURN NULL; EXCEPTION WHEN OTHERS THEN RETURN SQLERRM; END';
SELECT pg_temp.error_of(:out_of) AS error, undo(:beside) AS a \gset
SELECT count(*) AS returned FROM catalog_store.lineage_node WHERE mcp_ref_connection(ref) = 'old' \gset
ROLLBACK TO earlier_version;
SELECT alike(:'error'::text, '%connection that it concerns was purged', 'a move is refused after a purge by version 0.1.0 too');
SELECT is(:returned, 0, 'and no edge returns');

-- What concerns other connections can still be undone.
SELECT undo(:beside) AS a \gset
SELECT results_eq($$SELECT from_ref FROM catalog_lineage(d('new.before'), 'upstream')$$, $$SELECT d('hr.pay')$$,
                  'a move beside the connection is rolled back, without the edge from it');
SELECT is(refs, ARRAY[d('new.before')], 'and with its insight') FROM catalog.insights WHERE ref = :'shared_insight';
SELECT catalog_rollback_change(change_id) AS a FROM catalog.changes WHERE changeset_id = :into_old \gset
SELECT is(val(d('new.source'), 'description'), '"source"', 'one change of a move into it can be undone');

SET client_min_messages = error;
SELECT catalog_rollback(:deletion, '{"skip_conflicts": true}') AS a, catalog_rollback(:purge, '{"skip_conflicts": true}') AS b \gset
SELECT results_eq(format('SELECT ref FROM catalog_members(%L)', :'deleted'), $$SELECT d('hr.pay')$$, 'skip_conflicts restores the rest of a product');
SELECT is_empty('SELECT pg_temp.mentions()', 'and no rollback has brought anything back');

-- The new connection of that name is not mistaken for the purged one.
SELECT pg_temp.move(d('new.moved'), pg_temp.old('moved')) AS again \gset
SELECT lives_ok(format('SELECT undo(undo(%s))', :again), 'a move into the new connection is rolled back, and made again');
SELECT is(val(pg_temp.old('moved'), 'description'), '"moved"', 'with its description');

SELECT is_empty('SELECT * FROM catalog_verify()', 'no integrity problem');
SELECT * FROM finish();
ROLLBACK;
