-- Tests that a page of curation, knowledge, lineage or calls reads about as many buffers on eight times the datasets.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;
\ir lib/buffers.psql

CREATE ROLE partly;
SELECT catalog_add_connection('lake', 'trino', '{"url": "http://127.0.0.1:9", "paused": true, "governed": true}') AS a,
       catalog_add_connection('pond', 'registered') AS pond,
       catalog_set_persona('partly', '{partly}', '{*}', '{}', '{curate,ingest}') AS b,
       catalog_define('glossary_node', '{"name": "Finance"}') AS c \gset

-- The reader is granted the first 150 tables, which sort last.
CREATE FUNCTION path_of(n integer) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY[CASE WHEN n < 150 THEN 'mart' ELSE 'archive' END, 's', 't' || n::text];
CREATE FUNCTION d(n integer) RETURNS mcp_ref LANGUAGE sql IMMUTABLE RETURN mcp_dataset('trino', 'lake', path_of(n));
CREATE FUNCTION add_calls(first integer, last integer) RETURNS bigint LANGUAGE sql
RETURN (SELECT count(catalog_record_call('lake', format('INSERT INTO %s SELECT 1 FROM %s',
                                                        array_to_string(path_of(n), '.'), array_to_string(path_of(n - 1), '.'))))
        FROM generate_series(first + 1, last) n);

CREATE PROCEDURE grow(first integer, last integer) LANGUAGE sql AS $$
    SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', path_of(n), 'columns', '[{"name": "id", "type": "bigint"}]'::jsonb)))
    FROM generate_series(first, last) n;
    SELECT catalog_apply(NULL, jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
               'ref', d(n), 'change_type', type, 'detail', 'common', 'column', column_name))))
    FROM generate_series(first, last) n, (VALUES ('add_tag', NULL), ('add_tag', 'id'), ('add_owner', NULL)) AS c (type, column_name)
    GROUP BY n / 4 ORDER BY n / 4;
    SELECT catalog_define('glossary_term', jsonb_build_object('name', 'Term ' || n, 'parent', 'Finance')),
           catalog_write_page(jsonb_build_object('title', 'Guide ' || n, 'references', ARRAY[d(n)])),
           catalog_capture(jsonb_build_object('text', 'In cents', 'refs', ARRAY[d(n)])),
           catalog_capture('{"entity": "memory", "text": "Mine"}')
    FROM generate_series(first, last, 4) n;
    SELECT add_calls(first, last);
$$;

CALL grow(0, 499);
SELECT catalog_grant('mcp:space:(trino,lake,mart)', 'partly', 'curate') AS a \gset
SET ROLE partly;
SELECT catalog_record_call('pond', 'SELECT 1') AS a \gset
SELECT add_calls(0, 30) AS a, count(catalog_capture('{"entity": "memory", "text": "Mine"}')) AS b FROM generate_series(1, 30) \gset
RESET ROLE;

CREATE TABLE query AS
SELECT format('SELECT catalog_http.page_view(%L, %L) #> ''{rows,0}''', name, parameters::jsonb || '{"limit": 20}') AS sql
FROM (VALUES ('aspects', '{}'), ('aspects', '{"order": "ref.desc"}'), ('aspects', '{"aspect": "owners"}'), ('aspects', '{"aspect": "tags"}'),
             ('aspects', '{"ref": "mcp:column:(trino,lake,mart.s.t7,id)"}'), ('aspects', '{"subject": "mcp:dataset:(trino,lake,mart.s.t7)"}'),
             ('changesets', '{}'), ('changesets', '{"order": "id.desc"}'), ('changesets', '{"order": "written_at.desc"}'),
             ('definitions', '{}'), ('definitions', '{"entity": "tag"}'), ('definitions', '{"order": "name"}'),
             ('definitions', '{"entity": "glossary_term", "order": "name"}'), ('definitions', '{"slug": "term-8"}'), ('definitions', '{"status": "draft"}'),
             ('pages', '{}'), ('pages', '{"order": "written_at.desc"}'), ('pages', '{"slug": "guide-8"}'),
             ('insights', '{"status": "pending", "order": "id"}'), ('insights', '{"status": "pending", "order": "created_at"}'),
             ('insights', '{"order": "id"}'),
             ('memories', '{}'), ('memories', '{"order": "id.desc"}'),
             ('lineage', '{}'), ('lineage', '{"from_ref": "mcp:dataset:(trino,lake,mart.s.t7)"}'),
             ('lineage', '{"to_ref": "mcp:dataset:(trino,lake,mart.s.t7)"}'),
             ('calls', '{}'), ('calls', '{"order": "id.desc"}'), ('calls', '{"order": "called_at.desc"}'),
             ('calls', '{"connection": "pond", "order": "id.desc"}')) AS v (name, parameters)
UNION ALL VALUES
    ($$SELECT ref FROM catalog.aspects ORDER BY ref LIMIT 20$$),
    ($$SELECT catalog_fetch('mcp:tag:common')$$), ($$SELECT catalog_fetch('mcp:glossary_node:finance')$$),
    ($$SELECT catalog_fetch('mcp:space:(trino,lake,mart)')$$),
    ($$SELECT ref FROM catalog_members('mcp:tag:common', 20)$$), ($$SELECT ref FROM catalog_members_after('mcp:tag:common', d(7), 20)$$),
    ($$SELECT jsonb_typeof(catalog_http.list_terms(20) #> '{terms,0}')$$),
    ($$SELECT catalog_http.tool_apply_knowledge_list_changesets() #> '{changesets,0}'$$),
    ($$SELECT catalog_http.tool_apply_knowledge_list_changesets(reference => d(8)::text) #> '{changesets,0}'$$),
    ($$SELECT catalog_http.tool_apply_knowledge_review() #> '{insights,0}'$$),
    ($$SELECT catalog_http.tool_apply_knowledge_review(reference => d(8)::text) #> '{insights,0}'$$);

ANALYZE;
CREATE TABLE small AS SELECT sql, caller, buffers(caller, sql) FROM query, unnest(ARRAY[session_user::text, 'partly']) AS caller;
CALL grow(500, 3999);
ANALYZE;
SELECT cmp_ok(buffers(caller, sql), '<=', 2 * buffers, format('as %s: %s', caller, sql)) FROM small;
SELECT is_empty($$SELECT caller, sql FROM small WHERE NOT finds_something(caller, sql)$$, 'every query finds something');

-- These rows of a newcomer come after all those of the others.
CREATE ROLE late;
SELECT catalog_set_persona('late', '{late}', '{*}', '{}', '{curate,ingest}') AS a \gset
SET ROLE late;
SELECT count(catalog_record_call('pond', 'SELECT 1')) AS a, count(catalog_capture('{"entity": "memory", "text": "Mine"}')) AS b
FROM generate_series(1, 30) \gset
RESET ROLE;
ANALYZE catalog_store.call, catalog_store.capture;
SELECT cmp_ok(rows_read(stored, format('SET ROLE late; SELECT count(r) FROM (SELECT %s FROM catalog.%s LIMIT 5) r; RESET ROLE', shown, view)),
              '=', 5::bigint, format('a page of %s from %s needs no ORDER BY', shown, view))
FROM (VALUES ('calls', 'call'), ('memories', 'capture')) AS v (view, stored), unnest('{*,author}'::text[]) AS shown;

SELECT * FROM finish();
ROLLBACK;
