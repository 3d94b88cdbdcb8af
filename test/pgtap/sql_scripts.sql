-- Tests the lineage of texts with several statements, COPY, DO, temporary tables, and tables that are dropped and made anew.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;

CREATE SCHEMA s;
CREATE SCHEMA other;
CREATE TABLE s.a (k int, j int, n int);
CREATE TABLE s.x (k int, j int, n int);
CREATE TABLE s.b (k int);
CREATE TABLE s.y (k int);
CREATE TABLE other.a (k int);
SELECT catalog_add_connection('c', 'postgres', '{"namespaces": "postgres://db.example:5432"}') AS a, (SELECT status FROM catalog_scan('c')) AS b \gset

CREATE FUNCTION pg_temp.short(ref mcp_ref) RETURNS text LANGUAGE sql
RETURN coalesce(coalesce(nullif((mcp_ref_path(ref))[2], 's') || '.', '') || (mcp_ref_path(ref))[3] || coalesce('.' || mcp_ref_column(ref), ''),
                mcp_ref_entity(ref));
CREATE FUNCTION pg_temp.record(sql text, options jsonb DEFAULT '{}') RETURNS mcp_ref LANGUAGE sql
RETURN catalog_record_call('c', sql, jsonb_build_object('catalog', current_database(), 'schema', 's') || options);
CREATE FUNCTION pg_temp.run(VARIADIC texts text[]) RETURNS jsonb LANGUAGE sql
RETURN catalog_record_script_run(jsonb_build_object('script', 'one', 'status', 'succeeded', 'queries', (
    SELECT jsonb_agg(jsonb_build_object('connection', 'c', 'catalog', current_database(), 'schema', 's', 'sql', sql)) FROM unnest(texts) AS sql)));
CREATE FUNCTION pg_temp.lineage(sql text) RETURNS jsonb LANGUAGE sql RETURN catalog_sql_lineage(sql, 'c', 'd', 's');
CREATE FUNCTION pg_temp.unresolved(name text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(DISTINCT pg_temp.short((e ->> 'ref')::mcp_ref) COLLATE "C", ' ')
        FROM jsonb_array_elements(catalog_impact(mcp_column(catalog_resolve(name), 'k')) -> 'unresolved') AS e);

-- Returns all stored edges, and forgets all that was recorded.  "=" is a copy, "~" an indirect use and "?" an unresolved edge.
CREATE FUNCTION pg_temp.take_edges() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    edges CONSTANT text := (
        SELECT string_agg(edge, ' ' ORDER BY edge COLLATE "C") FROM catalog_store.named_edge,
            concat(pg_temp.short(from_ref), CASE WHEN kind = 'copy' THEN '=' WHEN kind = 'indirect' THEN '~' WHEN unresolved_by <> 0 THEN '?' ELSE '>' END,
                   pg_temp.short(to_ref)) AS edge);
BEGIN
    DELETE FROM catalog_store.lineage_edge;
    DELETE FROM catalog_store.lineage_node;
    DELETE FROM catalog_store.temporary_table;
    DELETE FROM catalog_store.call;
    RETURN edges;
END
$$;
CREATE FUNCTION pg_temp.edges_of(texts text[], options jsonb DEFAULT '{}') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_temp.record(sql, options) FROM unnest(texts) AS sql;
    RETURN pg_temp.take_edges();
