-- Tests that scans avoid faults that users of other data catalogs have reported.  The cases that need a failing
-- source are in the Trino tests.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE FUNCTION pg_temp.ref(VARIADIC path text[]) RETURNS mcp_ref LANGUAGE sql
RETURN mcp_dataset('postgres', 'here', current_database()::text || path);
CREATE FUNCTION pg_temp.scan() RETURNS text LANGUAGE sql
RETURN (SELECT format('%s, %s changed, %s removed', status, changed, removed) FROM catalog_scan('here'));

CREATE SCHEMA "a.b" CREATE TABLE c (one int);
CREATE SCHEMA a CREATE TABLE "b.c" (two int) CREATE TABLE "Users" (upper int)
    CREATE TABLE users ("say ""hi"", (x)" int, "'; DROP TABLE a.users; --" text, " " int);
CREATE SCHEMA tmp CREATE TABLE t (id int);
CREATE SCHEMA tmp2 CREATE TABLE t (id int);
CREATE SCHEMA doomed CREATE TABLE t (id int) CREATE VIEW v AS SELECT 1 AS n;
SELECT catalog_add_connection('here', 'postgres') AS a,
       catalog_update_settings('{"exclusions": {"here": "pgtap.tap"}}') AS b \gset
SELECT is(pg_temp.scan(), 'ok, 8 changed, 0 removed', 'the first scan');

