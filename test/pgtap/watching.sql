-- Tests watches and the inbox.  Events are stored by commits, so this file runs outside a transaction.
SELECT no_plan();
\ir lib/curation.psql
CREATE ROLE regress_wendy;
CREATE ROLE regress_member IN ROLE regress_wendy;
CREATE ROLE regress_manager;

-- Runs a statement as a role, and returns its one value.
CREATE FUNCTION public.as_role(role text, statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    answer text;
BEGIN
    PERFORM set_config('role', role, true);
    EXECUTE statement INTO answer;
    RESET ROLE;
    RETURN answer;
END
$$;
CREATE FUNCTION public.watch(ref mcp_ref, options jsonb DEFAULT '{}', role text DEFAULT 'regress_wendy') RETURNS jsonb
LANGUAGE sql RETURN as_role(role, format('SELECT catalog_watch(%L, %L)', ref, options))::jsonb;
CREATE FUNCTION public.watched(role text DEFAULT 'regress_wendy') RETURNS text LANGUAGE sql
RETURN as_role(role, $$SELECT string_agg(mcp_ref_name(ref), ' ' ORDER BY ref) FROM catalog.watches$$);
CREATE FUNCTION public.unwatch_all() RETURNS text LANGUAGE sql
RETURN as_role('regress_wendy', 'SELECT count(catalog_unwatch(ref)) FROM catalog.watches');
-- Returns a role's inbox, oldest first, with the type, the name and the reason of each event.
CREATE FUNCTION public.inbox(role text DEFAULT 'regress_wendy') RETURNS text[] LANGUAGE sql
RETURN as_role(role, $$SELECT ARRAY(SELECT concat_ws(' ', type, mcp_ref_name(ref), why) FROM catalog.inbox ORDER BY cursor)$$)::text[];
CREATE FUNCTION public.feed(path text, VARIADIC sources mcp_ref[]) RETURNS jsonb LANGUAGE sql
RETURN catalog_register('lake', jsonb_build_object('path', mcp_ref_path(d(path)), 'upstream', sources));
CREATE FUNCTION public.touch(ref mcp_ref) RETURNS bigint LANGUAGE sql RETURN put(ref, 'update_description', clock_timestamp()::text);

SELECT catalog_set_persona('readers', '{regress_wendy}', '{*}') AS a,
       catalog_set_persona('managers', '{regress_manager}', '{*}', '{}', '{curate}') AS b, touch(d('sales.orders')) AS c \gset

-- A dataset.
SELECT is(watch(d('sales.orders')), jsonb_build_object('ref', d('sales.orders'), 'types', NULL, 'upstream', false), 'a watch returns its options');
SELECT is(inbox(), '{}', 'events from before a watch are not in the inbox');
SELECT declare('sales.orders', 'id', 'email', 'total', 'note') AS a, touch(d('sales.refunds')) AS b \gset
SELECT touch(c('sales.orders', 'id')) AS a \gset
SELECT is(inbox(), '{column.added note watched, curation.changed id watched}', 'the events of a dataset and its columns arrive, and no others');
SELECT is(as_role('regress_wendy', $$SELECT count(*) FROM catalog.inbox i JOIN catalog.events e USING (cursor)
                                     WHERE to_jsonb(i) - '{why,read,watch}'::text[] = to_jsonb(e) AND i.watch = d('sales.orders')$$),
          '2', 'each row is that of catalog.events, with its watch');
SELECT is((inbox('regress_member'), watched('regress_member'))::text, '({},)', 'the members of a role do not share its watches');

-- Reading.
SET ROLE regress_wendy;
SELECT min(cursor) AS first, max(cursor) AS second FROM catalog.inbox \gset
SELECT catalog_unread() AS before \gset
SELECT catalog_mark_read(:first) AS after \gset
SELECT catalog_mark_read(0) AS back \gset
SELECT array_agg(read ORDER BY cursor) AS marks FROM catalog.inbox \gset
SELECT catalog_mark_read(9223372036854775807) AS a \gset
RESET ROLE;
SELECT is(:'before'::jsonb, '{"unread": 2, "more": false, "incomplete": false}', 'new events are unread');
SELECT is((:'after'::jsonb -> 'unread', :'back'::jsonb -> 'unread', :'marks')::text, '(1,1,"{t,f}")', 'marking stops at its cursor, and never goes back');
SELECT touch(d('sales.orders')) AS a \gset
SELECT is(as_role('regress_wendy', $$SELECT catalog_unread() -> 'unread'$$), '1', 'a cursor past the end of the log marks no later event');

-- Types, and watching again.
SELECT is(watch(d('sales.orders'), '{"types": ["column.added", "key.*"]}') -> 'types', '["column.added", "key.changed"]', 'types are expanded');
SELECT is((watched(), inbox())::text, '(orders,"{""column.added note watched""}")', 'watching again replaces the options, and keeps the start');
SELECT is(as_role('regress_wendy', $$SELECT catalog_unwatch(d('sales.orders')) -> 'was_watched'$$), 'true', 'a watch ends');
SELECT is(as_role('regress_wendy', $$SELECT catalog_unwatch(d('sales.orders')) -> 'was_watched'$$), 'false', 'ending it again is harmless');
SELECT is(inbox(), '{}', 'its events leave the inbox');

-- Bad input.
SELECT throws_ok(format('SELECT watch(%L, %L)', ref, options), code, message) FROM (VALUES
    (c('sales.orders', 'id'), '{}', '22023', 'only a dataset, a space or a data product can be watched'),
    (NULL, '{}', '22023', '"ref" cannot be null'),
    (d('sales.none'), '{}', '42704', 'dataset "mcp:dataset:(registered,lake,sales.none)" does not exist'),
    (s('none'), '{}', '42704', 'space "mcp:space:(registered,lake,none)" does not exist'),
    ('mcp:data_product:none', '{}', '42704', 'data product "mcp:data_product:none" does not exist'),
    (s('hr'), '[]', '22023', '"options" must be a JSON object'),
    (s('hr'), '{"upstream": "yes"}', '22023', '"upstream" must be true or false'),
    (s('hr'), '{"upsteam": true}', '22023', NULL),
    (s('hr'), '{"types": []}', '22023', NULL),
    (s('hr'), '{"types": ["column.dropped"]}', '22023', NULL)) AS bad (ref, options, code, message);
SELECT throws_ok(format('SELECT catalog_mark_read(%L)', cursor), '22023', NULL, 'a cursor is not null or negative') FROM unnest('{NULL,-1}'::int[]) AS cursor;

-- A space, at any depth.
SELECT declare('db.one.t', 'id') AS a, declare('db2.one.t', 'id') AS b \gset
SELECT watch(s('db')) AS a, watch(s('db.one')) AS b \gset
SELECT touch(d('db.one.t')) AS a, touch(d('db2.one.t')) AS b \gset
SELECT declare('db."t,wo".deep.fresh', 'id') AS a \gset
SELECT is(inbox(), '{curation.changed t watched, dataset.created fresh watched}',
          'a space covers what is created in it later, and not a space whose name begins alike; two watches give one row');

-- A data product.
SELECT unwatch_all() AS a, catalog_define('data_product', jsonb_build_object('name', 'Mart', 'assets', ARRAY[d('hr.pay')])) AS product \gset
SELECT is(watch('mcp:data_product:mart') ->> 'ref', :'product', 'a product is watched by its slug');
SELECT touch(d('hr.pay')) AS a, touch(d('sales.orders')) AS b \gset
SELECT touch(:'product') AS a \gset
SELECT is(inbox(), ARRAY['curation.changed pay watched', format('curation.changed %s watched', mcp_ref_name(:'product'))],
          'a product covers its assets and itself');

-- Upstream: raw.far feeds raw.near, which feeds mart.report and is fed by it; mart.report feeds mart.after.
SELECT unwatch_all() AS a, declare('raw.far', 'id') AS b, declare('raw.other', 'id') AS c, declare('raw.near', 'id') AS d \gset
SELECT feed('mart.report', d('raw.near')) AS a, feed('raw.near', d('raw.far'), d('mart.report')) AS b, feed('mart.after', d('mart.report')) AS c,
       catalog_define('data_product', jsonb_build_object('name', 'Reports', 'assets', ARRAY[d('mart.report')])) AS d \gset
SELECT watch(d('mart.report')) AS a \gset
SELECT touch(d('raw.far')) AS a, touch(d('raw.other')) AS b, touch(d('mart.after')) AS c, touch(d('mart.report')) AS d \gset
SELECT is(inbox(), '{curation.changed report watched}', 'a plain watch does not cover what feeds the dataset');
SELECT watch(d('mart.report'), '{"upstream": true}') AS a \gset
SELECT is(inbox(), '{curation.changed far upstream, curation.changed report watched}', 'with "upstream" it does, at any distance and in a cycle');
SELECT unwatch_all() AS a, watch(s('mart'), '{"upstream": true, "types": ["column.*"]}') AS b,
       watch('mcp:data_product:reports', '{"upstream": true, "types": ["curation.changed"]}') AS c \gset
SELECT declare('raw.far', 'id', 'more') AS a \gset
SELECT touch(d('raw.near')) AS a, catalog_unregister(d('mart.after')) AS b \gset
SELECT is(as_role('regress_wendy', $$SELECT array_agg(concat_ws(' ', type, why, mcp_ref_entity(watch)) ORDER BY cursor) FROM catalog.inbox$$)::text[],
          '{column.added upstream space, curation.changed upstream data_product}', 'so it does for a space and a product, each with its own types');

-- The change deletes the edge.
SELECT unwatch_all() AS a, watch(d('mart.report'), '{"upstream": true}') AS b \gset
SELECT feed('mart.report', d('raw.other')) AS a, catalog_unregister(d('raw.near')) AS b, touch(d('raw.far')) AS c \gset
SELECT declare('raw.near', 'id') AS a, touch(d('raw.far')) AS b \gset
SELECT bag_eq('SELECT unnest(inbox())', '{dataset.removed near upstream, curation.changed far upstream}'::text[],
              'a deleted edge counts for the events of its own commit, and for no later one');

CREATE SCHEMA shop CREATE TABLE old_source (id int) CREATE TABLE new_source (id int, name text) CREATE VIEW report AS SELECT id FROM old_source;
SELECT catalog_add_connection('here', 'postgres') AS a \gset
SELECT count(*) AS a FROM catalog_scan('here') \gset
SELECT unwatch_all() AS a, watch(catalog_resolve('shop.report'), '{"upstream": true, "types": ["dataset.removed"]}') AS b \gset
DROP TABLE shop.old_source CASCADE;
CREATE VIEW shop.report AS SELECT id FROM shop.new_source;
SELECT count(*) AS a FROM catalog_scan('here') \gset
SELECT is_empty($$SELECT FROM catalog.lineage WHERE mcp_ref_name(from_ref) = 'old_source'$$, 'a scan deletes the edge from a dropped table');
SELECT is(inbox(), '{dataset.removed old_source upstream}', 'and its removal arrives');

-- A rename that a scan finds.
SELECT watch(catalog_resolve('shop.new_source')) AS a \gset
ALTER TABLE shop.new_source RENAME TO renamed_source;
SELECT count(*) AS a FROM catalog_scan('here') \gset
SELECT catalog_follow_renames('here') AS a \gset
SELECT is(watched(), 'renamed_source report', 'a watch follows a rename');
SELECT ok(inbox() @> '{dataset.renamed new_source watched}', 'and the event of the rename stays in the inbox');

-- A pipeline that writes a watched dataset.
CREATE FUNCTION public.run(state text) RETURNS jsonb LANGUAGE sql RETURN catalog_record_openlineage(jsonb_build_object(
    'eventType', state, 'job', '{"namespace": "etl", "name": "load"}'::jsonb, 'run', jsonb_build_object('runId', state),
    'inputs', '[{"namespace": "lake", "name": "raw.other"}]'::jsonb, 'outputs', '[{"namespace": "lake", "name": "hr.pay"}]'::jsonb));
SELECT catalog_alter_connection('lake', '{"namespaces": "lake"}') AS a, run('COMPLETE') AS b \gset
SELECT unwatch_all() AS a, watch(d('hr.pay'), '{"upstream": true}') AS b \gset
SELECT run('FAIL') AS a \gset
SELECT is(inbox(), '{run.failed load upstream}', 'the failure of a pipeline that feeds it arrives');

-- Moves.
SELECT unwatch_all() AS a, declare('old.a', 'id') AS b, declare('old.b', 'id') AS c, declare('new.a', 'id') AS d, declare('new.b', 'id') AS e \gset
SELECT watch(d('old.a')) AS a \gset
SELECT declare('old.a', 'id', 'early') AS a \gset
SELECT catalog_move(d('old.a'), d('new.b')) ->> 'changeset_id' AS move \gset
SELECT declare('old.a', 'id', 'early', 'stale') AS a, declare('new.b', 'id', 'late') AS b \gset
SELECT is(watched(), 'b', 'a watch follows a move by another role');
SELECT is(inbox(), '{column.added early watched, column.added late watched}', 'the old name''s events stay, and its later ones do not arrive');
SELECT undo(:move) AS undone \gset
SELECT is(watched(), 'a', 'a rollback moves it back');
SELECT watch(d('old.a'), '{"types": ["key.changed"]}') AS a, watch(d('new.b'), '{"types": ["column.added"], "upstream": true}') AS b \gset
SELECT undo(:undone) AS redone \gset
SELECT is(as_role('regress_wendy', 'SELECT array_agg((mcp_ref_name(ref), types, upstream)) FROM catalog.watches'),
          ARRAY[('b', '{column.added,key.changed}', true)]::text, 'two watches that meet have the options of both');
SELECT undo(:redone) AS a \gset
SELECT is(watched(), 'b a', 'and part again in a rollback');
SELECT unwatch_all() AS a, watch(s('old')) AS b \gset
SELECT catalog_move(s('old'), s('new')) AS a \gset
SELECT is(watched(), 'new', 'a watch on a space follows it');

SELECT unwatch_all() AS a, watch(d('sales.refunds')) AS b, watch(s('hr')) AS c \gset
SELECT count(catalog_store.append_event('dataset.renamed', d(old), jsonb_build_object('from_ref', d(old), 'to_ref', d(new)))) AS a
FROM (VALUES ('raw.far', 'sales.refunds'), ('raw.near', 'hr.near'), ('raw.other', 'sales.other')) AS rename (old, new) \gset
SELECT is(inbox(), '{dataset.renamed far watched, dataset.renamed near watched}', 'a rename to a watched name, or into a watched space, arrives');

-- Rights.  In the governed connection "vault", s.hidden feeds s.shown, and is fed by s.beyond.
CREATE FUNCTION public.v(name text) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'vault', ARRAY['s', name]);
SELECT unwatch_all() AS a, catalog_add_connection('vault', 'registered', '{"governed": true}') AS b \gset
SELECT count(catalog_register('vault', jsonb_build_object('path', ARRAY['s', name], 'upstream', sources))) AS a
FROM (VALUES ('beyond', '{}'), ('secret', '{}'), ('hidden', ARRAY[v('beyond')]), ('shown', ARRAY[v('hidden')])) AS t (name, sources) \gset
SELECT catalog_grant(v('shown'), 'regress_wendy', 'read') AS a, catalog_grant(v('beyond'), 'regress_wendy', 'read') AS b,
       catalog_grant(v('shown'), 'regress_manager', 'manage') AS c \gset
