-- Tests that the jsonb values and arrays that the extension lays out itself are byte for byte what PostgreSQL
-- makes.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE FUNCTION pg_temp.is_as_parsed(value anyelement) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    parsed value%TYPE;
BEGIN
    EXECUTE format('SELECT %L::%s', value, pg_typeof(value)) INTO parsed;
    RETURN record_image_eq(ROW(value), ROW(parsed));
END
$$;

-- The widths cross a byte of an array's null bitmap, and the 32 members after which jsonb stores an offset.
SELECT catalog_add_connection('made', 'registered') AS a \gset
SELECT count(catalog_register('made', jsonb_build_object(
    'path', ARRAY[repeat('t', width + 1)],
    'columns', ARRAY(SELECT jsonb_build_object('name', repeat('é', n % 3) || n, 'type', repeat('x', n % 5 + 1),
                                               'nullable', n % 3 = 0, 'comment', CASE WHEN n % 7 <> 0 THEN repeat('c', n % 4) END)
                     FROM generate_series(1, width) n)))) AS a
FROM generate_series(0, 70) width \gset

SELECT is((SELECT count(*) FROM catalog_store.dataset
           WHERE pg_temp.is_as_parsed(path) AND pg_temp.is_as_parsed(column_names) AND pg_temp.is_as_parsed(column_types)
             AND pg_temp.is_as_parsed(column_nullable) AND pg_temp.is_as_parsed(column_comments)),
          71::bigint, 'arrays of every length, with and without nulls');
SELECT is((SELECT count(*) FROM catalog.datasets WHERE pg_temp.is_as_parsed(catalog_fetch(ref))),
          71::bigint, 'documents of every width');

-- Stored members replace the defaults of a structure.
UPDATE catalog_store.dataset
SET structure = (SELECT jsonb_object_agg(repeat('k', n % 6) || n, CASE n % 4 WHEN 0 THEN to_jsonb(n * 1.5) WHEN 1 THEN '[true, {}]'
                                                                             WHEN 2 THEN '"odd"' END)
                 FROM generate_series(1, 40) n) || '{"location": "s3://b/k", "": false}'
WHERE path = '{t}';
SELECT catalog_fetch('mcp:dataset:(registered,made,t)') AS document \gset
SELECT ok(pg_temp.is_as_parsed(catalog_fetch('mcp:dataset:(registered,made,t)')), 'an object of many kinds of value, out of order');
SELECT is(:'document'::jsonb #>> '{structure,location}', 's3://b/k', 'of two values under one key the later wins');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
