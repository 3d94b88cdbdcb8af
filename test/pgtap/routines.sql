-- Tests routines as datasets, and the lineage and impact that pass through routines, triggers and rules.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;

CREATE FUNCTION pg_temp.at(name text, col text DEFAULT NULL) RETURNS mcp_ref LANGUAGE sql AS $$
    SELECT CASE WHEN col IS NULL THEN d ELSE mcp_column(d, col) END
    FROM mcp_dataset('postgres', 'c', ARRAY[current_database()::text] ||
                     CASE WHEN name LIKE '%.%' THEN string_to_array(name, '.') ELSE ARRAY['public', name] END) d $$;
CREATE FUNCTION pg_temp.short(ref mcp_ref) RETURNS text LANGUAGE sql AS $$
    SELECT (mcp_ref_path(ref))[3] || CASE mcp_ref_entity(ref) WHEN 'column' THEN '.' || substring(ref::text FROM ',(\w+)\)$') ELSE '' END $$;
-- The edges into a dataset and its columns.
CREATE FUNCTION pg_temp.sources(name text) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(edge, ' ' ORDER BY edge COLLATE "C"), '')
    FROM catalog.lineage, format('%s>%s:%s', pg_temp.short(from_ref), pg_temp.short(to_ref), origin) edge
    WHERE mcp_ref_path(to_ref) = mcp_ref_path(pg_temp.at(name)) $$;
-- The datasets in one list of an impact.
CREATE FUNCTION pg_temp.impact(name text, col text DEFAULT NULL, list text DEFAULT 'dependents') RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(DISTINCT (mcp_ref_path((e ->> 'ref')::mcp_ref))[3] COLLATE "C", ' '), '')
    FROM jsonb_array_elements(catalog_impact(pg_temp.at(name, col)) -> list) e $$;
CREATE FUNCTION pg_temp.blind_spots() RETURNS text LANGUAGE sql AS $$
    SELECT replace(catalog_impact(pg_temp.at('unused')) ->> 'blind_spots', current_database(), 'db') $$;
CREATE FUNCTION pg_temp.structure(name text) RETURNS jsonb LANGUAGE sql AS $$ SELECT catalog_fetch(pg_temp.at(name)) -> 'structure' $$;

CREATE TABLE a (k int, v int, flag boolean, spare int);
CREATE TABLE b (k int, total int, spare int);
CREATE TABLE unused (k int);
CREATE FUNCTION keys(least_v int DEFAULT 0) RETURNS TABLE (k int) LANGUAGE sql AS 'SELECT k FROM a WHERE v > least_v';
COMMENT ON FUNCTION keys IS 'the keys of a';
CREATE VIEW picked AS SELECT k FROM keys();
CREATE PROCEDURE load_b() LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
    FOR r IN SELECT k, v FROM a WHERE flag LOOP
        INSERT INTO b (k, total) VALUES (r.k, r.v * 2);
    END LOOP;
END $$;
CREATE PROCEDURE nightly() LANGUAGE plpgsql AS $$ BEGIN CALL load_b(); END $$;
CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int);

SELECT catalog_add_connection('c', 'postgres') AS a \gset
SELECT status, written FROM catalog_scan('c') \gset
SELECT results_eq($$SELECT 'ok', count(*)::int FROM catalog.datasets$$, format('VALUES (%L, %s)', :'status', :written), 'a scan counts no routine');

-- Routines as datasets.
SELECT set_eq($$SELECT pg_temp.short(ref), type FROM catalog.all_datasets WHERE class = 'routine'$$,
              $$VALUES ('keys(integer)', 'function'), ('load_b()', 'procedure'), ('nightly()', 'procedure'), ('total(integer)', 'aggregate')$$,
              'routines are cataloged, except those of extensions');
SELECT results_eq($$SELECT f ->> 'comment', f #>> '{columns,0,name}', f #>> '{structure,language}', f #>> '{structure,definition}', f #> '{structure,routine}'
                    FROM catalog_fetch(pg_temp.at('keys(integer)')) f$$,
                  $$VALUES ('the keys of a', 'k', 'sql', 'SELECT k FROM a WHERE v > least_v', '{"parameters": ["least_v", "k"], "triggers": []}'::jsonb)$$,
                  'a fetch has the body and the result');

-- Edges from bodies.
SELECT is(pg_temp.sources('keys(integer)'), 'a.k>keys(integer).k:routine a>keys(integer):routine', 'a function returns a column');
SELECT is(pg_temp.sources('picked'), 'keys(integer).k>picked.k:view keys(integer)>picked:view', 'a view reads a function');
SELECT is(pg_temp.sources('b'), 'a.k>b.k:routine a.v>b.total:routine a>b:routine', 'a procedure loads one table from another');
SELECT is(pg_temp.sources('load_b()'), 'a>load_b():routine', 'what it writes is not upstream of it');
SELECT is(pg_temp.impact('a', 'v'), 'b keys(integer) load_b() nightly() picked', 'impact passes through routines');
SELECT is(pg_temp.impact('b', 'total') || ', ' || pg_temp.impact('b'), 'load_b() nightly(), load_b() nightly()', 'a routine needs what it writes');
SELECT is(pg_temp.impact('a', 'spare') || pg_temp.impact('b', 'spare') || pg_temp.impact('a', 'spare', 'unresolved') || pg_temp.blind_spots(),
          '[]', 'nothing depends on an unused column');

