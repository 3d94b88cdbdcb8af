-- Tests catalog_check_migration on changes that PostgreSQL accepts, but after which other SQL fails.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;

CREATE SCHEMA app;
SELECT current_setting('search_path') AS usual_path \gset
SET search_path = app;
CREATE TABLE typed (id int, "cost (net" int, spare int);
CREATE TABLE feed (id int, amount int);
CREATE TABLE loaded (id int, amount int, spare int);
CREATE TABLE stale (id int);
CREATE TABLE counters (id int PRIMARY KEY, code text CONSTRAINT one_code UNIQUE, hits int NOT NULL DEFAULT 0, day date);
CREATE PROCEDURE count_hit() LANGUAGE sql AS 'INSERT INTO app.counters (id) VALUES (1) ON CONFLICT (id) DO NOTHING';
CREATE TABLE prices (id int CONSTRAINT one_price PRIMARY KEY, net int, offered int DEFAULT 1, spare int);
CREATE PROCEDURE set_price() LANGUAGE sql
AS 'INSERT INTO app.prices (id) VALUES (1) ON CONFLICT ON CONSTRAINT one_price DO UPDATE SET net = excluded.offered';
CREATE TABLE aliased (skipped int, taken int);
CREATE FUNCTION second_column() RETURNS int LANGUAGE sql AS 'SELECT b FROM app.aliased AS t (a, b)';
CREATE MATERIALIZED VIEW summary AS SELECT 1 AS id;
CREATE UNIQUE INDEX summary_id ON summary (id);
CREATE PROCEDURE summarize() LANGUAGE plpgsql AS 'BEGIN REFRESH MATERIALIZED VIEW CONCURRENTLY app.summary; END';
CREATE TABLE live (id int);
CREATE TABLE archive (id int);
CREATE PROCEDURE archive_all() LANGUAGE sql AS 'INSERT INTO app.archive SELECT * FROM app.live';
CREATE TABLE listed (id int, name text);
CREATE FUNCTION list_all() RETURNS SETOF listed LANGUAGE sql AS 'SELECT id, NULL FROM app.listed';
CREATE FUNCTION pair(n int) RETURNS TABLE (low int, high int) LANGUAGE sql AS 'SELECT 1, 2';
CREATE FUNCTION highest() RETURNS int LANGUAGE sql AS 'SELECT high FROM app.pair(1)';

CREATE TABLE audit (old_row jsonb);
CREATE TABLE audited (id int, spare int);
CREATE FUNCTION audit_row() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN IF OLD.id > 0 THEN INSERT INTO app.audit VALUES (to_jsonb(OLD)); END IF; RETURN NULL; END';
CREATE TRIGGER audit_row AFTER UPDATE ON audited FOR EACH ROW EXECUTE FUNCTION audit_row();

CREATE TABLE casted (k int);
CREATE TABLE arrayed (k int);
CREATE TABLE imitated (k int);
CREATE TABLE measured (k int);
CREATE TABLE flagged (id int, k int);
CREATE PROCEDURE indirect_uses() LANGUAGE plpgsql AS $$
DECLARE
    items app.arrayed[];
BEGIN
    PERFORM k, (items[1]).k, pg_relation_size('app.measured') FROM jsonb_populate_record(NULL::app.casted, '{}');
    CREATE TEMPORARY TABLE copied (LIKE app.imitated);
    PERFORM k FROM copied;
    WITH changed AS (UPDATE app.flagged SET k = 1 RETURNING id) INSERT INTO app.archive SELECT id FROM changed;
END $$;
SELECT set_config('search_path', :'usual_path', false) AS a \gset

SELECT catalog_add_connection('here', 'postgres', '{}') AS a \gset
SELECT status FROM catalog_scan('here') \gset
SELECT count(catalog_record_call('here', sql, '{"schema": "app"}')) AS a
FROM unnest(ARRAY['UPDATE typed SET "cost (net" = 1', 'INSERT INTO loaded SELECT id, amount FROM feed', 'DELETE FROM stale']) AS sql \gset
UPDATE catalog_store.call SET called_at = now() - interval '31 days' WHERE sql = 'DELETE FROM stale';