-- Names that contain dots or quotes, or differ only in case, stay distinct.
SELECT is(catalog_fetch(pg_temp.ref('a.b', 'c')) #>> '{columns,0,name}', 'one', '"a.b".c');
SELECT is(catalog_fetch(pg_temp.ref('a', 'b.c')) #>> '{columns,0,name}', 'two', 'a."b.c" is another table');
SELECT is(catalog_fetch(pg_temp.ref('a', 'Users')) #>> '{columns,0,name}', 'upper', '"Users" beside users');
SELECT is(catalog_fetch('mcp:column:(postgres,here,pgtap.a.users,"say ""hi"", (x)")') ->> 'name', 'say "hi", (x)',
          'a column with quotes, a comma and brackets');
SELECT results_eq('SELECT catalog_fetch(ref::text) ->> ''name'' FROM catalog.columns ORDER BY ref',
                  'SELECT name FROM catalog.columns ORDER BY ref', 'every column is fetched by the text of its reference');
SELECT results_eq($$SELECT name FROM catalog_browse('here', '{pgtap,a}')$$, ARRAY['Users', 'b.c', 'users'],
                  'each is found by browsing');

-- A whole schema is dropped.
DROP SCHEMA doomed CASCADE;
SELECT is(pg_temp.scan(), 'ok, 0 changed, 2 removed', 'a dropped schema takes its tables along');
SELECT results_eq($$SELECT name FROM catalog_browse('here', '{pgtap}')$$, ARRAY['a', 'a.b', 'tmp', 'tmp2'], 'a dropped schema is not listed by browsing');
SELECT is(catalog_fetch('mcp:space:(postgres,here,pgtap.doomed)'), NULL, 'and its space is gone');
SELECT is(pg_temp.scan(), 'ok, 0 changed, 0 removed', 'a removal is counted once');

-- A table vanishes for one scan.
SELECT catalog_register('here', '{"path": ["pgtap", "a", "Users"], "source": "mcp:resource:1"}') AS a \gset
SELECT id AS users_id FROM catalog_store.dataset WHERE ref = pg_temp.ref('a', 'Users') \gset
DROP TABLE a."Users";
SELECT is(pg_temp.scan(), 'ok, 0 changed, 1 removed', 'a table vanishes');
SELECT is(catalog_fetch(pg_temp.ref('a', 'Users')) #>> '{columns,0,name}', 'upper', 'it stays readable');
CREATE TABLE a."Users" (upper int);
SELECT is(pg_temp.scan(), 'ok, 1 changed, 0 removed', 'the table returns');
SELECT is((SELECT id FROM catalog_store.dataset WHERE ref = pg_temp.ref('a', 'Users')), :users_id::bigint, 'it is the same dataset');
SELECT results_eq($$SELECT change_type FROM catalog_schema_history(pg_temp.ref('a', 'Users'))$$,
                  ARRAY['DATASET_RETURNED', 'DATASET_REMOVED', 'DATASET_CREATED'], 'it keeps its history');
SELECT is(catalog_fetch(pg_temp.ref('a', 'Users')) #>> '{lineage,upstream,0,from}', 'mcp:resource:1', 'it keeps its edge');

-- A table is excluded after it was scanned.
SELECT catalog_update_settings('{"exclusions": {"here": "pgtap.tap, pgtap.tmp, pgtap.\"a.b\".c, pgtap.doomed"}}') AS a \gset
SELECT is(pg_temp.scan(), 'ok, 0 changed, 2 removed', 'exclusions match whole parts');
SELECT results_eq('SELECT path[2], removed_reason FROM catalog.datasets WHERE removed ORDER BY 1',
                  $$VALUES ('a.b', 'excluded'), ('doomed', 'gone'), ('doomed', 'gone'), ('tmp', 'excluded')$$,
                  'removed_reason distinguishes excluded from gone');
DROP TABLE tmp.t;
SELECT catalog_update_settings('{"exclusions": {"here": "pgtap.tap"}}') AS a \gset
SELECT is(pg_temp.scan(), 'ok, 1 changed, 0 removed', 'lifting an exclusion brings back what is still there');
SELECT is(catalog_fetch(pg_temp.ref('tmp', 't')) ->> 'removed_reason', 'gone', 'and the rest is known to be gone');

-- The source's comment changes.
COMMENT ON TABLE tmp2.t IS 'first';
SELECT is(pg_temp.scan(), 'ok, 1 changed, 0 removed', 'a comment is a change');
COMMENT ON TABLE tmp2.t IS E'second\n"line" \\ <b>';
SELECT is(pg_temp.scan(), 'ok, 1 changed, 0 removed', 'a changed comment is a change');
SELECT is(catalog_fetch(pg_temp.ref('tmp2', 't')) ->> 'comment', E'second\n"line" \\ <b>', 'the new comment shows');

-- A scan that cannot write changes nothing.
ALTER TABLE catalog_store.dataset ADD CONSTRAINT full_disk CHECK (path[3] <> 'z');
CREATE TABLE tmp2.y ();
CREATE TABLE tmp2.z ();
DROP TABLE tmp2.t;
SELECT is(pg_temp.scan(), 'failed, 0 changed, 0 removed', 'a failed write fails the scan');
SELECT alike((SELECT error FROM catalog.scans), '%full_disk%', 'the error names the cause');
SELECT results_eq($$SELECT name FROM catalog_browse('here', '{pgtap,tmp2}')$$, ARRAY['t'], 'and no dataset changed');
SELECT is((SELECT next_scan_at - finished_at FROM catalog.connections, catalog.scans), interval '30s', 'it is retried soon');
SELECT is(pg_temp.scan(), 'failed, 0 changed, 0 removed', 'it fails again');
SELECT is((SELECT next_scan_at - finished_at FROM catalog.connections, catalog.scans), interval '60s', 'and backs off');
SELECT results_eq('SELECT consecutive_failures, last_success_at FROM catalog.scans',
                  $$SELECT 2, max(finished_at) FROM catalog.scan_history WHERE status = 'ok'$$, 'the last success is kept');
ALTER TABLE catalog_store.dataset DROP CONSTRAINT full_disk;
SELECT is(pg_temp.scan(), 'ok, 2 changed, 1 removed', 'then it recovers');
SELECT is((SELECT next_scan_at - started_at FROM catalog.connections, catalog.scans), interval '6h',
          'and the start of that scan decides the next');

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
