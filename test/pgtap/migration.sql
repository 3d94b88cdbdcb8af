-- Tests catalog_check_migration.  test/t/migration_judge.t compares it with what PostgreSQL refuses.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
\ir ../lib/lineage.sql

CREATE SCHEMA shop;
CREATE TABLE shop.customers (id int PRIMARY KEY, name varchar(20), email text NOT NULL, unused text);
CREATE TABLE shop.orders (id int PRIMARY KEY, customer int CONSTRAINT buyer REFERENCES shop.customers, total numeric(8, 2), note text, status text);
CREATE TABLE shop.daily (total numeric(8, 2), day date);
CREATE TABLE shop.idle (id int);
CREATE TABLE shop.events (day int, kind text) PARTITION BY LIST (day);
CREATE TABLE shop.events_1 PARTITION OF shop.events FOR VALUES IN (1);
CREATE TABLE shop.events_2 PARTITION OF shop.events FOR VALUES IN (2);
CREATE VIEW shop.first_events AS SELECT kind FROM shop.events_1;
CREATE INDEX orders_note ON shop.orders (note);
CREATE VIEW shop.names AS SELECT id, name FROM shop.customers;
CREATE VIEW shop.notes AS SELECT id, note FROM shop.orders;
CREATE VIEW shop.note_ids AS SELECT id FROM shop.notes;
CREATE PROCEDURE shop.load(since int) LANGUAGE plpgsql AS 'BEGIN INSERT INTO shop.daily (total) SELECT total FROM shop.orders WHERE id > since; END';
CREATE FUNCTION shop.first_name() RETURNS text LANGUAGE sql AS 'SELECT min(name) FROM shop.names';
CREATE FUNCTION shop.one() RETURNS int LANGUAGE sql AS 'SELECT 1';
SELECT catalog_add_connection('here', 'postgres', '{}') AS a \gset
CREATE VIEW shop.former AS SELECT unused FROM shop.customers;
SELECT status FROM catalog_scan('here') \gset
SELECT is(catalog_check_migration('here', 'ALTER TABLE shop.customers DROP unused') ->> 'verdict', 'breaking', 'a view counts until it is removed');
DROP VIEW shop.former;
SELECT status FROM catalog_scan('here') \gset

CREATE FUNCTION public.checked(sql text, connection text DEFAULT 'here') RETURNS jsonb LANGUAGE sql
RETURN catalog_check_migration(connection, sql, CASE connection WHEN 'here' THEN '{"schema": "shop"}' ELSE '{}' END::jsonb);

-- Gives the verdict, and then "statement:action" for each finding that is not safe.
CREATE FUNCTION public.verdict(sql text, connection text DEFAULT 'here') RETURNS text LANGUAGE sql
RETURN (SELECT concat_ws(' ', c ->> 'verdict', (SELECT string_agg(concat(f -> 'statement', ':', f ->> 'action'), ' ')
                                                FROM jsonb_array_elements(c -> 'findings') f WHERE f ->> 'severity' <> 'safe'))
        FROM checked(sql, connection) c);