SELECT is(catalog_check_migration('here', sql, '{"schema": "app"}') ->> 'verdict', expected, sql) FROM (VALUES
    -- Recorded writes need their target.
    ('ALTER TABLE typed DROP "cost (net"', 'unknown'),
    ('ALTER TABLE typed DROP spare', 'safe'),
    ('ALTER TABLE typed ALTER spare SET NOT NULL', 'unknown'),
    ('ALTER TABLE typed RENAME TO other', 'unknown'),
    ('ALTER TABLE loaded RENAME amount TO total', 'unknown'),
    ('ALTER TABLE loaded DROP spare', 'safe'),
    ('DROP TABLE loaded', 'unknown'),
    ('DROP TABLE loaded; CREATE TABLE loaded (id int, amount int)', 'safe'),
    ('DROP TABLE feed, loaded', 'safe'),
    ('DROP TABLE stale', 'safe'),

    -- There are several ways to require a value.
    ('ALTER TABLE counters ALTER hits DROP DEFAULT', 'unknown'),
    ('ALTER TABLE counters ALTER hits DROP DEFAULT, ALTER hits SET DEFAULT 1', 'safe'),
    ('ALTER TABLE counters ALTER day DROP DEFAULT', 'safe'),
    ('ALTER TABLE counters ADD done boolean DEFAULT false NOT NULL', 'safe'),
    ('ALTER TABLE counters ADD done boolean DEFAULT false NOT NULL; ALTER TABLE counters ALTER done DROP DEFAULT', 'unknown'),
    ('ALTER TABLE typed ADD PRIMARY KEY (id)', 'unknown'),
    ('ALTER TABLE feed ADD PRIMARY KEY (id)', 'safe'),

    -- Some statements need a unique key.
    ('ALTER TABLE counters DROP CONSTRAINT counters_pkey', 'unknown'),
    ('DROP PROCEDURE count_hit; ALTER TABLE counters DROP CONSTRAINT counters_pkey', 'safe'),
    ('ALTER TABLE counters DROP CONSTRAINT one_code', 'safe'),
    ('DROP INDEX summary_id', 'unknown'),
    ('ALTER TABLE prices RENAME CONSTRAINT one_price TO other', 'unknown'),
    ('ALTER TABLE counters RENAME CONSTRAINT counters_pkey TO other', 'safe'),

    -- Some need a column that they do not read, or give it a value.
    ('ALTER TABLE prices DROP offered', 'unknown'),
    ('ALTER TABLE prices DROP spare', 'safe'),
    ('ALTER TABLE aliased DROP skipped', 'unknown'),
    ('ALTER TABLE aliased RENAME skipped TO other', 'safe'),
    ('ALTER TABLE prices ALTER id SET GENERATED ALWAYS', 'unknown'),

    -- Some need a certain number of columns.
    ('ALTER TABLE live ADD day date', 'unknown'),
    ('ALTER TABLE live ADD day date; ALTER TABLE archive ADD day date', 'safe'),
    ('ALTER TABLE feed ADD day date', 'safe'),
    ('ALTER TABLE listed ADD day date', 'unknown'),
    ('ALTER TABLE listed DROP name', 'unknown'),

    -- A routine is made again, or gets a namesake.
    ($$DROP FUNCTION pair; CREATE FUNCTION pair(n int) RETURNS TABLE (low int, top int) LANGUAGE sql AS 'SELECT 1, 2'$$, 'breaking'),
    ($$DROP FUNCTION pair; CREATE FUNCTION pair(n int) RETURNS TABLE (bottom int, high int) LANGUAGE sql AS 'SELECT 1, 2'$$, 'safe'),
    ($$CREATE OR REPLACE FUNCTION highest(n int DEFAULT 1) RETURNS int LANGUAGE sql AS 'SELECT 1'$$, 'unknown'),
    ($$CREATE FUNCTION highest(n int = 1) RETURNS int LANGUAGE sql AS 'SELECT 1'; DROP FUNCTION highest()$$, 'safe'),
    ($$CREATE FUNCTION highest(n int) RETURNS int LANGUAGE sql AS 'SELECT 1'$$, 'safe'),

    -- An audit trigger takes whichever columns there are.
    ('ALTER TABLE audited DROP spare', 'safe'),
    ('ALTER TABLE audited DROP id', 'breaking'),

    -- A body uses these tables without reading them.
    ('ALTER TABLE casted DROP k', 'unknown'),
    ('ALTER TABLE arrayed DROP k', 'unknown'),
    ('ALTER TABLE imitated DROP k', 'unknown'),
    ('DROP TABLE measured', 'unknown'),
    ('ALTER TABLE flagged DROP k', 'unknown')) AS cases (sql, expected);

SELECT * FROM finish();
ROLLBACK;
