-- The data that leaks.sql tries to find.  Everything hidden has "zq" in its name or text, and nothing else does.
--
-- The role "nobody" has no persona.  The role "partly" has every capability but admin on the governed connections
-- "lake", "here" and "pets", and manages a few datasets there.  Its persona denies it the connection "zqhidden".

-- Restart the sequences, because the entries name things by id and earlier tests have used ids.
SELECT format('ALTER SEQUENCE catalog_store.%I RESTART', sequencename) FROM pg_sequences WHERE schemaname = 'catalog_store' \gexec

CREATE ROLE nobody;
CREATE ROLE partly;
CREATE ROLE zq_insider;

CREATE SCHEMA shop
    CREATE TABLE zqhidden (zq_key int PRIMARY KEY)
    CREATE TABLE shown (id int CONSTRAINT zq_constraint REFERENCES zqhidden)
    CREATE TABLE renamed (id int)
    CREATE TABLE zq_old_name (id int)
    CREATE VIEW copy AS SELECT zq_key AS id FROM zqhidden;
SELECT catalog_add_connection('here', 'postgres', '{"governed": true}');
SELECT catalog_add_connection('pets', 'api', jsonb_build_object('governed', true, 'filename', 'zqhidden', 'document',
    '{"openapi": "3.0.0", "paths": {"/a": {"get": {"operationId": "shown"}}, "/zq": {"get": {"operationId": "zqhidden"}}}}'));
SELECT catalog_scan();
ALTER TABLE shop.renamed RENAME TO zq_new_name;
ALTER TABLE shop.zq_old_name RENAME TO successor;
SELECT catalog_scan('here');
SELECT catalog_update_settings('{"exclusions": {"here": "zq_excluded"}}');
SELECT catalog_scan('here');
SELECT catalog_scan('here');
UPDATE catalog_store.dataset SET error = 'zqhidden broke its schema' WHERE path[3] = 'shown';

SELECT catalog_add_connection(name, 'trino', jsonb_build_object('url', 'http://127.0.0.1:9', 'paused', true, 'governed', name = 'lake'))
FROM unnest('{lake,zqhidden}'::text[]) AS name;

-- A dataset can be hidden in three ways: in the same space as granted ones, in a hidden space, or in a hidden connection.
CREATE TABLE target AS
SELECT connection, path, mcp_dataset('trino', connection, path) AS ref
FROM (VALUES ('lake', '{hive,mart,zqhidden}'::text[]), ('lake', '{hive,zqhidden,t}'), ('zqhidden', '{hive,mart,t}')) AS t (connection, path);
\set shown 'mcp:dataset:(trino,lake,hive.mart.shown)'

SELECT catalog_register('lake', jsonb_build_object('path', ARRAY['hive', 'mart', name], 'columns', '[{"name": "id", "type": "int"}]'::jsonb))
FROM unnest('{shown,spare,copy}'::text[]) AS name;
SELECT catalog_register(connection, jsonb_build_object(
           'path', path, 'comment', 'zq comment', 'source', 'mcp:resource:zqhidden',
           'columns', jsonb_build_array('{"name": "id", "type": "int"}'::jsonb, jsonb_build_object('name', 'zq_column', 'type', type))))
FROM unnest('{zq_old_type,zq_type}'::text[]) AS type, target;

SELECT catalog_set_persona('most', '{partly}', '{*}', '{zq*}', '{curate,ingest,profile,query,execute}');
SELECT catalog_set_persona('zq_persona', '{zq_insider}', '{*}', '{}', '{curate,ingest}');
SELECT catalog_grant(ref, 'partly', 'manage') FROM catalog.datasets WHERE name IN ('shown', 'spare', 'copy', 'renamed', 'successor');
SELECT catalog_grant(ref, 'zq_insider', 'curate') FROM target;
SELECT catalog_set_space_owners('mcp:space:(trino,lake,hive.zqhidden)', '{zq_insider}');
SET ROLE zq_insider;
SELECT catalog_request_access('mcp:dataset:(trino,lake,hive.mart.zqhidden)', 'manage', 'zq reason');
RESET ROLE;

-- Lineage to, from and through hidden tables.
SELECT catalog_record_call('lake', sql) FROM unnest(ARRAY[
    'INSERT INTO hive.mart.shown SELECT zq_column FROM hive.mart.zqhidden',
    'INSERT INTO hive.zqhidden.t (zq_column) SELECT id FROM hive.mart.shown',
    'INSERT INTO hive.mart.spare SELECT s.id FROM hive.mart.shown s JOIN hive.zqhidden.t h ON h.zq_column = s.id',
    'INSERT INTO hive.mart.copy SELECT id FROM hive.mart.zqhidden']) AS sql;