CREATE TEMP VIEW written (tid) AS SELECT ctid FROM catalog_store.lineage_edge UNION ALL SELECT ctid FROM catalog_store.body_reading;
CREATE TEMP TABLE written_before AS TABLE written;
ALTER TABLE unused ADD more int;
SELECT status FROM catalog_scan('c') \gset
SELECT bag_eq('TABLE written', 'TABLE written_before', 'an unrelated change parses no body again');

-- Recorded statements.
SELECT catalog_record_call('c', 'CALL load_b()') AS a, catalog_record_call('c', 'INSERT INTO unused (k) SELECT k FROM keys(5)') AS b \gset
SELECT is(jsonb_array_length(catalog_impact(pg_temp.at('load_b()')) -> 'recent_readers'), 1, 'a recorded CALL is a use of the procedure');
SELECT is(pg_temp.sources('unused'), 'keys(integer).k>unused.k:sql keys(integer)>unused:sql', 'a recorded statement reads a function');

-- Edges follow the bodies.
CREATE PROCEDURE load_keys() LANGUAGE sql BEGIN ATOMIC INSERT INTO b (k) SELECT k FROM a; END;
SELECT status FROM catalog_scan('c') \gset
CREATE OR REPLACE PROCEDURE load_b() LANGUAGE plpgsql AS $$ BEGIN TRUNCATE b; END $$;
SELECT status FROM catalog_scan('c') \gset
SELECT is(pg_temp.sources('b'), 'a.k>b.k:routine a>b:routine', 'an edge stays while another routine gives it');
SELECT is(pg_temp.impact('a', 'flag') || ', ' || pg_temp.impact('b'), ', load_b() load_keys() nightly()', 'a new body replaces what the old one needed');
DROP PROCEDURE load_keys;
SELECT status FROM catalog_scan('c') \gset
SELECT is(pg_temp.sources('b'), '', 'and goes with the last of them');

CREATE FUNCTION early() RETURNS void LANGUAGE plpgsql AS $$ BEGIN INSERT INTO late SELECT k FROM b; PERFORM later(); END $$;
SELECT status FROM catalog_scan('c') \gset
CREATE TABLE late (id int);
CREATE FUNCTION later() RETURNS int LANGUAGE sql RETURN 1;
CREATE FUNCTION later(int) RETURNS int LANGUAGE sql RETURN 1;
SELECT status FROM catalog_scan('c') \gset
SELECT is(pg_temp.sources('late'), 'b.k>late.id:routine b>late:routine', 'a body is parsed again when its table appears');
SELECT is(pg_temp.impact('later()') || ', ' || pg_temp.impact('later(integer)'), 'early(), ', 'or a routine that takes its arguments');

-- Triggers and rules.
CREATE TABLE orders (id int, price int, note text, touched timestamptz, spare int) PARTITION BY RANGE (id);
CREATE TABLE orders_1 PARTITION OF orders DEFAULT;
CREATE TABLE prices (id int, price int);
CREATE FUNCTION log_price() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO prices VALUES (NEW.id, NEW.price - OLD.price);
    NEW.touched := now();
    RETURN NEW;
END $$;
CREATE TRIGGER logs BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION log_price();
CREATE TABLE inbox (body text);
CREATE TABLE notes (note text);
CREATE RULE copies AS ON INSERT TO inbox DO ALSO INSERT INTO notes VALUES (NEW.body);
SELECT status FROM catalog_scan('c') \gset
SELECT is(pg_temp.sources('prices'), 'orders.id>prices.id:trigger orders.price>prices.price:trigger orders>prices:trigger', 'a trigger moves data');
SELECT is(pg_temp.structure('log_price()') #> '{routine,triggers}', jsonb_build_array(jsonb_build_object('name', 'logs', 'table', pg_temp.at('orders'))),
          'a function lists its triggers, once for all partitions');
SELECT matches(pg_temp.impact('orders', 'touched'), 'log_price', 'a trigger function needs the fields that it sets');
SELECT is(pg_temp.impact('orders', 'spare'), '', 'but no other field');
SELECT is(pg_temp.sources('notes'), 'inbox.body>notes.note:rule inbox>notes:rule', 'a rule moves data');
SELECT matches(pg_temp.structure('inbox') #>> '{rules,0,definition}', '^CREATE RULE copies', 'a table lists its rules');
DROP TRIGGER logs ON orders;
DROP RULE copies ON inbox;
SELECT status FROM catalog_scan('c') \gset
SELECT is(pg_temp.sources('prices') || pg_temp.sources('notes') || pg_temp.impact('orders', 'touched'), '', 'their edges go with them');

-- Names without a schema.
CREATE SCHEMA east CREATE TABLE stock (n int) CREATE TABLE only_east (n int);
CREATE SCHEMA west CREATE TABLE stock (n int);
CREATE FUNCTION in_west() RETURNS int LANGUAGE sql SET search_path = "$user", west, east AS 'SELECT n FROM stock';
CREATE FUNCTION anywhere() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT n FROM only_east); END';
SELECT status FROM catalog_scan('c') \gset
SELECT is(pg_temp.impact('west.stock', 'n') || ', ' || pg_temp.impact('east.stock') || pg_temp.impact('east.stock', list => 'unresolved'),
          'in_west(), ', 'a routine''s search_path decides');