SELECT is(verdict(sql), expected, sql) FROM (VALUES
    ('', 'safe'),
    ('DROP TABLE idle', 'safe'),
    ('ALTER TABLE customers DROP unused', 'safe'),
    ('ALTER TABLE customers DROP COLUMN IF EXISTS absent', 'safe'),
    ('ALTER TABLE customers DROP COLUMN absent', 'unknown 1:drop_column'),
    ('DROP TABLE absent', 'unknown 1:drop_table'),
    ('DROP TABLE IF EXISTS absent', 'unknown 1:drop_table'),
    ('DROP VIEW IF EXISTS fresh; CREATE VIEW fresh AS SELECT 1', 'safe'),
    ('DROP INDEX IF EXISTS fresh; CREATE INDEX fresh ON idle (id)', 'safe'),
    ('DROP INDEX orders_note', 'safe'),
    ('DROP TABLE idle; DROP TABLE IF EXISTS idle', 'safe'),

    -- The order of statements
    ('ALTER TABLE orders DROP note', 'breaking 1:drop_column'),
    ('DROP VIEW note_ids, notes; ALTER TABLE orders DROP note', 'safe'),
    ('ALTER TABLE orders DROP note; DROP VIEW note_ids, notes', 'breaking 1:drop_column'),
    ('CREATE OR REPLACE VIEW notes AS SELECT id, status AS note FROM orders; ALTER TABLE orders DROP note', 'safe'),
    ('CREATE OR REPLACE VIEW notes AS SELECT id, note FROM orders; ALTER TABLE orders DROP note', 'breaking 2:drop_column'),
    ('DROP VIEW note_ids, notes; ALTER TABLE orders DROP note; CREATE VIEW notes AS SELECT note FROM orders', 'breaking 3:create_view'),
    ('ALTER TABLE orders DROP note CASCADE; CREATE VIEW notes AS SELECT id FROM orders', 'breaking 1:drop_column'),
    ('ALTER TABLE orders DROP note CASCADE; CREATE VIEW notes AS SELECT id FROM orders; CREATE VIEW note_ids AS SELECT id FROM notes', 'safe'),
    ('CREATE VIEW v AS SELECT * FROM idle; DROP TABLE idle', 'breaking 2:drop_table'),
    ('CREATE TABLE t (id int REFERENCES idle (id)); ALTER TABLE idle DROP id', 'breaking 2:drop_column'),
    ('CREATE POLICY p ON idle USING (id > 0); ALTER TABLE idle DROP id', 'unknown 2:drop_column'),
    ('CREATE TEMP TABLE t AS SELECT * FROM idle; DROP TABLE idle; DROP TABLE t', 'safe'),
    ('DROP TABLE idle; UPDATE idle SET id = 1', 'breaking 2:run'),
    ('ALTER TABLE customers DROP CONSTRAINT customers_pkey', 'breaking 1:drop_constraint'),
    ('ALTER TABLE orders DROP CONSTRAINT buyer; ALTER TABLE customers DROP CONSTRAINT customers_pkey', 'safe'),
    ('ALTER TABLE orders DROP customer; ALTER TABLE customers DROP CONSTRAINT customers_pkey', 'safe'),
    ('ALTER TABLE customers DROP CONSTRAINT customers_pkey CASCADE', 'breaking 1:drop_constraint'),
    ('ALTER TABLE customers DROP CONSTRAINT customers_pkey CASCADE, ADD PRIMARY KEY (id);
      ALTER TABLE orders ADD CONSTRAINT buyer FOREIGN KEY (customer) REFERENCES customers', 'safe'),
    ('DROP TABLE events_2', 'safe'),

    -- What the migration itself makes dependent
    ('CREATE TABLE t () INHERITS (idle); DROP TABLE idle', 'breaking 2:drop_table'),
    ('CREATE TABLE t (LIKE idle); DROP TABLE idle', 'safe'),
    ('ALTER TABLE idle ADD CHECK (id > one()); DROP FUNCTION one', 'breaking 2:drop_routine'),
    ('ALTER TABLE idle ADD a int CHECK (a > one()); DROP FUNCTION one', 'breaking 2:drop_routine'),
    ('ALTER TABLE idle ADD a int DEFAULT one() NOT NULL; DROP FUNCTION one', 'breaking 2:drop_routine'),
    ('ALTER TABLE idle ADD a int DEFAULT one(); ALTER TABLE idle RENAME a TO b; ALTER TABLE idle ALTER b DROP DEFAULT; DROP FUNCTION one', 'safe'),
    ('ALTER TABLE idle ADD a int DEFAULT one(), DROP a; DROP FUNCTION one', 'safe'),
    ($$CREATE FUNCTION f() RETURNS SETOF idle LANGUAGE sql AS 'SELECT 1'; DROP TABLE idle$$, 'unknown 2:drop_table'),
    ($$CREATE FUNCTION f(r idle) RETURNS int LANGUAGE sql AS 'SELECT 1'; DROP TABLE idle$$, 'unknown 2:drop_table'),
    ($$CREATE FUNCTION f(idle int) RETURNS int RETURNS NULL ON NULL INPUT LANGUAGE sql AS 'SELECT 1'; DROP TABLE idle$$, 'safe'),

    -- Partitions
    ('CREATE TABLE t (LIKE daily) PARTITION BY LIST (day); ALTER TABLE t ATTACH PARTITION daily DEFAULT', 'safe'),
    ('CREATE TABLE t (LIKE daily) PARTITION BY LIST (day); ALTER TABLE t ATTACH PARTITION daily DEFAULT; ALTER TABLE t DROP total',
     'unknown 3:drop_column'),
    ('DROP TABLE events_1', 'breaking 1:drop_partition'),
    ('DROP TABLE events_1 CASCADE', 'breaking 1:drop_partition'),
    ('CREATE TABLE IF NOT EXISTS events_1 PARTITION OF events DEFAULT; DROP TABLE events_1', 'breaking 2:drop_partition'),
    ('CREATE VIEW v AS SELECT day FROM events_2; DROP TABLE events_2', 'breaking 2:drop_partition'),
    ('DROP VIEW first_events; CREATE VIEW v AS SELECT kind FROM events_2; ALTER TABLE events DROP kind', 'breaking 3:drop_column'),
    ('DROP TABLE events_2; DELETE FROM events_2', 'breaking 2:run'),
    ('ALTER TABLE events_1 RENAME TO first; DROP TABLE first', 'breaking 2:drop_partition'),
    ('ALTER TABLE events_2 DROP kind', 'breaking 1:drop_column'),
    ('ALTER TABLE events_1 RENAME TO first; CREATE INDEX ON events_2 (kind)', 'safe'),

    -- What uses a name
    ('DROP VIEW names', 'breaking 1:drop_view'),
    ('DROP VIEW names; CREATE VIEW names AS SELECT name FROM customers', 'safe'),
    ('DROP VIEW names; CREATE VIEW names AS SELECT id FROM customers', 'breaking 1:drop_column'),
    ('DROP VIEW names; CREATE VIEW names AS SELECT * FROM absent', 'unknown 1:drop_view'),
    ('CREATE OR REPLACE VIEW names AS SELECT name FROM customers', 'breaking 1:replace_view'),
    ('ALTER TABLE orders DROP total', 'breaking 1:drop_column'),
    ('ALTER TABLE orders DROP total; DROP PROCEDURE load', 'safe'),
    ($$ALTER TABLE orders DROP total; CREATE OR REPLACE PROCEDURE load(since int4) LANGUAGE sql AS 'SELECT id FROM shop.orders'$$, 'safe'),
    ($$ALTER TABLE orders DROP total; CREATE OR REPLACE PROCEDURE load(since text) LANGUAGE sql AS 'SELECT 1'$$, 'breaking 1:drop_column'),
    ($$CREATE OR REPLACE PROCEDURE load(since int) LANGUAGE sql AS 'SELECT total FROM shop.orders'; ALTER TABLE orders DROP total$$,
     'breaking 1:create_routine'),
    ('ALTER TABLE orders ADD t numeric(8,2); UPDATE orders SET t = total; ALTER TABLE orders DROP total; ALTER TABLE orders RENAME t TO total', 'safe'),
    ('ALTER TABLE orders DROP total, ADD total text', 'breaking 1:change_type'),

    -- Renames
    ('ALTER TABLE orders RENAME note TO remark', 'safe'),
    ('ALTER TABLE orders RENAME note TO remark; ALTER TABLE orders DROP remark', 'breaking 2:drop_column'),
    ('ALTER TABLE orders RENAME COLUMN total TO amount', 'breaking 1:rename_column'),
    ('ALTER TABLE customers RENAME TO people', 'safe'),
    ('ALTER TABLE customers RENAME TO people; DROP TABLE people', 'breaking 2:drop_table'),
    ('ALTER TABLE orders SET SCHEMA public', 'breaking 1:rename_table'),
    ('ALTER TABLE orders RENAME TO sales; CREATE VIEW orders AS SELECT * FROM sales', 'safe'),

    -- Types and nulls
    ('ALTER TABLE customers ALTER unused TYPE int USING unused::int', 'safe'),
    ('ALTER TABLE customers ALTER name TYPE varchar(30)', 'breaking 1:change_type'),
    ('ALTER TABLE orders ALTER customer TYPE bigint', 'safe'),
    ('ALTER TABLE orders ALTER customer TYPE text', 'breaking 1:change_type'),
    ('ALTER TABLE orders ALTER total TYPE decimal(8,2)', 'safe'),
    ('ALTER TABLE orders ALTER total TYPE numeric(10, 2)', 'unknown 1:change_type'),
    ('ALTER TABLE orders ALTER total SET DATA TYPE int', 'breaking 1:change_type'),
    ('ALTER TABLE idle ALTER id SET NOT NULL', 'safe'),
    ('ALTER TABLE daily ALTER day SET NOT NULL', 'unknown 1:set_not_null'),
    ('ALTER TABLE daily ADD a int NOT NULL DEFAULT 0, ADD b int NOT NULL', 'unknown 1:add_column'),
    ('ALTER TABLE daily ADD a int NOT NULL REFERENCES idle (id) ON DELETE SET DEFAULT', 'unknown 1:add_column'),
    ('ALTER TABLE daily ADD a int NOT NULL GENERATED BY DEFAULT AS IDENTITY', 'safe'),
    ('ALTER TABLE customers ALTER email DROP NOT NULL', 'safe'),
    ('ALTER TABLE customers ALTER id DROP NOT NULL', 'breaking 1:drop_not_null'),

    -- What cannot be read
    ('DROP TABEL idle', 'unknown 1:unread'),
    ('ALTER TABLE idle FROB', 'unknown 1:unread'),
    (E'CREATE INDEX ON idle (id)\nDROP TABLE orders', 'unknown 1:unread'),
    ($$SELECT 'never closed; DROP TABLE orders$$, 'unknown 1:unread'),
    ('what; DROP TABLE orders', 'breaking 1:unread 2:drop_table'),
    ('\i more.sql', 'unknown 1:unread'),
    ('CALL load(1); SELECT first_name()', 'unknown 1:unread 2:unread'),
    ('DROP TYPE mood', 'unknown 1:unread'),
    ('DROP SCHEMA shop', 'breaking 1:drop_schema'),
    ('BEGIN; DROP VIEW note_ids, notes; ROLLBACK; ALTER TABLE orders DROP note', 'unknown 3:unread'),
    ('DO $$ BEGIN ALTER TABLE orders DROP total; END $$', 'unknown 1:unread'),
    ('DO $$ DECLARE n text; BEGIN n := first_name(); END $$', 'unknown 1:unread'),
    ('DROP TABLE idle; DO $$ BEGIN DELETE FROM idle; END $$', 'unknown 2:run'),
    ('DO $$ BEGIN CREATE TYPE mood AS ENUM (); EXCEPTION WHEN duplicate_object THEN NULL; END $$', 'safe'),
    ('DROP TABLE ${schema}.idle', 'unknown 1:unread'),
    ('DO $$ BEGIN IF true THEN ALTER TABLE idle ADD a int; END IF; END $$', 'safe'),

    -- The search path
    ('SET search_path = public; DROP TABLE idle', 'unknown 2:drop_table'),
    ('SET search_path TO "$user", public, shop; DROP TABLE idle', 'safe'),
    ($$SELECT 1, set_config('search_path', 'public', false); DROP TABLE idle$$, 'unknown 1:unread'),
    ('SET standard_conforming_strings = on; DROP TABLE idle', 'safe'),
    ('SET standard_conforming_strings TO off; DROP TABLE idle', 'unknown 1:unread'),
    ('BEGIN; SET LOCAL search_path = public; COMMIT; DROP TABLE idle', 'safe'),
    ($$SELECT pg_catalog.set_config('search_path', '', false); DROP TABLE idle$$, 'unknown 2:drop_table')
) AS t (sql, expected);

SELECT is(verdict($m$
    BEGIN;
    -- Running upgrade 1a -> 2b; DROP TABLE orders
    CREATE TABLE refunds (id SERIAL NOT NULL, "order" INTEGER, made TIMESTAMP WITHOUT TIME ZONE DEFAULT now() NOT NULL,
                          PRIMARY KEY (id), FOREIGN KEY ("order") REFERENCES orders (id) ON DELETE SET NULL);
    CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS ix ON refunds USING btree (made);
    ALTER TABLE IF EXISTS ONLY shop.customers DROP COLUMN IF EXISTS unused, OWNER TO app;
    COMMENT ON TABLE refunds IS 'DROP TABLE orders;';
    GRANT SELECT ON refunds TO app;
    UPDATE alembic_version SET version_num = '2b' WHERE alembic_version.version_num = '1a';
    COMMIT;$m$), 'safe', 'a migration as Alembic writes it');

SELECT catalog_apply(catalog_resolve('shop.notes'), '[{"change_type": "add_owner", "detail": "ann"}]') AS a \gset
SELECT checked(E'-- a comment\nDROP TABLE idle;\n\nALTER TABLE orders DROP note') AS answer \gset
SELECT is(:'answer'::jsonb #> '{findings,1}' @> jsonb_build_object(
              'statement', 2, 'line', 4, 'sql', 'ALTER TABLE orders DROP note', 'action', 'drop_column', 'severity', 'breaking',
              'ref', mcp_column(catalog_resolve('shop.orders'), 'note'), 'owners', '[{"id": "ann"}]'::jsonb,
              'dependents', jsonb_build_array(jsonb_build_object('ref', catalog_resolve('shop.notes')))), true, 'a finding');
SELECT matches(:'answer'::jsonb ->> 'report', '^## Migration check: breaking.*Statement 2, line 4.*shop.notes`.*Owners: `ann`', 'the report');
SELECT matches(checked('DROP TABLE "a`b [c](d)"') ->> 'report', '`` DROP TABLE "a`b \[c\]\(d\)" ``.*a\\`b \\\[c', 'names are not markup');

-- Trino refuses nothing, and all its dependents use names.
SELECT tables('src mid') AS a, feed('src', 'mid') AS b \gset
SELECT is(verdict(sql, 'lake'), expected, 'Trino: ' || sql) FROM (VALUES
    ('ALTER TABLE src DROP COLUMN k', 'safe'),
    ('ALTER TABLE SRC DROP COLUMN "ID"', 'breaking 1:drop_column'),
    ('ALTER TABLE src RENAME TO hive.y.src', 'breaking 1:rename_table'),
    ('DROP TABLE src; DROP TABLE mid', 'safe'),
    ('DROP TABLE src; CREATE TABLE src (id bigint) WITH (format = ''ORC'')', 'safe'),
    ('CREATE OR REPLACE TABLE src AS SELECT k FROM src', 'breaking 1:drop_column'),
    ('ALTER TABLE src DROP COLUMN id.part', 'unknown 1:unread'),
    ('USE hive.y; DROP TABLE mid', 'unknown 2:drop_table')
) AS t (sql, expected);
SELECT catalog_record_call('lake', 'INSERT INTO mid SELECT ?? FROM src') AS a \gset
SELECT is(verdict('ALTER TABLE src DROP COLUMN k', 'lake'), 'unknown 1:drop_column', 'an unresolved dependent');

SET catalog.semantic_provider = noop;
SELECT is(verdict('DROP TABLE idle'), 'unknown 1:drop_table', 'nothing is safe while lineage is off');
RESET catalog.semantic_provider;

SELECT throws_ok($$SELECT catalog_check_migration('absent', '')$$, '42704', NULL, 'an unknown connection');
SELECT throws_ok($$SELECT catalog_check_migration('here', '', '{"shema": "a"}')$$, '22023', NULL, 'an unknown option');

-- A caller who sees only one table.
CREATE ROLE migrator;
SELECT catalog_set_persona('migrators', '{migrator}', '{here}') AS a, catalog_alter_connection('here', '{"governed": true}') AS b,
       catalog_grant(catalog_resolve('shop.orders'), 'migrator', 'discover') AS c \gset
SET ROLE migrator;
SELECT is(verdict('ALTER TABLE orders DROP note'), 'breaking 1:drop_column', 'a hidden dependent counts');
SELECT doesnt_match(checked('DROP TABLE orders CASCADE; DROP SCHEMA shop CASCADE')::text, 'notes|daily|load|customers|idle', 'and is not named');
SELECT is(replace(checked(format(sql, 'notes'))::text, 'notes', 'nopes'), checked(format(sql, 'nopes'))::text, 'hidden is like missing: ' || sql)
FROM unnest(ARRAY['DROP VIEW %s; ALTER TABLE orders DROP note', 'CREATE OR REPLACE VIEW %s AS SELECT 1; ALTER TABLE orders DROP note',
                  'ALTER TABLE orders RENAME TO %s', 'CREATE TABLE %1$s (id int); DROP TABLE %1$s',
                  'DROP VIEW IF EXISTS %1$s; CREATE VIEW %1$s AS SELECT 1']) AS sql;
SELECT is(verdict('CREATE TABLE IF NOT EXISTS customers (id int); DROP TABLE customers'), 'unknown 2:drop_table', 'a hidden table is not taken for new');
RESET ROLE;

-- What a scan has not read may exist.
SELECT catalog_add_connection('unscanned', 'postgres', '{}') AS a, catalog_add_connection('partly', 'postgres', '{}') AS b,
       catalog_update_settings(jsonb_build_object('exclusions', jsonb_build_object('partly', current_database() || '.shop.notes'))) AS c \gset
SELECT status FROM catalog_scan('partly') \gset
SELECT is(catalog_check_migration(connection, sql) ->> 'verdict', 'unknown', connection || ': ' || sql)
FROM unnest('{unscanned, partly}'::text[]) AS connection,
     unnest(ARRAY['CREATE OR REPLACE VIEW shop.notes AS SELECT 1', 'CREATE TABLE IF NOT EXISTS shop.notes (); DROP TABLE shop.notes',
                  'DROP VIEW IF EXISTS shop.notes; CREATE VIEW shop.notes AS SELECT 1']) AS sql;

SELECT * FROM finish();
ROLLBACK;
