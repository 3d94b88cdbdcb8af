-- Tests that curation survives rescans of a real database, and that catalog_move follows renames.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

CREATE FUNCTION pg_temp.t(VARIADIC path text[]) RETURNS mcp_ref LANGUAGE sql
RETURN mcp_dataset('postgres', 'here', current_database()::text || path);
CREATE FUNCTION pg_temp.schema(name text) RETURNS mcp_ref LANGUAGE sql
RETURN mcp_space('postgres', 'here', ARRAY[current_database(), name]);
CREATE FUNCTION pg_temp.scan() RETURNS text LANGUAGE sql RETURN (SELECT status FROM catalog_scan('here'));

CREATE SCHEMA "a.b" CREATE TABLE c (one int);
CREATE SCHEMA a CREATE TABLE "b.c" (two int) CREATE TABLE "Users" (upper int) CREATE TABLE users ("say ""hi"", (x)" int);
CREATE SCHEMA shop CREATE TABLE orders (id int, email text) CREATE TABLE lines (id int) CREATE TABLE extra (id int);
COMMENT ON TABLE shop.orders IS 'old comment';
SELECT catalog_add_connection('here', 'postgres') AS a, catalog_update_settings('{"exclusions": {"here": "pgtap.tap"}}') AS b,
       pg_temp.scan() AS c \gset

-- Awkward names.
CREATE TEMP TABLE awkward AS
SELECT ref, 'n' || row_number() OVER () AS tag
FROM unnest(ARRAY[pg_temp.t('a.b', 'c'), pg_temp.t('a', 'b.c'), pg_temp.t('a', 'Users'), pg_temp.t('a', 'users'),
                  mcp_column(pg_temp.t('a', 'users'), 'say "hi", (x)')]) AS ref;
SELECT catalog_apply(NULL, jsonb_agg(change('add_tag', tag) || jsonb_build_object('ref', ref))) AS a FROM awkward \gset
SELECT is(ARRAY[val(ref, 'tags'), catalog_fetch('mcp:tag:' || tag) -> 'members'], ARRAY[jsonb_build_array(tag), jsonb_build_array(ref)],
          'tagged and found: ' || ref::text) FROM awkward;