END
$$;
CREATE FUNCTION pg_temp.edges_of_run(texts text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_temp.run(VARIADIC texts);
    RETURN pg_temp.take_edges();
END
$$;
SELECT pg_temp.take_edges() AS of_the_scan \gset

-- Each of these gives the same edges as one text, as one call for each statement, and as a script run.
CREATE TEMP TABLE script (what, sql, edges) AS VALUES
    ('a load', 'TRUNCATE b; INSERT INTO b SELECT k FROM a; ANALYZE b', 'a.k=b.k a>b'),
    ('two loads', 'INSERT INTO b SELECT k FROM a; INSERT INTO y SELECT k + 1 FROM x', 'a.k=b.k a>b x.k>y.k x>y'),
    ('a statement that is not SQL', 'INSERT NONSENSE; INSERT INTO b SELECT k FROM a', 'a.k=b.k a>b'),
    ('a temporary table', 'CREATE TEMP TABLE w AS SELECT k FROM a; INSERT INTO b SELECT * FROM w; DROP TABLE w', 'a.k=b.k a>b'),
    ('its filter and unused column', 'CREATE TEMP TABLE w AS SELECT k, j FROM a WHERE n > 0; INSERT INTO b SELECT k FROM pg_temp.w',
     'a.j~b a.k=b.k a.n~b a>b'),
    ('a chain of them', 'SELECT k + j AS t INTO TEMP w FROM a; CREATE TEMP VIEW v AS SELECT t AS u FROM w; INSERT INTO b SELECT u FROM v',
     'a.j>b.k a.k>b.k a>b'),
    ('one that is filled twice', 'CREATE TEMP TABLE w (t int); INSERT INTO w SELECT k FROM a; INSERT INTO w SELECT j FROM x; INSERT INTO b TABLE w',
     'a.k=b.k a>b x.j=b.k x>b'),
    ('one that is updated', 'CREATE TEMP TABLE w AS SELECT k FROM a; UPDATE w SET k = w.k + x.j FROM x; INSERT INTO b SELECT k FROM w',
     'a.k>b.k a>b x.j>b.k x>b'),
    ('one that is emptied', 'CREATE TEMP TABLE w AS SELECT k FROM a; TRUNCATE w; INSERT INTO w SELECT k FROM x; INSERT INTO b SELECT k FROM w',
     'x.k=b.k x>b'),
    ('one that is made anew', 'CREATE TEMP TABLE w AS SELECT k FROM a; INSERT INTO b TABLE w; DROP TABLE w; '
     'CREATE TEMP TABLE w AS SELECT k FROM x; INSERT INTO y TABLE w', 'a.k=b.k a>b x.k=y.k x>y'),
    ('one that is renamed', 'CREATE TEMP TABLE w AS SELECT k FROM a; ALTER TABLE w RENAME TO v; INSERT INTO b SELECT k FROM v', 'a.k=b.k a>b'),
    ('one whose column is renamed', 'CREATE TEMP TABLE w AS SELECT k FROM a; ALTER TABLE w RENAME k TO t; INSERT INTO b SELECT t FROM w', 'a.k~b a?b'),
    ('one that hides a table until it is dropped', 'CREATE TEMP TABLE a AS SELECT k FROM x; INSERT INTO y SELECT k FROM a; DROP TABLE a; '
     'INSERT INTO b SELECT k FROM a', 'a.k=b.k a>b x.k=y.k x>y'),
    ('a DO block', 'DO $$ DECLARE r record$ BEGIN FOR r IN SELECT k FROM a LOOP INSERT INTO b VALUES (r.k + 1)$ END LOOP$ END $$', 'a.k>b.k a>b'),
    ('a DO block that reads a temporary table', 'CREATE TEMP TABLE w AS SELECT k FROM a; DO $$ BEGIN INSERT INTO b SELECT k FROM w$ END $$', 'a.k=b.k a>b'),
    ('DROP and CREATE', 'CREATE TABLE t AS SELECT k FROM a; DROP TABLE t; CREATE TABLE t AS SELECT k FROM x', 'x.k=t.k x>t'),
    ('DROP and CREATE IF NOT EXISTS', 'INSERT INTO b SELECT k + n FROM a; DROP TABLE IF EXISTS y, b; CREATE TABLE IF NOT EXISTS b (k int); '
     'INSERT INTO b SELECT k FROM a', 'a.k=b.k a>b'),
    ('DROP and a rename', 'INSERT INTO b SELECT k FROM a; CREATE TABLE t AS SELECT k FROM x; DROP TABLE b; ALTER TABLE t RENAME TO b', 'x.k=b.k x>b'),
    ('a DROP alone', 'CREATE TABLE t AS SELECT k FROM a; INSERT INTO b SELECT k FROM t; DROP TABLE t', 'a.k=t.k a>t t.k=b.k t>b'),
    ('a CREATE alone', 'INSERT INTO b SELECT k FROM a; CREATE TABLE IF NOT EXISTS b (k int)', 'a.k=b.k a>b'),
    ('a DROP that may not run', 'INSERT INTO b SELECT k FROM a; DO $$ BEGIN IF false THEN DROP TABLE b$ END IF$ END $$; CREATE TABLE IF NOT EXISTS b (k int)',
     'a.k=b.k a>b');

-- Inside a block, "$ " stands for a semicolon.
SELECT is(pg_temp.edges_of(ARRAY[regexp_replace(sql, '(?<!\$)\$ ', '; ', 'g')]), edges, what || ', in one text') FROM script;
CREATE TEMP VIEW split AS
SELECT what, edges, ARRAY(SELECT regexp_replace(one, '(?<!\$)\$ ', '; ', 'g') FROM string_to_table(sql, '; ') AS one) AS texts FROM script;
SELECT is(pg_temp.edges_of(texts, '{"session": "1"}'), edges, what || ', in a session') FROM split;
SELECT is(pg_temp.edges_of_run(texts), edges, what || ', in a script run') FROM split;

SELECT is(pg_temp.edges_of(texts), edges, what) FROM (VALUES
    ('a new table keeps the edges out of it',
     '{CREATE TABLE t AS SELECT k FROM a, INSERT INTO b SELECT k FROM t, DROP TABLE t, CREATE TABLE t AS SELECT k FROM x}'::text[],
     't.k=b.k t>b x.k=t.k x>t'),
    ('a text that passes a table''s rows on keeps their sources',
     '{CREATE TABLE t AS SELECT k FROM a; INSERT INTO b SELECT k FROM t; DROP TABLE t; CREATE TABLE t AS SELECT k FROM x}',
     'a.k=t.k a>t t.k=b.k t>b x.k=t.k x>t'),
    ('a text that is rolled back replaces nothing', '{INSERT INTO b SELECT k FROM a, BEGIN; DROP TABLE b; CREATE TABLE b (k int); ROLLBACK}', 'a.k=b.k a>b'),
    ('a view in a text is redefined', '{CREATE VIEW v AS SELECT k FROM a, BEGIN; CREATE OR REPLACE VIEW v AS SELECT k FROM x; COMMIT}', 'x.k=v.k x>v'),
    ('the search path is followed', '{"SET search_path TO other, s; INSERT INTO b SELECT k FROM a; RESET search_path; INSERT INTO y SELECT k FROM a"}',
     'a.k=y.k a>y other.a.k=b.k other.a>b'),
    ('the data of COPY is skipped', ARRAY[E'COPY x (k) FROM stdin;\n1;2\n\\.\nINSERT INTO b SELECT k FROM x;'], 'x.k=b.k x>b'),
    ('without a session, a cataloged table wins over an earlier call''s', '{CREATE TEMP TABLE a AS SELECT k FROM x, INSERT INTO b SELECT k FROM a}',
     'a.k=b.k a>b')) AS t (what, texts, edges);

-- Whose temporary table it is.
SELECT count(pg_temp.record(sql, options::jsonb)) AS a FROM (VALUES
    ('CREATE TEMP TABLE w AS SELECT k FROM a', '{"user": "one"}'), ('CREATE TEMP TABLE w AS SELECT k FROM x', '{"user": "two"}'),
    ('CREATE TEMP TABLE w AS SELECT j AS k FROM x', '{"user": "one", "session": "one"}'),
    ('CREATE TEMP TABLE w AS SELECT n AS k FROM x', '{"user": "one", "status": "failed"}'),
    ('INSERT INTO b SELECT k FROM w', '{"user": "one"}'), ('INSERT INTO y SELECT k FROM w', '{"user": "two"}')) AS t (sql, options) \gset
CREATE ROLE loader;
SELECT catalog_set_persona('loaders', '{loader}', '{c}', '{}', '{ingest}') AS a \gset
SET ROLE loader;
SELECT catalog_record_call('c', 'INSERT INTO other.a SELECT k FROM w', '{"schema": "s", "user": "one"}') AS a \gset
RESET ROLE;
SELECT is(pg_temp.take_edges(), 'a.k=b.k a>b w.k=other.a.k w>other.a x.k=y.k x>y', 'users, sessions and recording roles are kept apart');

-- What cannot be analyzed is not an all-clear.
SELECT pg_temp.record('CREATE TEMP TABLE w AS SELECT k FROM a') AS a, pg_temp.record('INSERT INTO b SELECT k FROM w NONSENSE AND MORE') AS b \gset
SELECT is(pg_temp.unresolved('s.a'), 'call pg_temp.w', 'a call that may read a temporary table is unresolved for its sources');
SELECT pg_temp.take_edges() AS a, pg_temp.record($q$DO $$ BEGIN EXECUTE 'INSERT INTO b SELECT k FROM x'; END $$$q$) AS b \gset
SELECT is(pg_temp.unresolved('s.x'), 'call', 'so is dynamic SQL');
SELECT pg_temp.take_edges() AS a, pg_temp.record($$SELECT set_config('search_path', 'other', false); INSERT INTO s.b SELECT k FROM a$$) AS b \gset
SELECT is(pg_temp.unresolved('other.a'), 'call', 'and a name whose schema is not known');
SELECT pg_temp.take_edges() AS a, pg_temp.record(E'SELECT k FROM a;\nINSERT NONSENSE') AS call \gset
SELECT matches(parse_error, '^statement 2, line 2: ', 'the call says which statement it could not parse') FROM catalog.calls WHERE ref = :'call';

SELECT pg_temp.record('TRUNCATE b; INSERT INTO b SELECT k FROM a; SELECT k FROM x') AS call \gset
SELECT results_eq(format('SELECT ARRAY(SELECT pg_temp.short(unnest(reads)::mcp_ref)), pg_temp.short(writes::mcp_ref), parse_error FROM catalog.calls WHERE ref = %L', :'call'),
                  $$VALUES ('{a,x}'::text[], 'b', NULL)$$, 'a call sums up its statements');
SELECT throws_like(format('SELECT catalog_promote_call(%L, %L)', :'call', 'load'), '%several statements', 'and cannot be promoted');
SELECT throws_ok(format('SELECT pg_temp.record(%L, %L)', 'SELECT 1', jsonb_build_object('session', repeat('x', 501))), '54000', NULL, 'a session''s name is limited');

SELECT pg_temp.take_edges() AS a, catalog_record_openlineage(replace($j${"eventType": "COMPLETE", "run": {"runId": "1"},
    "job": {"namespace": "etl", "name": "load", "facets": {"sql": {"query": "TRUNCATE b; CREATE TEMP TABLE w AS SELECT k FROM a; INSERT INTO b TABLE w;"}}},
    "inputs": [{"namespace": "postgres://db.example:5432", "name": "DB.s.a"}],
    "outputs": [{"namespace": "postgres://db.example:5432", "name": "DB.s.b"}]}$j$, 'DB', current_database())::jsonb) AS b \gset
SELECT is(pg_temp.take_edges(), 'a.k=b.k a>b', 'an OpenLineage job''s SQL may have several statements');

SELECT catalog_add_connection('r', 'registered') AS a \gset
SELECT count(catalog_record_call('r', sql, '{"catalog": "d", "schema": "s"}')) AS b
FROM unnest('{CREATE TABLE t AS SELECT k FROM x, CREATE TEMPORARY TABLE w AS SELECT k FROM a, CREATE OR REPLACE TABLE t AS SELECT k FROM w}'::text[]) AS sql \gset
SELECT is(pg_temp.take_edges(), 'a.k=t.k a>t', 'other systems have temporary tables too, and CREATE OR REPLACE TABLE');

-- catalog_sql_lineage.
SELECT is(pg_temp.lineage('CREATE TEMP TABLE w AS SELECT k FROM a; INSERT INTO b (k) SELECT k FROM w'),
          '{"reads": [["d", "s", "a"]], "writes": ["d", "s", "b"], "columns": {"k": [["d", "s", "a", "k"]]}, "indirect": [], "unresolved": [], "statements": [
            {"reads": [["d", "s", "a"]], "writes": ["d", "pg_temp", "w"], "columns": {"k": [["d", "s", "a", "k"]]}, "indirect": [], "unresolved": []},
            {"reads": [["d", "s", "a"]], "writes": ["d", "s", "b"], "columns": {"k": [["d", "s", "a", "k"]]}, "indirect": [], "unresolved": []}]}',
          'each statement has its answer');