SELECT throws_ok($$SELECT watch(v('hidden'))$$, '42704', NULL, 'what is hidden cannot be watched');
SELECT watch(v('shown'), '{"upstream": true}') AS a \gset
SELECT touch(v('hidden')) AS a, touch(v('beyond')) AS b, touch(v('shown')) AS c \gset
SELECT is(inbox(), '{curation.changed shown watched}', '"upstream" stops at a hidden dataset');
SELECT catalog_grant(v('hidden'), 'regress_wendy', 'discover') AS a \gset
SELECT is(cardinality(inbox()), 3, 'a grant applies to the events that are there');
SELECT catalog_revoke(v('shown'), 'regress_wendy') AS a \gset
SELECT is((watched(), inbox())::text, '(,{})', 'so does a revoke, which also hides the watch');
SELECT catalog_grant(v('shown'), 'regress_wendy', 'read') AS a \gset
SELECT unwatch_all() AS a, watch('mcp:space:(registered,vault,s)') AS b \gset
SELECT touch(v('secret')) AS a, touch(v('shown')) AS b \gset
SELECT is(inbox(), '{curation.changed shown watched}', 'a space gives only the events of its visible datasets');
SELECT unwatch_all() AS a, watch(v('beyond'), '{"types": ["dataset.removed"]}') AS b \gset
SELECT catalog_unregister(v('beyond')) AS a \gset
SELECT catalog_move(v('beyond'), v('secret'), '{"on_conflict": "keep"}') AS a \gset
SELECT catalog_revoke(v('secret'), 'regress_wendy') AS a, catalog_grant(v('beyond'), 'regress_wendy', 'read') AS b \gset
SELECT is(as_role('regress_wendy', $$SELECT (count(*), min(watch::text), (SELECT count(*) FROM catalog.watches), catalog_unwatch(v('secret')) -> 'was_watched')
                                     FROM catalog.inbox$$), (1, v('beyond'), 0, 'false')::text,
          'a watch that has moved to a hidden name does not reveal it, and keeps the events of the old one');
