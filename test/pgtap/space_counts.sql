-- Tests that browsing gives the counts that the visible datasets do, with kept counts and without.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE ROLE ann;
CREATE SCHEMA a;
CREATE TABLE a.t ();
CREATE TABLE a.u ();
SELECT catalog_add_connection('he.re', 'postgres', '{"governed": true}') AS a, catalog_set_persona('readers', '{ann}', '{*}') AS b \gset
CREATE FUNCTION public.d(path text[]) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('postgres', 'he.re', path);

-- A dataset and a space share a path, and some names sort between a name and what is below it.
CREATE TABLE declared AS
SELECT path::text[] FROM unnest(ARRAY['{top}', '{x}', '{x,a}', '{x,a,t}', '{x,a,u}', '{x,a,deep,t}', '{x,a-b}', '{x,a.b,t}', '{x,a*,t}',
                                     '{x,b}', '{x,c,t}', '{x,z}', '{y,a,t}', '{pgtap,a,t}', '{pgtap,a,only_registered}']) AS path;
GRANT SELECT ON declared TO ann;
SELECT count(catalog_register('he.re', jsonb_build_object('path', path))) AS a FROM declared \gset
SELECT catalog_grant(mcp_space('postgres', 'he.re', '{x,a}'), 'ann', 'read') AS a, catalog_grant(d('{x,a,t}'), 'ann', 'read') AS b,
       catalog_grant(d('{x,b}'), 'ann', 'read') AS c, catalog_grant(d('{x,a.b,t}'), 'ann', 'read') AS d,
       catalog_grant(mcp_space('postgres', 'he.re', '{pgtap}'), 'ann', 'read') AS e \gset

CREATE VIEW space AS SELECT DISTINCT path[:depth] AS path FROM declared, generate_series(0, 3) depth;
CREATE VIEW expected AS
SELECT s.path, d.path[cardinality(s.path) + 1] AS name, cardinality(d.path) = cardinality(s.path) + 1 AS is_dataset, count(*)
FROM space s JOIN catalog.datasets d ON d.path[:cardinality(s.path)] = s.path AND d.path <> s.path
WHERE NOT d.removed GROUP BY 1, 2, 3;
GRANT SELECT ON space, expected TO ann;

CREATE FUNCTION public.check_counts(title text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    role text;
BEGIN
    FOREACH role IN ARRAY '{postgres,ann}'::text[] LOOP
        PERFORM set_config('role', role, true);
        RETURN NEXT bag_eq($q$SELECT path, name, level = 'table', dataset_count FROM space, catalog_browse('he.re', path) WHERE level <> 'column'$q$,
                           'TABLE expected', format('%s: each level, for %s', title, role));
        RETURN NEXT bag_eq($q$SELECT path, name, level = 'table', dataset_count FROM space, catalog.browse_named('he.re', path, 'a', 'b')
                              WHERE level <> 'column'$q$,
                           $q$SELECT * FROM expected WHERE name = CASE WHEN is_dataset THEN 'b' ELSE 'a' END$q$, format('%s: by name, for %s', title, role));
        RETURN NEXT is((SELECT dataset_count FROM catalog_browse()), (SELECT count(*) FROM catalog.datasets WHERE NOT removed),
                       format('%s: the connection, for %s', title, role));
        RETURN QUERY
        SELECT is(ARRAY(SELECT jsonb_array_elements(catalog_http.list_tables(NULL, f.database, f.schema, 1000) -> 'tables') ->> 'ref'),
                  ARRAY(SELECT ref::text FROM catalog.datasets
                        WHERE NOT removed AND (f.database IS NULL OR cardinality(path) > 1 AND path[greatest(cardinality(path) - 2, 1)] = f.database
                                               AND (cardinality(path) > 2 OR type <> 'operation'))
                          AND (f.schema IS NULL OR path[cardinality(path) - 1] = f.schema) ORDER BY datasets.ref),
                  format('%s: the tables of %s, for %s', title, f, role))
        FROM (VALUES ('x', NULL), ('a', NULL), (NULL, 'a'), (NULL, 'x'), ('x', 'a')) AS f (database, schema);
    END LOOP;
    RESET ROLE;
    RETURN NEXT is_empty('SELECT * FROM catalog_verify()', format('%s: catalog_verify() finds nothing', title));
END
$$;

SELECT check_counts('registered');
SELECT catalog_unregister(d('{x,a,u}')) AS a, catalog_unregister(d('{x,c,t}')) AS b, catalog_unregister(d('{x,b}')) AS c \gset
SELECT check_counts('unregistered');
SELECT catalog_register('he.re', '[{"path": ["x", "b"]}, {"path": ["pgtap", "a", "t"], "comment": "the last registered"}]') AS a \gset
SELECT status FROM catalog_scan('he.re') \gset
SELECT check_counts('taken over by a scan');
DROP TABLE a.u;
SELECT status FROM catalog_scan('he.re') \gset
SELECT check_counts('removed by a scan');

SELECT count(catalog_register('he.re', jsonb_build_object('path', ARRAY['x', 'a', 'n' || n]))) AS a FROM generate_series(1, 120) n \gset
SELECT cmp_ok((SELECT count(*) FROM catalog_store.space_count WHERE path = '{x,a}' AND slot = 1), '>', 1::bigint, 'many writes in one transaction use several rows');
SELECT check_counts('in parts');
SELECT catalog_store.prepare_space_counts(id, 1, true) AS a FROM catalog_store.connection \gset
SELECT is((SELECT count(*) FROM catalog_store.space_count WHERE path = '{x,a}' AND slot = 1), 1::bigint, 'which are merged');
SELECT check_counts('merged');

DELETE FROM catalog_store.space_count;
SELECT check_counts('as after a restore');
SELECT catalog_resume() AS a \gset
SELECT isnt_empty('TABLE catalog_store.space_count', 'catalog_resume() makes the counts');
SELECT check_counts('resumed');

UPDATE catalog_store.space_count SET datasets = datasets + 1 WHERE path = '{x}';
SELECT results_eq('SELECT problem FROM catalog_verify()', ARRAY['count of a space differs from its datasets'], 'a wrong count is reported');
SELECT catalog_resume() AS a \gset
SELECT check_counts('repaired by catalog_resume()');

SELECT * FROM finish();
ROLLBACK;