SELECT ok(NOT pg_temp.lineage('SELECT 1; -- one') ? 'statements', 'one statement has only its own');
SELECT is(pg_temp.lineage('COPY b FROM STDIN') -> 'writes', '["d", "s", "b"]', 'COPY FROM writes');
SELECT is(pg_temp.lineage('COPY (SELECT k FROM a) TO STDOUT') -> 'reads', '[["d", "s", "a"]]', 'COPY TO reads');
SELECT is(catalog_sql_lineage('USE d.e; SELECT k FROM a') #> '{statements,1,reads}', '[["d", "e", "a"]]', 'USE sets the defaults');
SELECT throws_ok($$SELECT pg_temp.lineage('SELECT 1; SELECT FROM WHERE')$$, '22023', NULL, 'a statement that cannot be parsed is an error');
SELECT throws_ok($$SELECT pg_temp.lineage(repeat('SELECT 1;', 20001))$$, '54000', NULL, 'the number of statements is limited');
SELECT throws_like($$SELECT pg_temp.lineage('CREATE TEMP TABLE w AS SELECT ' || string_agg('c' || n, '+') || ' AS t FROM a;' || repeat('TABLE w;', 1000))
                     FROM generate_series(1, 2000) AS n$$, '%larger than 64 MiB', 'and so is the work of tracing them');

SELECT pg_temp.record('CREATE TEMP TABLE w AS SELECT k FROM a') AS a, catalog_drop_connection('c') AS b, catalog_purge('c') AS c \gset
SELECT is_empty('TABLE catalog_store.temporary_table', 'a purge deletes temporary tables');
SELECT * FROM finish();
ROLLBACK;
