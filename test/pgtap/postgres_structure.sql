-- Tests what a scan of PostgreSQL reads about keys, types and schemas.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql

CREATE FUNCTION public.structure(name text) RETURNS jsonb LANGUAGE sql RETURN catalog_fetch(t(name)) -> 'structure';
CREATE FUNCTION public.lab() RETURNS jsonb LANGUAGE sql RETURN catalog_fetch(format('mcp:space:(postgres,here,%s.lab)', current_database())::mcp_ref);

SET search_path = lab, public, tap;
COMMENT ON SCHEMA lab IS 'Experiments';
CREATE TYPE mood AS ENUM ('sad', 'glad');
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
CREATE DOMAIN price AS numeric(8, 2);
CREATE TABLE authors (id int PRIMARY KEY, a int UNIQUE, b int, c int, mood mood, moods mood[], fee price);
CREATE UNIQUE INDEX ON authors (c, b) INCLUDE (fee);
CREATE UNIQUE INDEX ON authors (a);
CREATE UNIQUE INDEX ON authors (b) WHERE c > 0;
CREATE UNIQUE INDEX ON authors (c, abs(b));
CREATE MATERIALIZED VIEW moods AS SELECT id, mood FROM authors;
CREATE UNIQUE INDEX ON moods (id);
CREATE TABLE books (author int);
ALTER TABLE books ADD CONSTRAINT wrote FOREIGN KEY (author) REFERENCES authors NOT VALID;
SELECT rescan() AS a \gset

SELECT is(structure('authors') -> 'unique_keys', '[["a"], ["c", "b"]]', 'a unique index is a key, unless it is partial, computed or a repeat');
SELECT is(structure('moods') -> 'unique_keys', '[["id"]]', 'on a materialized view too');
SELECT is(col(catalog_fetch(t('authors')), 'mood') -> 'labels', '["sad", "calm", "glad"]', 'an enum has its labels, in order');
SELECT is(col(catalog_fetch(t('authors')), 'moods') -> 'labels', '["sad", "calm", "glad"]', 'and so has an array of it');
SELECT is(catalog_fetch(mcp_column(t('authors'), 'fee')) ->> 'base_type', 'numeric(8,2)', 'a domain has its base type');
SELECT is(lab() ->> 'comment', 'Experiments', 'a schema has its comment');
SELECT is(structure('authors') #> '{referenced_by,keys}', jsonb_build_array(jsonb_build_object(
              'name', 'wrote', 'dataset', t('books'), 'columns', '{author}'::text[], 'references', t('authors'),
              'referenced_columns', '{id}'::text[], 'not_valid', true)),
          'a table shows the foreign keys that point at it, and NOT VALID is marked');

COMMENT ON SCHEMA lab IS 'Trials';
ALTER TABLE books DROP CONSTRAINT wrote;
SELECT rescan() AS a \gset
SELECT is(ARRAY[lab() ->> 'comment', structure('authors') ->> 'referenced_by'], '{Trials,NULL}', 'a rescan follows both');

SELECT current_setting('server_version_num')::int >= 180000 AS has_marks \gset
\if :has_marks
CREATE TABLE unchecked (email text, author int REFERENCES authors NOT ENFORCED);
ALTER TABLE unchecked ADD NOT NULL email NOT VALID;
CREATE TABLE temporal (id int4range, valid daterange, PRIMARY KEY (id, valid WITHOUT OVERLAPS));
SELECT rescan() AS a \gset
SELECT is(structure('unchecked') #> '{foreign_keys,0,not_enforced}', 'true', 'NOT ENFORCED is marked');
SELECT is(structure('unchecked') -> 'not_valid_not_null', '["email"]', 'a NOT NULL that is NOT VALID is marked');
SELECT is(col(catalog_fetch(t('unchecked')), 'email') -> 'nullable', 'true', 'and its column may hold nulls');
SELECT is(structure('temporal') -> 'without_overlaps', '[["id", "valid"]]', 'WITHOUT OVERLAPS is marked');
\else
SELECT skip('these constraints need PostgreSQL 18', 4);
\endif

CREATE ROLE "No Body";
REVOKE USAGE ON SCHEMA tap FROM PUBLIC;
SELECT catalog_add_connection('blind', 'postgres', '{"role": "No Body"}') AS a \gset
SELECT matches((SELECT warnings ->> 0 FROM catalog_scan('blind')), '^role "No Body" may read no table; .* GRANT SELECT ON ALL TABLES IN SCHEMA \w+ TO "No Body"$',
               'a role that may read nothing gets a warning');
GRANT USAGE ON SCHEMA lab TO "No Body";
GRANT SELECT ON books TO "No Body";
SELECT is((SELECT warnings FROM catalog_scan('blind')), '[]', 'until it may read something');

SELECT is_empty('SELECT * FROM catalog_verify()', 'the stored rows are consistent');
SELECT * FROM finish();
ROLLBACK;
