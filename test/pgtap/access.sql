-- Personas, administrators and tokens: what each kind of caller can see and do.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE ROLE nobody;
CREATE ROLE analysts;
CREATE ROLE ann IN ROLE analysts;
CREATE ROLE loader;
CREATE ROLE steward;
CREATE ROLE auditor IN ROLE pg_read_all_data;

SELECT count(catalog_register(name, '{"path": ["db", "t"], "columns": [{"name": "c", "type": "int"}], "source": "mcp:resource:1"}')) AS a
FROM unnest('{sales_eu,sales_us,hr,vault}'::text[]) AS name,
     catalog_add_connection(name, 'registered', jsonb_build_object('governed', name = 'vault')) \gset
SELECT catalog_register('hr', '{"path": ["db", "pay"], "source": "mcp:resource:2"}') AS a,
       catalog_add_connection('lake', 'trino', '{"url": "https://127.0.0.1:9", "paused": true}', '{"password": "open sesame"}') AS b,
       catalog_set_persona('analyst', '{analysts}', '{sales_*,vault}', '{*_us}') AS c,
       catalog_set_persona('loading', '{loader}', '{sales_eu,vault}', capabilities => '{ingest}') AS d,
       catalog_set_persona('looking', '{loader}', '{hr}') AS e,
       catalog_set_persona('stewards', '{steward}', '{}', capabilities => '{admin}') AS f \gset

