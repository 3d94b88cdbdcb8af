-- Tests that bad input raises the right SQLSTATE with a message that names the cause, and that it stores nothing.
BEGIN;
SELECT no_plan();
SELECT catalog_add_connection('uploads', 'registered') AS a, catalog_add_connection('here', 'postgres') AS b \gset

-- Passes if "SELECT statement" fails with this SQLSTATE and a message that contains "cause".
CREATE FUNCTION pg_temp.refused(statement text, state text, cause text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT ' || statement;
    RETURN fail(statement) || E'\n' || diag('it succeeded');
EXCEPTION WHEN OTHERS THEN
    RETURN alike(SQLSTATE || ' ' || SQLERRM, state || ' %' || cause || '%', left(regexp_replace(statement, '\s+', ' ', 'g'), 120));
END
$$;

SELECT pg_temp.refused(statement, state, cause) FROM (VALUES
    ($$catalog_fetch('orders')$$, '22P02', 'mcp_ref'),
    ($$catalog_fetch('mcp:dataset:(a,b,c'::text)$$, '22P02', 'mcp_ref'),
    ($$catalog_fetch('mcp:tag:' || repeat('x', 2000))$$, '54000', 'too long'),
    ($$catalog_fetch('mcp:tag:' || repeat('x', 10000000))$$, '54000', 'too long'),

    ($$catalog_add_connection(NULL, 'postgres')$$, '22023', 'name'),
    ($$catalog_add_connection('', 'postgres')$$, '22023', 'name'),
    ($$catalog_add_connection(E'a\nb', 'postgres')$$, '22023', 'one line'),
    ($$catalog_add_connection(repeat('x', 129), 'postgres')$$, '22023', '128'),
    ($$catalog_add_connection('x', NULL)$$, '22023', 'kind'),
    ($$catalog_add_connection('here', 'trino', '{"url": "http://127.0.0.1:9"}')$$, '55000', 'already exists'),
    ($$catalog_add_connection('x', 'postgres', '[]')$$, '22023', 'object'),
    ($$catalog_add_connection('x', 'postgres', '{}', '"s"')$$, '22023', 'object'),
    ($$catalog_add_connection('x', 'postgres', '{"url": "http://127.0.0.1:9"}')$$, '22023', 'unknown postgres option'),
    ($$catalog_add_connection('x', 'postgres', '{"paused": "yes"}')$$, '22023', 'true or false'),
    ($$catalog_add_connection('x', 'postgres', '{"read_timeout": 5}')$$, '22023', 'read_timeout'),
    ($$catalog_add_connection('x', 'postgres', '{"read_timeout": "5 parsecs"}')$$, '22023', 'duration'),
    ($$catalog_add_connection('x', 'postgres', '{"connect_timeout": "0s"}')$$, '22023', 'at least'),
    ($$catalog_add_connection('x', 'postgres', '{"connect_timeout": "-1s"}')$$, '22023', 'duration'),
    ($$catalog_add_connection('x', 'postgres', '{"read_timeout": "99999999999999999999999d"}')$$, '22023', 'read_timeout'),
    ($$catalog_add_connection('x', 'postgres', '{"role": "no such role"}')$$, '42704', 'no such role'),
    ($$catalog_add_connection('x', 'postgres', '{"conninfo": "host"}')$$, '22023', 'connection string'),
    ($$catalog_add_connection('x', 'postgres', '{"conninfo": "dbname=a password=b"}')$$, '22023', 'password'),
    ($$catalog_add_connection('x', 'postgres', '{"conninfo": "postgresql://a:b@127.0.0.1:9/c"}')$$, '22023', 'password'),
    ($$catalog_add_connection('x', 'postgres', '{"conninfo": "dbname=a", "role": "postgres"}')$$, '22023', 'either'),
    ($$catalog_add_connection('x', 'trino')$$, '22023', 'url'),
    ($$catalog_add_connection('x', 'trino', '{"url": "file:///tmp/x"}')$$, '22023', 'http'),
    ($$catalog_add_connection('x', 'trino', '{"url": "http://a:b@127.0.0.1:9"}')$$, '22023', 'password'),
    ($$catalog_add_connection('x', 'trino', '{"url": "http://127.0.0.1:9", "user": "a\r\nX: y"}')$$, '22023', 'one line'),
    ($$catalog_add_connection('x', 'trino', '{"url": "http://127.0.0.1:9"}', '{"token": 7}')$$, '22023', 'string'),
    ($$catalog_add_connection('x', 'trino', jsonb_build_object('url', 'http://127.0.0.1:9/' || repeat('x', 9000)))$$, '54000', 'url'),
    ($$catalog_add_connection('x', 'api')$$, '22023', 'exactly one'),
    ($$catalog_add_connection('x', 'api', '{"document": 7}')$$, '22023', 'document'),
    ($$catalog_add_connection('x', 'api', '{"document": "x"}', '{"headers": {"A B": "c"}}')$$, '22023', 'HTTP header'),
    ($$catalog_add_connection('x', 'api', '{"document": "x"}', '{"headers": {"A": "b\nC: d"}}')$$, '22023', 'one line'),
    ($$catalog_add_connection('x', 'webhook', '{}', '{"token": "t"}')$$, '22023', 'unknown webhook secret'),

    ($$catalog_alter_connection('x', '{}')$$, '42704', 'does not exist'),
    ($$catalog_test_connection('x')$$, '42704', 'does not exist'),
    ($$catalog_drop_connection('x')$$, '42704', 'does not exist'),
    ($$catalog_purge('x')$$, '42704', 'does not exist'),
    ($$catalog_scan('x')$$, '42704', 'does not exist'),
    ($$catalog_request_scan('x')$$, '42704', 'does not exist'),
    ($$catalog_browse('x')$$, '42704', 'does not exist'),
    ($$catalog_scan('uploads')$$, '22023', 'never scanned'),
    ($$catalog_browse(NULL, '{a}')$$, '22023', 'connection'),
    ($$catalog_browse('here', '{a,NULL}')$$, '22023', 'null'),
    ($$catalog_schema_history('mcp:tag:x')$$, '22023', 'dataset'),
    ($$catalog_schema_history('mcp:dataset:(postgres,here,a)')$$, '42704', 'does not exist'),

    ($$catalog_update_settings('{"scan_interval": "299s"}')$$, '22023', '5m'),
    ($$catalog_update_settings('{"scan_interval": 6}')$$, '22023', 'string'),
    ($$catalog_update_settings('{"exclusions": "a"}')$$, '22023', 'object'),
    ($$catalog_update_settings('{"scan_interval": "1h", "exclusions": {"x": "a"}}')$$, '42704', '"x"'),
    ($$catalog_update_settings('{"exclusions": {"uploads": "a"}}')$$, '22023', 'never scanned'),

    ($$catalog_set_persona('p', '{nobody_at_all}', '{*}')$$, '42704', 'nobody_at_all'),
    ($$catalog_set_persona('p', '{postgres}', '{*}', '{}', '{curat}')$$, '22023', '"curate"'),
    ($$catalog_set_persona('p', '{postgres}', NULL)$$, '22023', 'allow'),
    ($$catalog_drop_persona('p')$$, '42704', 'does not exist'),

    ($$catalog_register('x', '{"path": ["a"]}')$$, '42704', 'does not exist'),
    ($$catalog_register('uploads', NULL)$$, '22023', 'datasets'),
    ($$catalog_register('uploads', '"a"')$$, '22023', 'datasets'),
    ($$catalog_register('uploads', '[7]')$$, '22023', 'object'),
    ($$catalog_register('uploads', '{}')$$, '22023', 'path'),
    ($$catalog_register('uploads', '{"path": "a.b"}')$$, '22023', 'array'),
    ($$catalog_register('uploads', '{"path": []}')$$, '22023', 'empty'),
    ($$catalog_register('uploads', '{"path": ["a", ""]}')$$, '22023', 'empty'),
    ($$catalog_register('uploads', '{"path": ["a", null]}')$$, '22023', 'string'),
    ($$catalog_register('uploads', '{"path": ["a"], "columns": [{"name": "x"}]}')$$, '22023', 'type'),
    ($$catalog_register('uploads', '{"path": ["a"], "columns": [{"name": "", "type": "t"}]}')$$, '22023', 'no name'),
    ($$catalog_register('uploads', '{"path": ["a"], "columns": [{"name": "x", "type": "t", "null": true}]}')$$, '22023', '"nullable"'),
    ($$catalog_register('uploads', '{"path": ["a"], "columns": [{"name": "x", "type": "t"}, {"name": "x", "type": "u"}]}')$$, '22023', 'two columns'),
    ($$catalog_register('uploads', '{"path": ["a"], "source": "42"}')$$, '22P02', 'mcp_ref'),
    ($$catalog_register('uploads', '{"path": ["a"], "source": "mcp:tag:x"}')$$, '22023', 'file'),
    ($$catalog_register('uploads', jsonb_build_object('path', ARRAY[repeat('x', 2000)]))$$, '54000', '2000'),
    ($$catalog_register('uploads', jsonb_build_object('path', array_fill('x'::text, '{33}')))$$, '54000', '32'),
    ($$catalog_register('uploads', jsonb_build_object('path', '{a}'::text[], 'columns',
        jsonb_build_array(jsonb_build_object('name', repeat('x', 2000), 'type', 't'))))$$, '54000', 'column 1'),
    ($$catalog_register('uploads', jsonb_build_object('path', '{a}'::text[], 'columns',
        (SELECT jsonb_agg(jsonb_build_object('name', 'c' || n, 'type', 't')) FROM generate_series(1, 20001) n)))$$, '54000', '20000'),
    ($$catalog_unregister('mcp:tag:x')$$, '22023', 'dataset'),
    ($$catalog_unregister(NULL)$$, '22023', 'null'),
    ($$catalog_unregister('mcp:dataset:(registered,uploads,a)')$$, '42704', 'does not exist')
) AS cases (statement, state, cause);

SELECT throws_ok('CALL catalog_run_due()', '55000', NULL, 'catalog_run_due cannot commit inside a transaction');
SELECT results_eq('SELECT name FROM catalog.connections ORDER BY 1', ARRAY['here', 'uploads'], 'no connection was left behind');
SELECT is_empty('SELECT * FROM catalog.datasets', 'no dataset was left behind');
SELECT is(catalog_settings() ->> 'scan_interval', '6h', 'no setting was changed');

-- Input that is exactly at a limit is accepted.
SELECT catalog_register('uploads', jsonb_build_object('path', '{wide}'::text[], 'columns',
    (SELECT jsonb_agg(jsonb_build_object('name', 'c' || n, 'type', 't')) FROM generate_series(1, 20000) n))) AS a \gset
SELECT is(jsonb_array_length(catalog_fetch('mcp:dataset:(registered,uploads,wide)') -> 'columns'), 20000, '20,000 columns');
SELECT catalog_register('uploads', jsonb_build_object('path', ARRAY(
    SELECT left(md5(n::text) || md5(n || 'b'), CASE n WHEN 1 THEN 45 ELSE 61 END) FROM generate_series(1, 32) n))) ->> 'ref' AS longest \gset
SELECT is(length(catalog_fetch(:'longest') ->> 'ref'), 2000, 'a reference of 2,000 random bytes in 32 parts');
SELECT is(catalog_update_settings('{"scan_interval": "5m"}') ->> 'scan_interval', '5m', 'an interval of 5m');

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
