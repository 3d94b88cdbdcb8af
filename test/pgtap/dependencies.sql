-- Tests that catalog_impact lists what PostgreSQL knows to depend on a table or column, and says what it cannot see.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql
SET client_min_messages = error;

-- at() converts "table" or "table.column" to a reference, and short() converts it back.
CREATE FUNCTION public.at(name text) RETURNS mcp_ref LANGUAGE sql
RETURN CASE WHEN name ~ '\.' THEN mcp_column(t(split_part(name, '.', 1)), split_part(name, '.', 2)) ELSE t(name) END;
CREATE FUNCTION public.short(ref mcp_ref) RETURNS text LANGUAGE sql
RETURN (mcp_ref_path(ref))[3] || coalesce('.' || mcp_ref_column(ref), '');

-- Lists the dependents, each as "name via", followed by the kinds of its objects.
CREATE FUNCTION public.hit(name text) RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(concat_ws(' ', short((d ->> 'ref')::mcp_ref), d ->> 'via',
                                (SELECT string_agg(o ->> 'kind', '+') FROM jsonb_array_elements(d -> 'objects') AS o)), ', ')
    FROM jsonb_array_elements(catalog_impact(at(name)) -> 'dependents') AS d);

CREATE FUNCTION pg_temp.is_refused(command text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE command;
    RAISE SQLSTATE 'ZZ000';
EXCEPTION
    WHEN SQLSTATE 'ZZ000' THEN RETURN false;
    WHEN dependent_objects_still_exist OR invalid_table_definition OR wrong_object_type THEN RETURN true;
END
$$;

SET search_path = lab, public, tap;
CREATE TABLE authors (id serial PRIMARY KEY, code text, extra int, name text, born int CHECK (born > 0), unused int);
CREATE UNIQUE INDEX authors_code ON authors (code) INCLUDE (extra);
CREATE INDEX authors_name ON authors (lower(name), born);
CREATE TABLE books (id int PRIMARY KEY, author int REFERENCES authors, code text REFERENCES authors (code), sequel int REFERENCES books);
CREATE VIEW book_ids AS SELECT id FROM books;
CREATE TABLE prices (net int, gross int GENERATED ALWAYS AS (net * 2) STORED, tenant text, watched int, body text, words tsvector);
CREATE VIEW gross AS SELECT gross FROM prices;
CREATE POLICY mine ON prices USING (tenant = current_user);
CREATE TRIGGER watch BEFORE UPDATE OF watched ON prices FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
CREATE TRIGGER words BEFORE INSERT ON prices FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', body);
CREATE TABLE members (name text, other int);
CREATE TABLE secrets (id int);
CREATE POLICY members_only ON secrets USING (EXISTS (SELECT FROM members WHERE name = current_user));
CREATE TABLE log (id int, other int);
CREATE TABLE logged (id int);
CREATE RULE keep AS ON DELETE TO logged DO ALSO DELETE FROM log WHERE id = 0;
CREATE TABLE address (street text);
CREATE TABLE people (homes address[]);
CREATE TABLE point2 (x int);
CREATE DOMAIN place AS point2;
CREATE TABLE counter (n serial);
CREATE TABLE borrower (n int DEFAULT nextval('counter_n_seq'));
CREATE TABLE sent (id int, other int);
CREATE PUBLICATION feed FOR TABLE sent (id);
CREATE TYPE pair AS (a int);
CREATE TABLE typed OF pair;
CREATE TABLE rooms (a int, b int, EXCLUDE ((a + 1) WITH =, b WITH =));
CREATE TABLE cities (name text, size int);
CREATE TABLE capitals (state text) INHERITS (cities);
CREATE VIEW capital_names AS SELECT name FROM capitals;
CREATE TABLE shops (id int PRIMARY KEY);
CREATE TABLE sales (day int, region int, total int, shop int, note text) PARTITION BY RANGE (day);
CREATE TABLE sales_old PARTITION OF sales FOR VALUES FROM (0) TO (9) PARTITION BY LIST (region);
CREATE TABLE sales_old_all PARTITION OF sales_old DEFAULT;
CREATE TABLE sales_new PARTITION OF sales DEFAULT;
ALTER TABLE sales_new ADD FOREIGN KEY (shop) REFERENCES shops;
ALTER TABLE sales_old_all ADD FOREIGN KEY (shop) REFERENCES shops;
CREATE VIEW old_totals AS SELECT total FROM sales_old_all;
CREATE TABLE readings (at int, value int);
CREATE TABLE chunk_1 (CHECK (at < 100)) INHERITS (readings);
CREATE TABLE chunk_2 () INHERITS (chunk_1);
INSERT INTO chunk_1 SELECT n, n FROM generate_series(1, 7) AS n;
INSERT INTO chunk_2 SELECT n, n FROM generate_series(1, 5) AS n;
CREATE VIEW latest AS SELECT value FROM chunk_2;
CREATE TABLE notes (note text);
ANALYZE readings, chunk_1, chunk_2;
SELECT is((SELECT status || warnings FROM catalog_scan('here')), 'ok[]', 'the scan reads everything');

SELECT is(hit(name), expected, title) FROM (VALUES
    ('authors', 'books foreign_key foreign_key+foreign_key', 'a foreign key, but not what reads the table that has it'),
    ('authors.extra', 'books foreign_key foreign_key', 'a column that is only included in the index that a foreign key needs'),
    ('authors.unused', NULL, 'a column that nothing uses'),
    ('books', 'book_ids lineage view', 'a table''s own foreign key is not its dependent'),
    ('books.id', 'book_ids.id lineage, book_ids lineage view, books foreign_key foreign_key', 'but it is its column''s'),
    ('prices.net', 'prices.gross same_table generated_column, gross.gross lineage, gross lineage view', 'a generated column, and what reads it'),
    ('prices.tenant', 'prices policy policy', 'a policy'),
    ('prices.watched', 'prices trigger trigger', 'a trigger on a column'),
    ('prices.body', 'prices trigger trigger', 'a trigger''s argument'),
    ('members.name', 'secrets policy policy', 'another table''s policy'),
    ('address', 'people.homes lineage column', 'a column of the row type'),
    ('point2', 'point2 same_table type', 'a domain over the row type'),
    ('counter.n', 'borrower lineage default', 'a default that uses the column''s sequence'),
    ('sent.id', 'sent same_table publication', 'a publication of the column'),
    ('cities.name', 'capitals.name lineage child_table, capital_names.name lineage, capital_names lineage view', 'a table that inherits'),
    ('sales.region', 'sales same_table partition_key', 'the key of a partition''s partitions'),
    ('sales.total', 'old_totals.total lineage, old_totals lineage view', 'a view on a partition'),
    ('shops.id', 'sales foreign_key foreign_key+foreign_key', 'the foreign keys of partitions'),
    ('readings', 'latest lineage view, readings same_table chunk+chunk', 'chunks, and a view on one')
) AS c (name, expected, title);
SELECT matches(hit('log.id'), 'logged trigger rule', 'a rule');

SELECT is_empty($$
    SELECT command FROM (
        SELECT ref, format('DROP TABLE lab.%I', name) FROM catalog.datasets WHERE path[2] = 'lab' AND type LIKE '%table'
        UNION ALL
        SELECT c.ref, format('ALTER TABLE lab.%I DROP %I', d.name, c.name)
        FROM catalog.datasets d JOIN catalog.columns c ON c.dataset = d.ref WHERE path[2] = 'lab' AND d.type LIKE '%table'
    ) AS drops (ref, command)
    WHERE pg_temp.is_refused(command) <> catalog_impact(ref) @? '$.dependents.objects ? (@.blocks == true)'
$$, 'an object blocks a drop exactly when the server refuses it');

SELECT is(jsonb_path_query_array(catalog_impact(at('authors.born')), '$.also_dropped.name'), '["authors_born_check", "authors_name"]',
          'what is dropped along with a column is listed apart');
SELECT is(catalog_impact(at('sent')) -> 'also_dropped', '[{"kind": "publication", "name": "feed", "dataset": null}]', 'and with a table');
SELECT is(catalog_impact(at('authors.unused')) -> 'blind_spots', '[]', 'a database that was read whole has no blind spot');

-- Partitions and chunks count as their parent.
SELECT is(ARRAY(SELECT name || ' ' || row_count FROM catalog.datasets WHERE name = 'readings' OR name LIKE 'chunk%'), '{readings 12}',
          'a chunk is no dataset, and its rows count');
SELECT is(jsonb_path_query_array(catalog_fetch(at('sales')), '$.structure.foreign_keys.references'), jsonb_build_array(at('shops')),
          'a table has the foreign keys of its partitions, once each');
SELECT catalog_record_call('here', 'INSERT INTO lab.sales_new (note) SELECT street FROM lab.address') AS a,
       catalog_record_call('here', 'SELECT * FROM lab.sales_new, lab.sales_old', '{"user": "report"}') AS b,
       catalog_record_call('here', 'INSERT INTO lab.notes SELECT note FROM lab.sales_next') AS c,
       catalog_record_call('here', 'INSERT INTO lab.sales_next (note) SELECT other FROM lab.log') AS d \gset
SELECT is(hit('address.street'), 'sales.note lineage', 'a write to a partition');
SELECT is(catalog_impact(at('sales')) #> '{recent_readers,0}' @> '{"reader": "report", "reads": 1}', true, 'a query of two partitions is one read');
CREATE TABLE sales_next PARTITION OF sales FOR VALUES FROM (9) TO (99);
SELECT rescan() AS a \gset
SELECT is(hit('log.other'), 'sales.note lineage, notes.note lineage', 'statements that were recorded before the scan found the partition');

-- A registered foreign key counts too, even from another connection.
SELECT catalog_add_connection('app', 'registered') AS a, catalog_register('app', jsonb_build_object(
    'path', '{db,s,visits}'::text[], 'columns', '[{"name": "who", "type": "text"}]'::jsonb, 'foreign_keys', jsonb_build_array(jsonb_build_object(
        'columns', '{who}'::text[], 'references', at('members'), 'referenced_columns', '{other}'::text[])))) ->> 'ref' AS visits \gset
SELECT is(hit('members.other'), 'visits foreign_key foreign_key', 'a registered foreign key');
SELECT is(catalog_fetch(at('members')) #>> '{structure,referenced_by,keys,0,dataset}', :'visits', 'which its target shows');
SELECT catalog_unregister(:'visits') AS a \gset
SELECT is(hit('members.other'), NULL, 'until its table is removed');

-- A rescan follows the source.
CREATE TEMP TABLE places AS SELECT ctid AS place FROM catalog_store.dependency;
DROP POLICY mine ON prices;
CREATE POLICY recent ON authors USING (unused > 0);
SELECT rescan() AS a \gset
SELECT is(ARRAY[hit('prices.tenant'), hit('authors.unused')], '{NULL,authors policy policy}', 'a rescan drops and adds dependents');
SELECT is(count(*), 1::bigint, 'and writes only the new row') FROM catalog_store.dependency WHERE ctid NOT IN (TABLE places);

-- Hidden things are counted, and never named.
CREATE ROLE scanner;
CREATE ROLE reader;
CREATE SCHEMA zq_closed CREATE VIEW zq_view AS SELECT id FROM lab.shops;
CREATE SCHEMA zq_excluded CREATE TABLE zq_table (shop int REFERENCES lab.shops);
CREATE TABLE pay (id int, zq_double int GENERATED ALWAYS AS (id * 2) STORED, UNIQUE (id, zq_double));
GRANT USAGE ON SCHEMA lab, zq_excluded TO scanner;
GRANT SELECT ON shops, sales, point2, zq_excluded.zq_table TO scanner;
GRANT SELECT (id) ON pay TO scanner;
SELECT catalog_add_connection('narrow', 'postgres', '{"role": "scanner", "governed": true}') AS a,
       catalog_update_settings(jsonb_build_object('exclusions', jsonb_build_object('narrow', current_database() || '.zq_excluded'))) AS b,
       catalog_set_persona('readers', '{reader}', '{*}') AS c \gset
CREATE FUNCTION public.narrow(name text) RETURNS mcp_ref LANGUAGE sql RETURN replace(at(name)::text, ',here,', ',narrow,');
SELECT catalog_register('narrow', jsonb_build_object('path', mcp_ref_path(at('shops')))) AS a \gset
SELECT is(catalog_impact(narrow('shops')) -> 'blind_spots', '["The connection \"narrow\" has not been scanned yet."]', 'a connection that awaits its scan');
SELECT status FROM catalog_scan('narrow') \gset
SELECT is(catalog_impact(narrow('shops.id')) -> 'withheld', '2', 'what is excluded, or closed to the scan, is counted');
SELECT has_members(catalog_impact(narrow('pay.id')), '{"withheld": 1, "also_dropped": [{"kind": "unique_key", "name": null, "dataset": null}],
    "blind_spots": ["1 dependent is hidden from you or from the scan, so what depends on it is not known."]}', 'so is a closed column');
SELECT doesnt_match(catalog_impact(narrow('shops.id'))::text || catalog_impact(narrow('pay.id')) || catalog_fetch(narrow('shops')), 'zq', 'and none is named');
SELECT is_empty($$SELECT FROM catalog_store.dependency d WHERE used LIKE '%,narrow,%' AND d::text ~ 'zq_(excluded|table)'$$, 'an excluded name is not stored');

SELECT catalog_grant(narrow('shops'), 'reader', 'read') AS a, catalog_grant(narrow('point2'), 'reader', 'read') AS b \gset
GRANT USAGE ON SCHEMA tap TO reader;
SET ROLE reader;
SELECT has_members(catalog_impact(narrow('shops')), '{"withheld": 3, "dependents": []}', 'a foreign key of a hidden table is counted');
SELECT has_members(catalog_impact(narrow('point2')), '{"withheld": 1, "dependents": []}', 'so is an object that belongs to no dataset');
SELECT is(catalog_fetch(narrow('shops')) #> '{structure,referenced_by}', '{"keys": [], "withheld": 1, "truncated": false}', 'a fetch counts too');
SELECT is(catalog_sql_lineage('TABLE lab.sales_new', 'narrow')::text ~ 'sales\M', false, 'a partition does not reveal its hidden parent');
RESET ROLE;

-- Blind spots.
CREATE FUNCTION zq_closed.zq_function() RETURNS int LANGUAGE sql AS 'SELECT 1';
REVOKE SELECT ON sales FROM scanner;
SELECT status FROM catalog_scan('narrow') \gset
SELECT is(catalog_impact(narrow('point2.x')) -> 'blind_spots', '["The last scan of \"narrow\" could not read all of it.",
    "In \"narrow\", 1 routine is not read, because of an exclusion or a missing privilege."]', 'unread parts and routines');
CREATE FUNCTION lab.left_out() RETURNS int LANGUAGE sql AS 'SELECT 1';
SELECT catalog_update_settings(jsonb_build_object('exclusions', jsonb_build_object(
           'narrow', format('%1$s.zq_excluded, %1$s.lab."left_out()"', current_database())))) AS a \gset
SELECT status FROM catalog_scan('narrow') \gset
SELECT matches(catalog_impact(narrow('point2.x')) #>> '{blind_spots,1}', '2 routines are not read', 'so is one that is excluded by its name');
REVOKE SELECT ON pg_catalog.pg_policy FROM PUBLIC;
SELECT matches((SELECT warnings ->> 0 FROM catalog_scan('narrow')), '^could not read what depends on each table: .*pg_policy', 'a scan warns if it cannot read pg_depend');
SELECT matches(catalog_impact(narrow('point2')) #>> '{blind_spots,1}', 'have not been read', 'which is a blind spot');
SELECT is(jsonb_array_length(catalog_impact(narrow('point2')) -> 'dependents'), 1, 'and keeps what it knew');
REVOKE SELECT ON pg_catalog.pg_inherits FROM PUBLIC;
SELECT status FROM catalog_scan('narrow') \gset
SELECT matches(catalog_impact(narrow('point2')) #>> '{blind_spots,0}', 'failed', 'so is a scan that failed');

SELECT catalog_drop_connection('narrow') AS a, catalog_purge('narrow') AS b \gset
SELECT is_empty('SELECT * FROM catalog_verify()', 'a purge leaves nothing behind');
SELECT * FROM finish();
ROLLBACK;