SELECT catalog_record_call('lake', 'SELECT zq_column FROM hive.mart.shown, hive.mart.zqhidden', '{"error": "zq error"}');
SELECT catalog_record_script_run(jsonb_build_object(
           'script', script, 'status', 'succeeded', 'exports', ARRAY['mcp:asset:' || script],
           'queries', jsonb_build_array(jsonb_build_object('connection', 'lake', 'sql', 'SELECT * FROM ' || tables))))
FROM (VALUES ('zqhidden', 'hive.mart.zqhidden'), ('mixed', 'hive.mart.zqhidden, hive.mart.shown')) AS s (script, tables);
SELECT catalog_record_openlineage('{"eventType": "COMPLETE", "job": {"namespace": "etl", "name": "copy"}, "run": {"runId": "1"},
    "inputs": [{"namespace": "trino://127.0.0.1:9", "name": "hive.mart.t"}, {"namespace": "trino://127.0.0.1:9", "name": "hive.mart.shown"}],
    "outputs": [{"namespace": "trino://127.0.0.1:9", "name": "hive.zqhidden.t"}]}');

-- Curation.  Changeset 1 changes only hidden datasets.  Changeset 2 begins with a visible change, followed by hidden ones.
SELECT catalog_apply(NULL, jsonb_agg(change || jsonb_build_object('ref', ref::text)), '{"note": "zq note"}')
FROM target, jsonb_array_elements('[
    {"change_type": "update_description", "detail": "zq description"},
    {"change_type": "update_description", "detail": "zq description", "column": "id"},
    {"change_type": "add_owner", "detail": "zq owner"}]') AS change;
SELECT catalog_apply(:'shown', '[{"change_type": "add_tag", "detail": "pii"}]' ||
                     jsonb_agg(jsonb_build_object('change_type', 'add_tag', 'detail', 'pii', 'ref', ref::text, 'column', 'zq_column')),
                     '{"note": "zq note"}')
FROM target;

CREATE TABLE members AS SELECT jsonb_agg(ref::text) || to_jsonb(:'shown'::text) AS refs FROM target;
SELECT catalog_define('domain', '{"name": "Sales", "slug": "sales"}');
SELECT catalog_define('glossary_term', jsonb_build_object('name', 'Pay', 'slug', 'pay', 'mappings', refs)) FROM members;
SELECT catalog_define('data_product', jsonb_build_object(
           'name', 'Mart', 'slug', 'mart', 'assets', refs, 'quality_checks', '[{"rule": "zqhidden.zq_column is not null"}]'::jsonb))
FROM members;
SELECT catalog_write_page(jsonb_build_object('slug', 'guide', 'title', 'Guide', 'references',
                                             refs || '["mcp:resource:zqhidden", "mcp:script:zqhidden", "mcp:space:(trino,lake,hive.zqhidden)"]'))
FROM members;
SELECT catalog_apply(ref, '[{"change_type": "add_glossary_term", "detail": "pay"}, {"change_type": "set_domain", "detail": "sales"}]') FROM target;
SELECT catalog_apply(:'shown', jsonb_build_object('change_type', 'add_curated_query', 'detail', 'zq query',
                                                  'query_sql', 'TABLE zqhidden', 'query_reads', refs)) FROM members;

-- Insight 1 is pending, 2 is applied, 3 is about a hidden file, and 4 is a memory.
SELECT catalog_capture(jsonb_build_object('text', 'zq insight', 'refs', refs)) FROM members, generate_series(1, 2);
SELECT catalog_review('mcp:insight:2', 'approve', 'zq review');
SELECT catalog_apply(:'shown', '{"change_type": "add_tag", "detail": "seen"}', '{"insight_ids": [2]}');
SELECT catalog_capture('{"text": "zq insight", "refs": ["mcp:resource:zqhidden"]}');
SELECT catalog_capture('{"entity": "memory", "text": "zq memory"}');

-- Visible columns inherit from hidden ones, and one is computed from them.
SELECT catalog_apply(mcp_column(ref, name), '{"change_type": "set_classification", "detail": "RESTRICTED"}')
FROM target, unnest('{id,zq_column}'::text[]) AS name;
SELECT catalog_record_call('lake', 'INSERT INTO hive.mart.spare SELECT zq_column + 1 FROM hive.zqhidden.t');

