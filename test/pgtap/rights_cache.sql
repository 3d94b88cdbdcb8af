-- Tests that remembered rights stay right, and that checking them does not read more rows as grants and callers grow.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;
\ir lib/buffers.psql

CREATE FUNCTION public.d(n integer) RETURNS mcp_ref LANGUAGE sql
RETURN mcp_dataset('registered', 'lake', ARRAY['db', 's' || n / 20, 't' || n]);

-- User n has the datasets whose number is n modulo 40, and the schema n modulo 20.  This returns how many each finds.
CREATE FUNCTION public.take_turns() RETURNS TABLE (total integer, listed bigint) LANGUAGE plpgsql AS $$
BEGIN
    FOR n IN 0..39 LOOP
        EXECUTE format('SET ROLE user%s', n);
        total := catalog_search('*') -> 'total';
        listed := (SELECT count(*) FROM catalog.datasets WHERE NOT removed);
        RESET ROLE;
        RETURN NEXT;
    END LOOP;
END
$$;

\o /dev/null
CREATE ROLE staff;
CREATE ROLE manager IN ROLE staff;
SELECT format('CREATE ROLE user%s IN ROLE staff', n) FROM generate_series(0, 39) n \gexec
SELECT catalog_add_connection('lake', 'registered', '{"governed": true}'), catalog_set_persona('staff', '{staff}', '{*}');
SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', mcp_ref_path(d(n))))) FROM generate_series(0, 399) n;
SELECT catalog_grant(d(n), 'user' || n % 40, 'read') FROM generate_series(0, 399) n;
SELECT catalog_grant(format('mcp:space:(registered,lake,db.s%s)', n % 20)::mcp_ref, 'user' || n, 'read') FROM generate_series(0, 39) n;
SELECT catalog_grant('mcp:space:(registered,lake,db)', 'manager', 'manage');
SELECT catalog_reindex();
\o

CREATE FUNCTION pg_temp.expected(first integer) RETURNS TABLE (total integer, listed bigint) LANGUAGE sql AS $$
    SELECT count(*)::integer, count(*) FROM generate_series(0, 39) u, generate_series(first, 399) n
    WHERE n % 40 = u OR n / 20 = u % 20 GROUP BY u ORDER BY u
$$;

SELECT results_eq('SELECT * FROM take_turns()', 'SELECT * FROM pg_temp.expected(0)', 'each user finds its own datasets');
SELECT is(rows_read('access_grant', 'SELECT take_turns()'), 0::bigint, 'and on its next turn no grant is read');

SELECT catalog_create_token('user1', 'one') AS a, catalog_set_persona('other', '{manager}', '{}') AS b \gset
CREATE ROLE newcomer;
SELECT is(rows_read('access_grant', 'SELECT take_turns()'), 0::bigint, 'nor after a new token, persona or role');
SELECT catalog_grant(d(0), 'user0', 'curate') AS a \gset
SELECT cmp_ok(rows_read('access_grant', 'SELECT take_turns()'), '<', 100::bigint, 'a grant makes only its grantee read again');

SELECT count(catalog_unregister(d(n))) AS a FROM generate_series(0, 29) n \gset
SELECT results_eq('SELECT * FROM take_turns()', 'SELECT * FROM pg_temp.expected(30)', 'queued changes apply to each user');
SET catalog.rights_cache = 0;
SELECT cmp_ok(rows_read('access_grant', 'SELECT take_turns()'), '>=', 400::bigint, 'catalog.rights_cache bounds what is remembered');
SELECT results_eq('SELECT * FROM take_turns()', 'SELECT * FROM pg_temp.expected(30)', 'and the answers stay the same');
RESET catalog.rights_cache;

-- A manager's changes are pending here, because this transaction never commits.
SET ROLE manager;
SELECT cmp_ok(rows_read('pending_grant', $$SELECT catalog_grant(d(n), 'manager', 'manage') FROM generate_series(0, 399) n$$),
              '<', 4000::bigint, 'a manager''s grants to its own role do not each read those before');
SAVEPOINT undone;
SELECT catalog_revoke('mcp:space:(registered,lake,db.s5)', 'user5') AS a \gset
SET ROLE user5;
SELECT catalog_fetch(d(100)) IS NULL AS is_revoked \gset
ROLLBACK TO undone;
SELECT ok(:'is_revoked', 'a pending revocation applies in its own transaction');
SET ROLE user5;
SELECT isnt(catalog_fetch(d(100)), NULL, 'until it is rolled back');

RESET ROLE;
SELECT catalog_grant(d(0), 'manager', 'read') AS a \gset
SET ROLE manager;
SELECT cmp_ok(rows_read('access_grant', $$SELECT catalog_whoami(), catalog_may('curate', d(50)), catalog_can_manage(d(50))$$),
              '<', 20::bigint, 'one check after a change reads only the grants that bear on it');
SELECT cmp_ok(rows_read('token', $$SELECT catalog_create_token('manager', 'token ' || n) FROM generate_series(1, 200) n$$),
              '<', 400::bigint, 'making a token does not read the others');
SELECT cmp_ok(rows_read('token', $$SELECT catalog_revoke_token('token 7')$$), '<', 20::bigint, 'nor does revoking one');
RESET ROLE;

SELECT * FROM finish();
ROLLBACK;
