-- Tests that cursors, and the planner's shortcuts for pages of views, give the rows that a plain sort of the view does.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE ROLE ann;
SELECT catalog_add_connection('a.lake', 'trino', '{"url": "https://127.0.0.1:9", "paused": true, "governed": true}') AS a,
       catalog_add_connection('open', 'registered') AS b, catalog_add_connection('open+', 'registered') AS c,
       catalog_add_connection('open-', 'registered') AS d, catalog_set_persona('readers', '{ann}', '{*}', '{open+}') AS e \gset

-- Some of these names sort between another name and what is below it.  One comment is too long for a cursor.
SELECT count(catalog_register(connection, jsonb_build_object(
           'path', path::text[], 'columns', '[{"name": "b", "type": "int"}, {"name": "a", "type": "int"}]'::jsonb,
           'comment', CASE n % 4 WHEN 1 THEN 'it''s "odd" %s' WHEN 2 THEN repeat('long', 2000) END))) AS a
FROM unnest('{a.lake,open,open+,open-}'::text[]) AS connection,
     unnest(ARRAY['{x}', '{x,a}', '{x,a,t}', '{x,a,u}', '{x,a-b,t}', '{x,a.b,t}', '{x,a*,t}', '{x,b}', '{x,b*}', '{y,a,t}', '{z,é,t}'])
         WITH ORDINALITY AS u (path, n)
WHERE connection = 'a.lake' OR n < 4 \gset
SELECT count(catalog_grant(ref::mcp_ref, 'ann', 'read')) AS a
FROM unnest(ARRAY['mcp:space:(trino,"a.lake",x.a)', 'mcp:dataset:(trino,"a.lake",x.a.t)', 'mcp:dataset:(trino,"a.lake",x.b)',
                  'mcp:space:(trino,"a.lake",x."a.b")', 'mcp:space:(trino,"a.lake",y)']) AS ref \gset
SELECT catalog_unregister('mcp:dataset:(trino,"a.lake",x.a.u)') AS a \gset