-- The second edit of each long text is stored as a delta: one of a hidden dataset, and one of a page with hidden citations.
SELECT catalog_apply(ref, jsonb_build_object('change_type', 'update_description', 'detail', repeat('zq text ', 100) || n))
FROM target, generate_series(1, 2) n;
SELECT catalog_write_page(jsonb_build_object('slug', 'guide', 'body', repeat('Read this. ', 100) || n)) FROM generate_series(1, 2) n;

SELECT catalog_create_token('zq_insider', 'zqhidden');

-- Nothing is posted to this address, since the test never commits.
SELECT catalog_add_notifier('zqhidden', 'http://127.0.0.1:9/zq', '{"as": "zq_insider"}');
INSERT INTO catalog_store.delivery (notifier, at, attempt, status) VALUES ('zqhidden', now(), 1, 200);

SET ROLE partly;
SELECT catalog_capture(jsonb_build_object('entity', entity, 'text', 'mine', 'suggested_changes',
                                          jsonb_build_object('change_type', 'remove_domain', 'ref', ref::text)))
FROM catalog.datasets, unnest('{insight,memory}'::text[]) AS entity WHERE name = 'renamed';
RESET ROLE;

-- A profile and a failed rule of a hidden table, in a product that also has a visible one.
INSERT INTO shop.zqhidden VALUES (1);
SELECT catalog_define('data_product', jsonb_build_object(
           'name', 'Shop', 'assets', jsonb_agg(ref::text), 'quality_checks', '[{"rule": "zq_key > 1", "severity": "critical"}, {"rule": "shown.id > 0"}]'::jsonb))
FROM catalog.datasets WHERE connection = 'here' AND name IN ('zqhidden', 'shown');
SELECT catalog_profile(ref), catalog_run_checks(ref) FROM catalog.datasets WHERE connection = 'here' AND name = 'zqhidden';

-- Watches that reach hidden datasets in each way.  The one on "renamed" is about to move to a hidden name.
SET ROLE partly;
SELECT catalog_watch(ref, '{"upstream": true}') FROM catalog.datasets;
SELECT catalog_watch(ref, '{"upstream": true}') FROM unnest('{"mcp:space:(trino,lake,hive)",mcp:data_product:mart}'::mcp_ref[]) AS ref;
SET ROLE zq_insider;
SELECT catalog_watch('mcp:dataset:(trino,lake,hive.mart.zqhidden)');
RESET ROLE;
SELECT catalog_watch(ref) FROM target;

-- The last changeset moves curation from a visible name to a hidden one.
SELECT catalog_apply(ref, '{"change_type": "add_tag", "detail": "pii"}') FROM catalog.datasets WHERE name = 'renamed';
SELECT catalog_revoke(ref, 'partly') FROM catalog.datasets WHERE name = 'renamed';
SELECT catalog_move(ref, renamed_to) FROM catalog.datasets WHERE name = 'renamed';
SELECT catalog_grant(ref, 'partly', 'manage') FROM catalog.datasets WHERE name = 'renamed';

-- A changeset enters the change feed at commit.  This test never commits, so it fills the feed itself.
INSERT INTO catalog_store.feed SELECT sum(change_count) OVER (ORDER BY id), id FROM catalog_store.changeset WHERE change_count > 0;

-- The same goes for events.  Some of these are about a visible dataset, but name a hidden one or stand for a hidden record.
INSERT INTO catalog_store.event (cursor, at, breaking, type, ref, subject, space, connection, actor, detail)
SELECT nextval('catalog_store.event_cursor'), now(), true, type, e.ref, catalog.subject_of(e.ref), space,
       mcp_ref_connection(coalesce(e.ref, t.ref)), 'scan', detail
FROM target t, LATERAL (VALUES
    ('column.removed', mcp_column(t.ref, 'zq_column'), mcp_space('trino', t.connection, t.path[:2]), '{"column": "zq_column"}'::jsonb),
    ('dataset.renamed', :'shown', NULL, jsonb_build_object('from_ref', :'shown', 'to_ref', t.ref)),
    ('key.changed', :'shown', NULL, jsonb_build_object('key', 'foreign', 'references', t.ref)),
    ('dataset.created', NULL, NULL, jsonb_build_object('connection', t.connection, 'zq', 'count')),
    ('scan.failed', NULL, NULL, '{"error": "zq error"}'),
    ('access.requested', :'shown', NULL, '{"request_id": 1, "requester": "zq_insider"}'),
    ('insight.captured', 'mcp:insight:1', NULL, '{"insight_id": 1, "category": "zq category"}')) AS e (type, ref, space, detail);