SELECT is(pg_temp.impact('east.only_east', 'n', 'unresolved'), 'anywhere()', 'without one, a table elsewhere may be meant');

-- What cannot be analyzed.
CREATE FUNCTION constant() RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'DELETE FROM notes WHERE later() = $1' USING 1; END $$;
CREATE FUNCTION first_rows(n int) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT FROM b LIMIT ' || n; END $$;
CREATE FUNCTION as_xml() RETURNS xml LANGUAGE sql AS $$ SELECT query_to_xml('TABLE inbox', true, true, '') $$;
SET check_function_bodies = off;
CREATE FUNCTION broken() RETURNS void LANGUAGE sql AS 'SELECT FROM FROM prices';
SELECT status FROM catalog_scan('c') \gset
SELECT matches(pg_temp.impact('notes', list => 'unresolved') || pg_temp.impact('notes'), '^constant\(\)$', 'dynamic SQL may use the tables that it names');
SELECT matches(pg_temp.impact('later()', list => 'unresolved') || pg_temp.impact('later()'), 'constant', 'and the routines');
SELECT is(pg_temp.impact('inbox', 'body', 'unresolved'), 'as_xml()', 'so may SQL that is passed to a function');
SELECT is(pg_temp.impact('prices', 'id', 'unresolved'), 'broken()', 'and a body that cannot be parsed');
SELECT is(pg_temp.impact('unused', list => 'unresolved') || pg_temp.blind_spots(), '[]', 'none of them may use another table');
CREATE FUNCTION west.empty(t text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('TRUNCATE %I', t); END $$;
SELECT status FROM catalog_scan('c') \gset
SELECT is(pg_temp.blind_spots(), '["SQL that is built at run time may name any table, in 1 routine: db.west.\"empty(text)\"."]', 'a computed name is a blind spot');

CREATE FUNCTION of_year(n int) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'TRUNCATE events_' || n; END $$;
SELECT status FROM catalog_scan('c') \gset
SELECT matches(pg_temp.blind_spots(), 'in 2 routines, such as .*of_year', 'so is a name that ends in a number');
DROP FUNCTION of_year;

-- Hidden datasets are never named.
CREATE PROCEDURE west.secret_load() LANGUAGE sql AS 'INSERT INTO public.b (k) SELECT k FROM public.a';
CREATE TRIGGER secret_logs BEFORE UPDATE ON west.stock FOR EACH ROW EXECUTE FUNCTION log_price();
CREATE RULE counts AS ON INSERT TO inbox DO ALSO UPDATE west.stock SET n = n + 1;
SELECT status FROM catalog_scan('c') \gset
SELECT is((SELECT recorded_by FROM catalog.lineage WHERE to_ref = pg_temp.at('b')), pg_temp.at('west.secret_load()'), 'an edge names its routine');
CREATE ROLE routine_reader;
SELECT catalog_set_persona('routine_readers', '{routine_reader}', '{c}') AS a, catalog_alter_connection('c', '{"governed": true}') AS b \gset
SELECT catalog_grant(mcp_space('postgres', 'c', ARRAY[current_database()::text, 'public']), 'routine_reader', 'discover') AS a \gset
SET ROLE routine_reader;
SELECT is(pg_temp.structure('keys(integer)') ->> 'definition', 'SELECT k FROM a WHERE v > least_v', 'a body that names only visible tables is shown');
SELECT is(pg_temp.sources('b'), 'a.k>b.k:routine a>b:routine', 'the edges of a hidden routine are shown');
SELECT doesnt_match(concat((SELECT json_agg(l) FROM catalog.lineage l), (SELECT json_agg(l) FROM catalog_lineage(pg_temp.at('b')) l),
                           catalog_fetch(pg_temp.at('b')), catalog_impact(pg_temp.at('a')), catalog_fetch(pg_temp.at('inbox')),
                           pg_temp.structure('in_west()'), catalog_fetch(pg_temp.at('log_price()'))),
                    'secret|stock|[."]west|empty', 'no answer names a hidden routine or table');
SELECT is(pg_temp.blind_spots(), '["SQL that is built at run time may name any table, in 1 routine."]', 'a hidden blind spot is counted');
RESET ROLE;
SELECT catalog_register('c', jsonb_build_object('path', mcp_ref_path(pg_temp.at('in_west()')), 'class', 'data')) AS a \gset
SET ROLE routine_reader;
SELECT is(pg_temp.structure('in_west()') -> 'definition_withheld', 'true', 'a body stays withheld if a registration gives it another class');
RESET ROLE;

SELECT is_empty('SELECT * FROM catalog_verify()', 'what is stored is consistent');
SELECT * FROM finish();
ROLLBACK;