-- A scan never touches curation.
\set orders 'pg_temp.t(''shop'', ''orders'')'
SELECT is(catalog_fetch(:orders) ->> 'description', 'old comment', 'without a description, the comment shows');
SELECT put(:orders, 'update_description', 'written') AS a, put(:orders, 'add_tag', 'pii', 'column:email') AS b \gset
SELECT everything() AS before, (SELECT count(*) FROM catalog.changes) AS changes \gset
COMMENT ON TABLE shop.orders IS 'new comment';
ALTER TABLE shop.orders DROP email, ADD note text;
ALTER TABLE shop.orders ADD email varchar(80);
SELECT pg_temp.scan() AS a \gset
SELECT is(ARRAY[f ->> 'comment', f ->> 'description'], '{new comment,written}', 'a new comment shows, and a written description wins')
FROM catalog_fetch(:orders) AS f;
SELECT is(catalog_fetch(:orders) #> '{columns,2,aspects,tags,value}', '["pii"]', 'a column that changes type and position keeps its tag');
SELECT ok('COLUMN_TYPE_CHANGED' IN (SELECT change_type FROM catalog_schema_history(mcp_column(:orders, 'email'))), 'and has that in its history');

SAVEPOINT dropped;
DROP TABLE shop.orders;
SELECT pg_temp.scan() AS a \gset
SELECT val(:orders, 'description') AS while_gone \gset
CREATE TABLE shop.orders (email text);
SELECT pg_temp.scan() AS a, everything() AS after, (SELECT count(*) FROM catalog.changes) AS changes_after \gset
ROLLBACK TO dropped;
SELECT is(:'while_gone'::jsonb, '"written"', 'a removed table''s curation stays readable');
SELECT is(ARRAY[:'after', :'changes_after'], ARRAY[:'before', :'changes'], 'and it returns with the same curation and history');

SELECT catalog_drop_connection('here') AS a, catalog_add_connection('here', 'postgres') AS b,
       catalog_update_settings('{"exclusions": {"here": "pgtap.tap"}}') AS c, pg_temp.scan() AS d \gset
SELECT is(everything(), :'before', 'as it does with a connection that is added again');

-- dbt replaces a table by building a new one and swapping their names.
CREATE TABLE shop.orders__tmp (LIKE shop.orders);
ALTER TABLE shop.orders RENAME TO orders__backup;
ALTER TABLE shop.orders__tmp RENAME TO orders;
SELECT pg_temp.scan() AS a \gset
SELECT is(ARRAY[val(:orders, 'description'), val(pg_temp.t('shop', 'orders__backup'), 'description')], ARRAY['"written"'::jsonb, NULL],
          'when a new table takes the old name, curation stays with the name');

-- A renamed column.
SELECT catalog_define('glossary_term', jsonb_build_object('name', 'Contact', 'mappings', ARRAY[mcp_column(:orders, 'email')])) AS term,
       catalog_define('data_product', jsonb_build_object('name', 'Shop', 'assets', jsonb_build_array(jsonb_build_object('ref', :orders, 'role', 'fact')))) AS product,
       catalog_write_page(jsonb_build_object('title', 'Guide', 'references', ARRAY[pg_temp.schema('shop')],
                                             'body', format('[it](%s) has `%s`.', :orders, mcp_column(:orders, 'email')))) AS page,
       catalog_capture(jsonb_build_object('text', 'x', 'refs', ARRAY[mcp_column(:orders, 'email'), d('hr.pay')])) AS insight \gset
CREATE FUNCTION pg_temp.follows(schema text, name text, column_name text) RETURNS SETOF text LANGUAGE sql
BEGIN ATOMIC
    SELECT is(got, wanted, format('%s is at %s.%s.%s', what, schema, name, column_name))
    FROM pg_temp.t(schema, name) AS t, mcp_column(t, column_name) AS col, LATERAL (VALUES
        ('the tag', catalog_fetch('mcp:tag:pii') -> 'members', jsonb_build_array(col)),
        ('the description', (SELECT jsonb_agg(ref) FROM catalog.aspects WHERE value = '"written"'), jsonb_build_array(t)),
        ('the mapping', catalog_fetch(:'term') #> '{mappings,0,ref}', to_jsonb(col)),
        ('the asset', catalog_fetch(:'product') -> 'assets', jsonb_build_array(jsonb_build_object('ref', t, 'role', 'fact'))),
        ('the citation', catalog_fetch(:'page') -> 'references', jsonb_build_array(pg_temp.schema(schema), t, col)),
        ('the page''s text', catalog_fetch(:'page') -> 'body', to_jsonb(format('[it](%s) has `%s`.', t, col))),
        ('the insight', catalog_fetch(:'insight') -> 'refs', jsonb_build_array(col, d('hr.pay')))) AS v (what, got, wanted);
END;
ALTER TABLE shop.orders RENAME email TO mail;
SELECT pg_temp.scan() AS a, catalog_move(mcp_column(:orders, 'email'), mcp_column(:orders, 'mail')) AS b \gset
SELECT pg_temp.follows('shop', 'orders', 'mail');

-- A renamed table.
ALTER TABLE shop.orders RENAME TO "Orders (v2)";
SELECT pg_temp.scan() AS a, everything() AS before \gset
SELECT catalog_fetch(:orders) ->> 'renamed_to' AS renamed \gset
SELECT is(jsonb_array_length(catalog_move(:orders, :'renamed', '{"dry_run": true}') -> 'changes'), 7, 'a dry run lists what would move');
SELECT is(everything(), :'before', 'and moves nothing');
SELECT throws_ok(format('SELECT catalog_move(%L, %L)', :'renamed', :orders), '55000', NULL, 'a move to the removed name is refused');
SELECT catalog_move(:orders, :'renamed') ->> 'changeset_id' AS moved \gset
SELECT pg_temp.follows('shop', 'Orders (v2)', 'mail');
SELECT undo(:moved) AS undone \gset
SELECT is(everything(), :'before', 'a move is rolled back exactly');
SELECT pg_temp.follows('shop', 'orders', 'mail');
SELECT undo(:undone) AS a \gset

-- A renamed schema.
SELECT count(put(pg_temp.t('shop', name), 'add_owner', 'o')) AS a FROM unnest('{lines,extra}'::text[]) AS name \gset
DROP TABLE shop.extra;
ALTER SCHEMA shop RENAME TO store;
SELECT pg_temp.scan() AS a \gset
SELECT is(catalog_move(pg_temp.schema('shop'), pg_temp.schema('store')) - '{changeset_id,from,to,aspects_written}'::text[],
          jsonb_build_object('datasets_moved', 3, 'unmatched', ARRAY[pg_temp.t('shop', 'extra'), :orders]),
          'a schema moves in one call, which lists the tables that have no new name');
SELECT pg_temp.follows('store', 'Orders (v2)', 'mail');
SELECT is(val(pg_temp.t('shop', 'extra'), 'owners') #>> '{0,id}', 'o', 'an unmatched table keeps its curation');

-- The new name has curation already.
SELECT catalog_apply(d('sales.orders'), jsonb_build_array(change('update_description', 'old'), change('add_tag', 'a'))) AS a,
       catalog_apply(d('sales.refunds'), jsonb_build_array(change('update_description', 'new'), change('add_tag', 'b'))) AS b \gset
SELECT throws_ok($$SELECT catalog_move(d('sales.orders'), d('sales.refunds'))$$, '55000',
                 '"mcp:dataset:(registered,lake,sales.refunds)" already has another value for description');
SELECT is(jsonb_path_query_array(catalog_move(d('sales.orders'), d('sales.refunds'), jsonb_build_object('on_conflict', choice, 'dry_run', true)),
                                 '$.changes[*].after ? (@ != null)'), after::jsonb, 'on_conflict: ' || choice)
FROM (VALUES ('keep', '["b", "a"]'), ('overwrite', '["old", "b", "a"]')) AS t (choice, after);

SELECT throws_ok('SELECT catalog_move(' || arguments || ')', state::char(5), NULL, arguments)
FROM (VALUES ($$d('hr.pay'), d('hr.pay')$$, '22023'), ($$d('hr.pay'), s('sales')$$, '22023'), ($$'mcp:tag:a', 'mcp:tag:b'$$, '22023'),
             ($$d('hr.pay'), NULL$$, '22023'), ($$d('hr.pay'), d('nope')$$, '42704'), ($$c('hr.pay', 'nope'), c('hr.pay', 'id')$$, '42704'),
             ($$s('hr'), s('nope')$$, '42704'), ($$'mcp:space:(postgres,here,pgtap)', 'mcp:space:(postgres,here,pgtap.a)'$$, '22023')) AS t (arguments, state);

-- Grants move too, if the caller may manage them.
CREATE ROLE curator; CREATE ROLE reader;
SELECT catalog_set_persona('all', '{curator,reader}', '{*}', capabilities => '{curate}') AS a,
       catalog_alter_connection('lake', '{"governed": true}') AS b, declare('hr.wages', 'id') AS c,
       catalog_grant(s('hr'), 'curator', 'curate') AS d, catalog_grant(d('hr.pay'), 'reader', 'read') AS e \gset
SET ROLE curator;
SELECT throws_ok($$SELECT catalog_move(d('hr.pay'), d('hr.wages'))$$, '42501', NULL, 'a curator cannot move a grant');
RESET ROLE;
SELECT catalog_move(d('hr.pay'), d('hr.wages')) ->> 'changeset_id' AS moved \gset
SELECT is(catalog_fetch(d('hr.wages')) #>> '{grants,0,grantee}', 'reader', 'an administrator can');
SELECT undo(:moved) AS a \gset
SELECT is(catalog_fetch(d('hr.pay')) #>> '{grants,0,grantee}', 'reader', 'and a rollback takes it back');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