SELECT catalog_grant(v('secret'), 'regress_wendy', 'read') AS a \gset
SELECT is(watched(), 'secret', 'catalog_unwatch leaves a hidden watch alone');
SELECT unwatch_all() AS a \gset
SELECT catalog_revoke(v('secret'), 'regress_wendy') AS a \gset

-- What waits for the reader.
SELECT as_role('regress_wendy', $$SELECT catalog_request_access(v('shown'), 'curate', 'To describe it')$$) AS request \gset
SELECT as_role('regress_wendy', $$SELECT catalog_capture(jsonb_build_object('text', 'Cents', 'refs', ARRAY[v('shown')]))$$) AS insight \gset
SELECT catalog_capture(jsonb_build_object('text', 'Secret', 'refs', ARRAY[v('secret')])) AS a \gset
SELECT is(inbox('regress_manager'), ARRAY['access.requested shown to_decide', format('insight.captured %s to_review', mcp_ref_name(:'insight'))],
          'a request and an insight reach those who may decide, without a watch');
SELECT is(inbox(), '{}', 'and not their author');
SELECT catalog_decide_access(:request, true) AS a, catalog_review(:'insight', 'reject') AS b \gset
SELECT is(inbox('regress_manager'), '{}', 'they leave once anyone has decided');
SELECT is(inbox(), '{access.decided shown your_request}', 'the decision reaches the requester');
SELECT count(catalog_capture(jsonb_build_object('text', n::text, 'refs', ARRAY[v(CASE n % 2 WHEN 0 THEN 'shown' ELSE 'secret' END)]))) AS a
FROM generate_series(1, 220) n \gset
SELECT is(cardinality(inbox('regress_manager')), 110, 'many waiting insights are all there');
SELECT is((SELECT count(*) FROM catalog.inbox WHERE why = 'to_review'), (SELECT count(*) FROM catalog.insights WHERE status = 'pending'),
          'also for an administrator, whose inbox reads every event of that type');
