-- Tests that a page of the inbox and its unread count read as many buffers from a long log as from a short one, and
-- that the scan which does so gives the same rows as reading the whole inbox.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;
\ir lib/buffers.psql
\o /dev/null
\ir ../bench/inbox/log.sql
SELECT add_events(3000);
\o

CREATE TABLE cost AS
SELECT role, watches, query, buffers(role, query) AS short_log
FROM watcher, unnest(ARRAY[
    'SELECT * FROM catalog.inbox ORDER BY cursor DESC LIMIT 20',
    'SELECT * FROM catalog.inbox WHERE NOT read AND cursor > 5 ORDER BY cursor LIMIT 20',
    'SELECT * FROM catalog.inbox WHERE cursor < 2000 ORDER BY cursor DESC LIMIT 20',
    $$SELECT catalog_http.page_view('inbox', '{"order": "cursor.desc", "read": "false", "limit": 20}')$$,
    $$SELECT second_page('inbox', '{"order": "cursor.desc", "limit": 10}')$$,
    'SELECT catalog_unread()']) AS query;

-- OFFSET 0 keeps every condition and order outside, and WITH ORDINALITY calls the plain function.
SET ROLE inbox_many;
SELECT catalog_mark_read(1500) AS a \gset
PREPARE page (bigint) AS SELECT * FROM catalog.inbox WHERE cursor <= $1 ORDER BY cursor DESC LIMIT 20;
SET plan_cache_mode = force_generic_plan;
CREATE TEMP TABLE whole AS SELECT * FROM catalog.inbox_rows() WITH ORDINALITY;
ALTER TABLE whole DROP ordinality;
SELECT cmp_ok((SELECT count(*) FROM whole), '>', 250::bigint, 'the inbox takes several batches');
SELECT results_eq('SELECT * FROM catalog.inbox ' || clauses, 'SELECT * FROM whole ' || clauses, clauses)
FROM (SELECT cursor FROM whole ORDER BY cursor OFFSET 100 LIMIT 1) c, unnest(ARRAY[
    'ORDER BY cursor', 'ORDER BY cursor DESC LIMIT 70 OFFSET 5', 'ORDER BY cursor DESC NULLS LAST, type LIMIT 3', 'ORDER BY ref, cursor LIMIT 9',
    'WHERE read ORDER BY cursor DESC LIMIT 5', 'WHERE NOT read ORDER BY cursor LIMIT 5', 'WHERE cursor IS NULL', 'WHERE cursor = ' || cursor,
    format('WHERE cursor >= %s AND cursor < 2000::smallint ORDER BY cursor LIMIT 500', cursor),
    format('WHERE %s > cursor ORDER BY cursor DESC LIMIT 5', cursor), format('WHERE cursor > (SELECT %s) ORDER BY cursor LIMIT 5', cursor),
    'WHERE cursor <> 7 AND cursor < 99.5 ORDER BY cursor', 'WHERE cursor > 9223372036854775807', 'WHERE cursor < -9223372036854775808',
    'WHERE ref = busy(7) ORDER BY cursor DESC LIMIT 2']) AS clauses;
SELECT results_eq('EXECUTE page(900)', 'SELECT * FROM whole WHERE cursor <= 900 ORDER BY cursor DESC LIMIT 20', 'a bound that is a parameter');
SELECT is_empty('EXECUTE page(NULL)', 'a bound that is null');
SELECT results_eq(format(query, 'catalog.inbox'), format(query, 'whole'), query) FROM unnest(ARRAY[
    'SELECT (SELECT cursor FROM %s WHERE cursor > n ORDER BY cursor LIMIT 1) FROM generate_series(0, 4000, 1000) n',
    'SELECT i::text FROM %s i ORDER BY cursor LIMIT 2', 'SELECT count(*), max(cursor) FROM %s']) AS query;
SELECT is((SELECT count(i) FROM catalog.inbox_rows() i), (SELECT count(*) FROM whole), 'whole rows of the function');
RESET plan_cache_mode;
RESET ROLE;
DELETE FROM catalog_store.read_mark;

SELECT add_events(60000) AS a \gset
SELECT ok(finds_something(role, query) AND long_log <= short_log * 1.5 + 20, format('%s: %s: %s buffers, then %s', watches, query, short_log, long_log))
FROM cost, buffers(role, query) AS long_log;

-- The limit of what watches may cover: one table is given 50,000 files as its sources.
INSERT INTO catalog_store.lineage_node (id, dataset_id, was_cataloged, ref)
SELECT id, id, true, ref FROM generate_series(1, 50000) n, CAST('mcp:asset:' || n AS mcp_ref) AS ref, catalog_store.node_id(ref) AS id;
INSERT INTO catalog_store.lineage_edge (from_id, to_id, target_id, first_seen_at, last_seen_at, unresolved_by, script_id, defines, kind, origin, recorded_by)
SELECT id, target, target, now(), now(), 0, 0, false, 'table', 'script', 'mcp:script:load'
FROM catalog_store.lineage_node, catalog_store.node_id(busy(50)) AS target WHERE mcp_ref_entity(ref) = 'asset';
SET ROLE inbox_upstream;
SELECT is(catalog_unread(), '{"unread": 100, "more": true, "incomplete": true}', 'watches that cover too much give the nearest events, and say so');
RESET ROLE;

SELECT * FROM finish();
ROLLBACK;