-- Follows the cursors to the end, and returns all the rows.
CREATE FUNCTION public.by_cursors(view text, parameters jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    page jsonb := catalog_http.page_view(view, parameters);
    found_rows jsonb := page -> 'rows';
BEGIN
    WHILE page ->> 'next_cursor' IS NOT NULL AND jsonb_array_length(found_rows) < 1000 LOOP
        page := catalog_http.page_view(view, parameters || jsonb_build_object('from_cursor', page -> 'next_cursor'));
        found_rows := found_rows || (page -> 'rows');
    END LOOP;
    RETURN found_rows;
END
$$;

-- MATERIALIZED keeps the filter and the order away from the view.
CREATE FUNCTION public.by_sorting(view text, filter text, ordering text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    found_rows jsonb;
BEGIN
    EXECUTE format('WITH v AS MATERIALIZED (TABLE catalog.%I) SELECT jsonb_agg(r) FROM (SELECT * FROM v WHERE %s ORDER BY %s, v) r',
                   view, filter, ordering) INTO found_rows;
    RETURN found_rows;
END
$$;

CREATE FUNCTION public.check_pages() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT is(by_cursors(view, parameters::jsonb || '{"limit": 3}'), by_sorting(view, filter, ordering),
              format('%s: %s %s', current_user, view, parameters))
    FROM (VALUES
        ('datasets', '{}', 'true', 'ref'),
        ('datasets', '{"order": "ref.desc"}', 'true', 'ref DESC'),
        ('datasets', '{"order": "comment"}', 'true', 'comment'),
        ('datasets', '{"order": "comment.desc,name.desc"}', 'true', 'comment DESC NULLS LAST, name DESC'),
        ('datasets', '{"order": "removed_at.desc,changed_at"}', 'true', 'removed_at DESC NULLS LAST, changed_at'),
        ('datasets', '{"order": "connection.desc,path"}', 'true', 'connection DESC, path'),
        ('datasets', '{"order": "tags"}', 'true', 'tags'),
        ('datasets', '{"connection": "a.lake", "removed": "false"}', 'connection = ''a.lake'' AND NOT removed', 'ref'),
        ('datasets', '{"connection": ["open", "open-", "none"]}', 'connection IN (''open'', ''open-'')', 'ref'),
        ('datasets', '{"kind": "registered", "order": "ref.desc"}', 'kind = ''registered''', 'ref DESC'),
        ('datasets', '{"path": "a"}', '''a'' = ANY (path)', 'ref'),
        ('columns', '{}', 'true', 'dataset'),
        ('columns', '{"order": "position.desc"}', 'true', 'position DESC'),
        ('columns', '{"ref": ["mcp:column:(registered,open,x,a)", "mcp:tag:x"]}', 'ref = ''mcp:column:(registered,open,x,a)''', 'ref')
    ) AS c (view, parameters, filter, ordering);
$$;
SELECT check_pages();

SET ROLE ann;
SELECT check_pages();
SELECT is(ARRAY(SELECT array_to_string(path, '/') FROM catalog.datasets WHERE kind = 'trino' ORDER BY ref LIMIT 10),
          '{x/a.b/t,x/a/t,x/a/u,x/b,y/a/t}', 'skipping hidden datasets loses no visible one');
SELECT is(ARRAY(SELECT (SELECT name FROM catalog.datasets WHERE ref < start ORDER BY ref DESC LIMIT 1)
                FROM unnest(ARRAY['mcp:dataset:(trino,"a.lake",y)', NULL, 'mcp:dataset:(trino,"a.lake",x.b)', 'mcp:call:1']::mcp_ref[]) AS start),
          '{b,NULL,u,NULL}', 'a scan that runs again for each outer row');
SELECT is((SELECT count(*) FROM (SELECT FROM catalog.columns GROUP BY dataset ORDER BY dataset LIMIT 4) g), 4::bigint,
          'a limit on groups is not a limit on the view''s rows');
SELECT is((SELECT total FROM (SELECT count(*) OVER () AS total FROM catalog.datasets ORDER BY ref LIMIT 1) w), 11::bigint, 'nor is one after a window');
SELECT is((SELECT count(*) FROM (SELECT FROM catalog.columns ORDER BY dataset FETCH FIRST 1 ROW WITH TIES) t), 2::bigint, 'nor one with ties');
SELECT is_empty(format('SELECT FROM catalog.datasets WHERE %s', filter), format('no error for %s', left(filter, 30)))
FROM unnest(ARRAY[$$kind = ''$$, $$kind = 'A,("'$$, $$connection = ''$$, $$path = '{}'$$, $$path = '{x,NULL}'$$, $$connection = 'open+'$$,
                  format('kind = %L', repeat('x', 3000)), format('connection = %L', repeat('x', 3000))]) AS filter;
RESET ROLE;

-- A cursor marks a place in the order, so it outlives changes before that place.
SELECT page ->> 'next_cursor' AS cursor FROM catalog_http.page_view('datasets', '{"limit": 2, "removed": "false"}') AS page \gset
SELECT catalog_unregister('mcp:dataset:(registered,open+,x.a)') AS a \gset
SELECT is(catalog_http.page_view('datasets', jsonb_build_object('removed', 'false', 'from_cursor', :'cursor')) #>> '{rows,0,ref}',
          'mcp:dataset:(registered,open+,x.a.t)', 'the last row of the previous page may vanish');

SELECT throws_ok(format('SELECT catalog_http.page_view(%L, %L)', view, parameters::jsonb || jsonb_build_object('from_cursor', given)),
                 '22023', 'the cursor does not belong to this list', title)
FROM (VALUES ('columns', '{"removed": "false"}', :'cursor', 'a cursor of another view'),
             ('datasets', '{"removed": "false", "order": "name"}', :'cursor', 'of another order'),
             ('datasets', '{}', :'cursor', 'of another filter'),
             ('datasets', '{"removed": "false"}', left(:'cursor', -3), 'cut short'),
             ('datasets', '{}', '', 'empty'), ('datasets', '{}', 'é!', 'not a cursor'), ('datasets', '{}', repeat('A', 9000), 'too long')
     ) AS c (view, parameters, given, title);

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