SELECT is(as_role('regress_manager', 'SELECT catalog_unread()')::jsonb, '{"unread": 100, "more": true, "incomplete": false}', 'the count stops at 100');

-- The limit.
SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['many', 't' || n]))) AS a FROM generate_series(1, 1001) n \gset
SELECT watch(v('shown')) AS a \gset
SELECT count(watch(d('many.t' || n))) AS b FROM generate_series(1, 999) n \gset
SELECT throws_ok($$SELECT watch(d('many.t1000'))$$, '54000', 'a role can have at most 1000 watches');
SELECT lives_ok($$SELECT watch(d('many.t1'), '{"upstream": true}')$$, 'at the limit, a watch can still be changed');
SELECT catalog_revoke(v('shown'), 'regress_wendy') AS a \gset
SELECT lives_ok($$SELECT watch(d('many.t1000'))$$, 'a hidden watch makes room');

-- The export, a purge and a dropped role.
SELECT unwatch_all() AS a, watch(d('hr.pay'), '{"types": ["dataset.removed"]}') AS b, watch(catalog_resolve('shop.report')) AS c \gset
SELECT results_eq($$SELECT e - '{first_cursor,created_at,cursor}'::text[] FROM catalog_export() e
                    WHERE e ->> 'record' = 'read_mark' OR e ->> 'record' = 'watch' AND e ->> 'ref' = d('hr.pay')::text$$,
                  ARRAY[jsonb_build_object('record', 'watch', 'role', 'regress_wendy', 'ref', d('hr.pay'), 'types', '{dataset.removed}'::text[], 'upstream', false),
                        '{"record": "read_mark", "role": "regress_wendy"}'], 'the export has watches and read marks');