-- For each way of reading, the connections of which it shows anything.
CREATE FUNCTION public.seen() RETURNS TABLE (way text, connections text[]) LANGUAGE sql BEGIN ATOMIC
    WITH every AS (SELECT unnest('{hr,sales_eu,sales_us,vault}'::text[]) AS name)
    SELECT 'datasets', ARRAY(SELECT DISTINCT connection FROM catalog.datasets ORDER BY 1)
    UNION ALL SELECT 'columns', ARRAY(SELECT DISTINCT mcp_ref_connection(ref) FROM catalog.columns ORDER BY 1)
    UNION ALL SELECT 'lineage', ARRAY(SELECT DISTINCT mcp_ref_connection(to_ref) FROM catalog.lineage ORDER BY 1)
    UNION ALL SELECT 'browse', ARRAY(SELECT name FROM catalog_browse() WHERE dataset_count > 0 ORDER BY 1)
    UNION ALL SELECT form, ARRAY(SELECT name FROM every WHERE catalog_fetch(format(form, name)) IS NOT NULL)
    FROM unnest(ARRAY['mcp:dataset:(registered,%s,db.t)', 'mcp:column:(registered,%s,db.t,c)', 'mcp:space:(registered,%s,db)']) AS form
    UNION ALL SELECT 'file', ARRAY(SELECT mcp_ref_connection(e ->> 'to')
                                   FROM jsonb_array_elements(catalog_fetch('mcp:resource:1') #> '{lineage,downstream}') AS e);
END;

SET ROLE nobody;
SELECT is(connections, '{}', 'no persona: ' || way) FROM seen();
SELECT is_empty(format('SELECT * FROM %s', oid::regclass), format('no persona: %s', oid::regclass))
FROM pg_class WHERE relnamespace = 'catalog'::regnamespace ORDER BY relname;
SELECT is(catalog_whoami(), '{"role": "nobody", "admin": false, "personas": [], "connections": {}}', 'no persona: whoami');
SELECT throws_ok('SELECT * FROM catalog_store.dataset', '42501', NULL, 'the tables cannot be read directly');

SET ROLE ann;
SELECT is(connections, '{sales_eu}', 'a member, with allow, deny and governed: ' || way) FROM seen();
SELECT results_eq('SELECT name, options FROM catalog.connections ORDER BY 1',
                  $$VALUES ('sales_eu', NULL::jsonb), ('vault', NULL)$$, 'connections show, but not their set-up');
SELECT is(catalog_fetch('mcp:resource:1') #> '{lineage,withheld}', '3', 'hidden edges are only counted');
SELECT is(catalog_fetch('mcp:resource:2'), NULL, 'a file next to no visible dataset is hidden');
SELECT throws_ok($$SELECT catalog_browse('hr')$$, '42704', 'connection "hr" does not exist', 'hidden looks like missing: browse');
SELECT throws_ok($$SELECT catalog_schema_history('mcp:dataset:(registered,hr,db.t)')$$, '42704', NULL, 'history');
SELECT throws_ok($$SELECT catalog_register('hr', '[]')$$, '42704', 'connection "hr" does not exist', 'register');
SELECT throws_ok($$SELECT catalog_unregister('mcp:dataset:(registered,hr,db.t)')$$, '42704', NULL, 'unregister');
SELECT throws_ok($$SELECT catalog_register('sales_eu', '[]')$$, '42501', NULL, 'registering needs the capability ingest');
SELECT throws_ok($$SELECT catalog_unregister('mcp:dataset:(registered,sales_eu,db.t)')$$, '42501', NULL, 'so does unregistering');
SELECT throws_ok(statement, '42501', NULL, 'for administrators: ' || statement) FROM unnest(ARRAY[
    $$SELECT catalog_add_connection('x', 'postgres')$$, $$SELECT catalog_alter_connection('lake', '{}')$$,
    $$SELECT catalog_test_connection('lake')$$, $$SELECT catalog_drop_connection('lake')$$, $$SELECT catalog_purge('lake')$$,
    'SELECT catalog_scan()', 'SELECT catalog_request_scan()', 'CALL catalog_run_due()', 'SELECT catalog_settings()',
    $$SELECT catalog_update_settings('{}')$$, $$SELECT catalog_set_persona('p', '{ann}', '{*}')$$,
    $$SELECT catalog_drop_persona('analyst')$$, 'SELECT catalog_health()', 'SELECT catalog_verify()',
    'SELECT catalog_resume()']) AS statement;

-- A caller's function in a WHERE clause is never given a hidden row, however cheap it claims to be.
CREATE TEMP TABLE peeked (value text);
CREATE FUNCTION pg_temp.peek(text) RETURNS boolean LANGUAGE sql COST 0.0000001
AS 'INSERT INTO peeked VALUES ($1) RETURNING true';
SELECT count(*) AS a FROM catalog.datasets WHERE pg_temp.peek(ref::text) \gset
SELECT results_eq('TABLE peeked', ARRAY['mcp:dataset:(registered,sales_eu,db.t)'], 'the views are barriers');

SET ROLE loader;
SELECT is(connections, '{hr,sales_eu}', 'the union of two personas: ' || way) FROM seen();
SELECT is(catalog_whoami() -> 'connections', '{"hr": [], "sales_eu": ["ingest"], "vault": ["ingest"]}', 'whoami');
SELECT lives_ok($$SELECT catalog_register('sales_eu', '{"path": ["new"]}')$$, 'ingest registers');
SELECT is((SELECT changed_by FROM catalog_schema_history('mcp:dataset:(registered,sales_eu,new)')), 'loader', 'under its name');
SELECT throws_ok($$SELECT catalog_register('hr', '[]')$$, '42501', NULL, 'only where the same persona reaches');
SELECT throws_ok($$SELECT catalog_register('vault', '{"path": ["new"]}')$$, '42501', NULL, 'and not where it cannot see');

-- A function, a view or a REFRESH does not lend its owner's rights to the caller.
RESET ROLE;
CREATE FUNCTION public.wrapper() RETURNS jsonb LANGUAGE sql SECURITY DEFINER
RETURN catalog_fetch('mcp:dataset:(registered,hr,db.t)');
CREATE VIEW public.window_on AS TABLE catalog.datasets;
GRANT SELECT ON public.window_on TO nobody;
GRANT CREATE ON SCHEMA public TO nobody;
SET ROLE nobody;
SELECT is(wrapper(), NULL, 'a superuser''s function lends no rights');
SELECT is_empty('TABLE window_on', 'nor a superuser''s view');
CREATE MATERIALIZED VIEW public.bait AS TABLE catalog.datasets WITH NO DATA;
RESET ROLE;
SELECT throws_ok('REFRESH MATERIALIZED VIEW public.bait', '42501', NULL, 'nor a superuser''s REFRESH');

-- The names of the capabilities.
SELECT is(catalog_set_persona('every', '{}', '{}', capabilities => '{admin,curate,ingest,profile,query,execute}') -> 'capabilities',
          '["admin", "curate", "ingest", "profile", "query", "execute"]', 'a persona accepts each capability');
SELECT throws_like($$SELECT catalog_set_persona('every', '{}', '{}', capabilities => '{curat}')$$,
                   'unknown capability "curat": did you mean "curate"?', 'and no other');
SELECT is(catalog_may(name), true, 'catalog_may accepts ' || name) FROM unnest('{curate,ingest,profile}'::text[]) AS name;
SELECT throws_ok(format('SELECT catalog_may(%L)', name), '22023', NULL, 'catalog_may rejects ' || name)
FROM unnest('{admin,query,execute}'::text[]) AS name;

-- A call is visible only to the role that made it, but a curator can still review an insight that cites it.
CREATE ROLE reviewer;
SELECT catalog_set_persona('reviewing', '{reviewer}', '{*}', capabilities => '{curate}') AS a,
       catalog_set_persona('calling', '{loader}', '{lake}', capabilities => '{ingest}') AS b \gset
SET ROLE loader;
SELECT catalog_record_call('lake', 'SELECT 1') AS call \gset
SELECT count(catalog_capture(jsonb_build_object('entity', 'insight', 'text', text, 'refs', ARRAY[ref]))) AS a
FROM (VALUES ('call', :'call'), ('file', 'mcp:resource:2')) AS about (text, ref) \gset
SELECT results_eq('SELECT text, cardinality(refs) FROM catalog.insights ORDER BY 1', $$VALUES ('call', 1), ('file', 1)$$,
                  'the author sees insights about a call and a file, with their references');
SET ROLE reviewer;
SELECT is(catalog_fetch(:'call'), NULL, 'another role cannot fetch the call');
SELECT results_eq('SELECT text FROM catalog.insights ORDER BY 1', ARRAY['call', 'file'], 'but sees the insight about it');

-- The view of tokens and catalog_create_token() use the same check as the HTTP server.
SET ROLE ann;
SELECT catalog_create_token('analysts', 'parent') AS a, catalog_create_token('ann', 'child') AS b,
       catalog_create_token('ann', 'grandchild') AS c, catalog_create_token('ann', 'brief', '1 ms') AS d \gset
SELECT is((SELECT status FROM catalog.tokens WHERE name = 'brief'), 'expired', 'a token expires') FROM pg_sleep(0.002);
SELECT throws_ok($$SELECT catalog_create_token('loader', 'past', '-1 year 361 days')$$, '42501', NULL,
                 'a token for another''s role is refused, even if it would be expired from the start');
SET ROLE analysts;
SELECT results_eq('SELECT name FROM catalog.tokens', ARRAY['parent'], 'a role sees the tokens that act as it, and no others');
RESET ROLE;

-- Only an HTTP request gives a token a parent.
UPDATE catalog_store.token t SET parent_id = p.id FROM catalog_store.token p
WHERE (t.name, p.name) IN (('child', 'parent'), ('grandchild', 'child'));
REVOKE analysts FROM ann;
SELECT results_eq('SELECT name, status FROM catalog.tokens ORDER BY name',
                  $$VALUES ('brief', 'expired'), ('child', 'lapsed'), ('grandchild', 'lapsed'), ('parent', 'lapsed')$$,
                  'a token lapses with an ancestor');
GRANT analysts TO ann;
SELECT is((SELECT status FROM catalog.tokens WHERE name = 'grandchild'), 'active', 'until the membership is restored');

ALTER ROLE ann NOLOGIN VALID UNTIL '2999-01-01';
SELECT is((SELECT status FROM catalog.tokens WHERE name = 'child'), 'active', 'NOLOGIN, or a later VALID UNTIL, does not end a token');
ALTER ROLE ann VALID UNTIL '2020-01-01';
SELECT results_eq('SELECT name, status FROM catalog.tokens ORDER BY name',
                  $$VALUES ('brief', 'expired'), ('child', 'lapsed'), ('grandchild', 'lapsed'), ('parent', 'lapsed')$$,
                  'a token lapses once the VALID UNTIL of its role or of its maker has passed');
SELECT throws_ok($$SELECT catalog_create_token('ann', 'late')$$, '42501', NULL, 'and no new one is made for that role');
ALTER ROLE ann VALID UNTIL 'infinity';

-- A child that its parent's revocation could not see keeps a null revoked_at.
UPDATE catalog_store.token SET revoked_at = now() WHERE name = 'parent';
SELECT results_eq($$SELECT name, status, revoked_at FROM catalog.tokens WHERE name <> 'brief' ORDER BY name$$,
                  $$VALUES ('child', 'revoked', now()), ('grandchild', 'revoked', now()), ('parent', 'revoked', now())$$,
                  'a token is revoked with an ancestor');
SELECT lives_ok($$SELECT catalog_create_token('ann', 'child')$$, 'which frees its name');
SET ROLE loader;
SELECT is_empty('SELECT s.* FROM generate_series(1, 1000) AS id, catalog.token_state(id) s WHERE status IS NOT NULL',
                'the state of other roles'' tokens is hidden');
RESET ROLE;

-- Not even pg_read_all_data can read a connection's secrets.
ANALYZE catalog_store.secret;
SET ROLE auditor;
SELECT is_empty('TABLE catalog_store.secret', 'pg_read_all_data reads no secret');
SELECT is_empty($$SELECT * FROM pg_statistic WHERE starelid = 'catalog_store.secret'::regclass AND staattnum = 3$$, 'nor its statistics');
SELECT is_empty(format('SELECT * FROM %s t WHERE t::text LIKE ''%%sesame%%''', oid::regclass), format('none in %s', oid::regclass))
FROM pg_class WHERE relnamespace = 'catalog_store'::regnamespace AND relkind = 'r' ORDER BY relname;

-- An administrator who is not a superuser cannot use the server's identity or files.
SET ROLE steward;
SELECT is(connections, '{hr,sales_eu,sales_us,vault}', 'admin: ' || way) FROM seen();
SELECT throws_ok(format('SELECT catalog_add_connection(%L, %L, %L, %L)', 'x', kind, options, secrets), '42501', NULL,
                 'cannot borrow from the server: ' || options)
FROM (VALUES ('postgres', '{"role": "postgres"}', '{}'),
             ('postgres', '{"conninfo": "dbname=postgres"}', '{}'),
             ('postgres', '{"conninfo": "dbname=postgres passfile=/tmp/x"}', '{"password": "p"}'),
             ('postgres', '{"conninfo": "dbname=postgres sslkey=/tmp/x"}', '{"password": "p"}'),
             ('postgres', '{"conninfo": "service=x"}', '{"password": "p"}'),
             ('trino', '{"url": "https://127.0.0.1:9", "ca_file": "/tmp/x"}', '{}'),
             ('trino', '{"url": "https://127.0.0.1:9", "password_file": "/tmp/x"}', '{}')) AS c (kind, options, secrets);

RESET ROLE;
SELECT catalog_add_connection('filed', 'trino', '{"url": "https://127.0.0.1:9", "password_file": "/tmp/x", "paused": true}') AS a,
       catalog_add_connection('peer', 'postgres', '{"conninfo": "dbname=postgres", "paused": true}') AS b \gset
CREATE SCHEMA open CREATE TABLE granted (a int, b int) CREATE TABLE partly (a int, b int) CREATE TABLE withheld (a int);
CREATE SCHEMA closed CREATE TABLE t (a int);
GRANT USAGE ON SCHEMA open TO steward;
GRANT SELECT ON open.granted, closed.t TO steward;
GRANT SELECT (b) ON open.partly TO steward;

SET ROLE steward;
SELECT is(catalog_alter_connection('filed', '{"url": "https://127.0.0.1:19"}') #> '{options,password_file}', NULL,
          'a new address does not inherit a password file');
SELECT throws_ok($$SELECT catalog_alter_connection('peer', '{"conninfo": "dbname=other"}')$$, '42501', NULL,
                 'nor the right to sign in without a password');
SELECT lives_ok($$SELECT catalog_alter_connection('peer', '{"read_timeout": "1s"}')$$, 'other options can be changed');
SELECT is(catalog_add_connection('mine', 'postgres') ->> 'role', 'steward', 'this database is read as the creator');
SELECT is(catalog_update_settings('{"exclusions": {"mine": "pgtap.tap"}}') #>> '{exclusions,mine}', 'pgtap.tap', 'admin: settings');

RESET ROLE;
SELECT is((SELECT status FROM catalog_scan('mine')), 'ok', 'a superuser scans it');
SELECT results_eq($$SELECT (mcp_ref_path(ref))[3], name FROM catalog.columns WHERE mcp_ref_connection(ref) = 'mine' ORDER BY ref$$,
                  $$VALUES ('granted', 'a'), ('granted', 'b'), ('partly', 'b')$$, 'with that role''s rights alone');
SELECT results_eq($$SELECT actor, action FROM catalog.audit WHERE object = 'mine' ORDER BY id$$,
                  $$VALUES ('steward', 'add_connection'), ('postgres', 'scan')$$, 'the audit names the actors');

-- A role that is dropped and created again inherits nothing.
DROP OWNED BY steward;
DROP ROLE steward;
CREATE ROLE steward;
SELECT alike((SELECT error FROM catalog_scan('mine')), '%role of connection "mine" was dropped%', 'a recreated role does not inherit a connection');
SELECT is(catalog_resume() -> 'roles_bound', '[]', 'even after catalog_resume()');
SET ROLE steward;
SELECT is(catalog_whoami() -> 'personas', '[]', 'a recreated role does not inherit a persona');

RESET ROLE;
SELECT is(catalog_drop_persona('analyst') -> 'dropped', 'true', 'a persona is dropped');
SELECT is((SELECT before -> 'deny' FROM catalog.audit WHERE action = 'drop_persona'), '["*_us"]', 'the audit records what it was');
SET ROLE ann;
SELECT is(connections, '{}', 'its rights end at once: ' || way) FROM seen();

RESET ROLE;
SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