SELECT catalog_drop_connection('lake') AS a \gset
SELECT is(inbox(), '{dataset.removed watched}', 'the one event of a dropped connection reaches those who watch anything in it');
SELECT catalog_purge('lake') AS a \gset
SELECT catalog_add_connection('lake', 'registered') AS a, declare('hr.pay', 'id') AS b \gset
SELECT is(watched(), 'report', 'a purge deletes the watches on its connection, and no others');
SELECT is_empty($$SELECT FROM catalog_store.past_link WHERE former_name::text LIKE '%lake%'
                  UNION ALL SELECT FROM catalog_store.changeset WHERE effects::text LIKE '%lake%'$$, 'and its former names');

DROP ROLE regress_member, regress_wendy;
CREATE ROLE regress_wendy;
SELECT catalog_set_persona('readers', '{regress_wendy}', '{*}') AS a \gset
SELECT is((watched(), inbox())::text, '(,{})', 'a new role does not get the watches of a dropped one of its name');
SELECT watch(d('hr.pay')) AS a, catalog_store.expire_retained(100) AS b \gset
SELECT is((SELECT (array_agg(mcp_ref_name(ref)), (SELECT count(*) FROM catalog_store.read_mark))::text FROM catalog_store.watch), '({pay},0)',
          'background work deletes those rows');
SELECT isnt_empty('TABLE catalog_store.past_link', 'past links stay while the log has events from their time');
SELECT catalog_store.expire_events('infinity', 100000) AS a \gset
SELECT catalog_store.expire_retained(100) AS a \gset
SELECT is_empty('TABLE catalog_store.past_link', 'and no longer');

SELECT is_empty('SELECT * FROM catalog_verify()');
DROP ROLE regress_wendy, regress_manager;
SELECT * FROM finish();
