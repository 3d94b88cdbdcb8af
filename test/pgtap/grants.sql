-- Grants, space owners and requests on a governed connection.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE ROLE staff;
CREATE ROLE team IN ROLE staff;
CREATE ROLE ann IN ROLE team;
CREATE ROLE bob IN ROLE staff;
CREATE ROLE olga IN ROLE staff;
CREATE ROLE stranger;

CREATE FUNCTION public.d(path text) RETURNS mcp_ref LANGUAGE sql RETURN format('mcp:dataset:(trino,"a.lake",%s)', path)::mcp_ref;
CREATE FUNCTION public.s(path text) RETURNS mcp_ref LANGUAGE sql RETURN format('mcp:space:(trino,"a.lake",%s)', path)::mcp_ref;
CREATE FUNCTION public.seen() RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(string_agg(name, ' ' ORDER BY name COLLATE "C"), '') FROM catalog.datasets WHERE connection = 'a.lake');

SELECT catalog_add_connection('a.lake', 'trino', '{"url": "https://127.0.0.1:9", "paused": true, "governed": true}') AS a,
       catalog_add_connection('open', 'registered') AS b,
       catalog_register('open', '{"path": ["db", "t"]}') AS c,
       catalog_set_persona('staff', '{staff}', '{*}', capabilities => '{curate,ingest,profile,query,execute}') AS d \gset
SELECT count(catalog_register('a.lake', jsonb_build_object('path', path::text[], 'columns', '[{"name": "c", "type": "int"}]'::jsonb))) AS a
FROM unnest(ARRAY['{hive,sales,orders}', '{hive,sales,refunds}', '{hive,sales2,leads}', '{hive,sales.x,dotted}',
                  '{hive,sales}', '{hive,hr,pay}', '{ice,raw,events}']) AS path \gset

-- What a grant covers.
SET ROLE ann;
SELECT is(seen(), '', 'a persona alone discovers nothing');
SELECT is(catalog_whoami() #> '{connections,a.lake}', '["curate", "ingest", "profile"]', 'query and execute do not apply on a governed connection');
RESET ROLE;
SELECT is(catalog_grant(d('HIVE.Sales.orders'), 'team', 'discover') - 'ref',
          '{"grantee": "team", "level": "discover", "previous_level": null, "changed": true}', 'a grant, in any letter case');
SELECT is(catalog_grant(d('hive.sales.orders'), 'team', 'discover') -> 'changed', 'false', 'the same again changes nothing');
SELECT catalog_grant(s('hive.sales'), 'bob', 'read') AS a, catalog_grant(s('hive'), 'stranger', 'manage') AS b \gset

SET ROLE ann;
SELECT is(seen(), 'orders', 'a member of the grantee sees that dataset');
SELECT is(catalog_fetch(d('hive.sales.orders')) -> 'grants', '[{"grantee": "team", "level": "discover"}]', 'with its grants');
SELECT isnt(catalog_fetch(mcp_column(d('hive.sales.orders'), 'c')), NULL, 'and its columns');
SELECT results_eq($$SELECT name, dataset_count FROM catalog_browse() WHERE name = 'a.lake'
                    UNION ALL SELECT name, dataset_count FROM catalog_browse('a.lake')
                    UNION ALL SELECT name, dataset_count FROM catalog_browse('a.lake', '{hive}')
                    UNION ALL SELECT name, dataset_count FROM catalog_browse('a.lake', '{hive,sales}')
                    UNION ALL SELECT name, dataset_count FROM catalog_browse('a.lake', '{hive,sales,refunds}')$$,
                  $$VALUES ('a.lake', 1::bigint), ('hive', 1), ('sales', 1), ('orders', 1)$$, 'browsing leads there, and counts only it');
SELECT is(catalog_fetch(s('hive')) -> 'dataset_count', '1', 'as does a space');
SELECT is(catalog_fetch(s('hive.hr')), NULL, 'a space with nothing visible is missing');
SET ROLE bob;
SELECT is(seen(), 'orders refunds', 'a space covers whole parts, and not the dataset that has its path');
SET ROLE stranger;
SELECT is(seen(), '', 'a grant has no effect without a persona');
SELECT is(catalog_can_manage(s('hive')), false, 'not even "manage"');

-- What each access level allows.
RESET ROLE;
CREATE FUNCTION public.allowed_at(level text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    PERFORM catalog_grant(d('hive.hr.pay'), 'ann', level);
    SET ROLE ann;
    SELECT concat_ws(' ', string_agg(c, ' '), CASE WHEN catalog_can_manage(mcp_column(d('hive.hr.pay'), 'c')) THEN 'manage' END) INTO result
    FROM unnest('{profile,curate,ingest,query,execute}'::text[]) AS c WHERE catalog.caller_may(c, d('hive.hr.pay'));
    RESET ROLE;
    RETURN result;
END
$$;
SELECT is(allowed_at(level), expected, 'the level ' || level)
FROM (VALUES ('manage', 'profile curate ingest manage'), ('curate', 'profile curate ingest'), ('read', 'profile'),
             ('discover', '')) AS l (level, expected);
SELECT catalog_set_persona('staff', '{staff}', '{*}') AS a \gset
SELECT is(allowed_at('manage'), 'manage', 'a level gives no capability');
SELECT catalog_set_persona('staff', '{staff}', '{*}', capabilities => '{ingest}') AS a, catalog_revoke(d('hive.hr.pay'), 'ann') AS b \gset

-- The owners of a space.
SELECT is(catalog_set_space_owners(s('hive.sales'), '{olga,olga}') - 'ref', '{"owners": ["olga"], "previous_owners": []}', 'owners are set');
SET ROLE olga;
SELECT is(seen(), 'orders refunds', 'an owner sees the space');
SELECT is(catalog_fetch(s('hive.sales')) -> 'owners', '["olga"]', 'which names them');
SELECT results_eq($$SELECT catalog_can_manage(r) FROM unnest(ARRAY[d('hive.sales.orders'), s('hive.sales'), s('hive'), d('hive.hr.pay'),
                    d('hive.sales.nothing'), 'mcp:tag:pii']) AS r$$, '{t,t,f,f,f,f}'::boolean[], 'and manages what exists in it');
SELECT is(catalog_grant(d('hive.sales.refunds'), 'ann', 'manage') -> 'changed', 'true', 'an owner grants');
SELECT throws_ok($$SELECT catalog_grant(s('hive'), 'ann', 'read')$$, '42501', NULL, 'but not on the space above');
SELECT throws_ok($$SELECT catalog_grant(d('hive.hr.pay'), 'ann', 'read')$$, '42704', NULL, 'nor in another space');
SELECT lives_ok($$SELECT catalog_register('a.lake', '{"path": ["hive", "sales", "new"]}')$$, 'an owner registers in the space');
SELECT throws_ok(format($$SELECT catalog_register('a.lake', '{"path": ["hive", "hr", "%s"]}')$$, name), '42501', NULL,
                 'and elsewhere is refused alike: ' || name) FROM unnest('{pay,nothing}'::text[]) AS name;
SELECT lives_ok($$SELECT catalog_grant(s('hive.sales'), 'bob', 'manage')$$, 'an owner grants "manage"');
SET ROLE bob;
SELECT throws_ok($$SELECT catalog_set_space_owners(s('hive.sales'), '{bob}')$$, '42501', NULL, 'a manager cannot replace the owners');
SELECT is(catalog_grant(s('hive.sales'), 'bob', 'read') ->> 'previous_level', 'manage', 'a grant can lower a level');
SELECT throws_ok($$SELECT catalog_revoke(d('hive.sales.orders'), 'team')$$, '42501', NULL, 'the lower level applies at once');
SELECT throws_ok($$SELECT catalog_unregister(d('hive.sales.new'))$$, '42501', NULL, 'the level "read" does not allow unregistering');
SET ROLE ann;
SELECT is(catalog_revoke(d('hive.sales.refunds'), 'ann') ->> 'previous_level', 'manage', 'a holder of "manage" revokes');
SELECT is(seen(), 'orders', 'even their own grant');
SELECT results_eq($$SELECT grantee, level, origin, granted_by FROM catalog_grants(d('hive.sales.orders'))$$,
                  $$VALUES ('team', 'discover', 'catalog', 'postgres')$$, 'catalog_grants lists the direct ones');

-- Requesting access, and deciding.
SELECT catalog_request_access(d('hive.sales.orders'), 'curate', 'to describe it') AS first,
       catalog_request_access(d('hive.sales.orders'), 'read', 'for a report') AS second,
       catalog_request_access(s('hive'), 'read', 'for everything') AS third \gset
SELECT is(catalog_request_access(d('hive.sales.orders'), 'read', 'again'), :second::bigint, 'asking again gives the pending request');
SELECT throws_ok($$SELECT catalog_request_access(d('hive.sales.orders'), 'discover', 'why')$$, '55000', NULL, 'a level that one has cannot be requested');
SELECT throws_ok(format('SELECT catalog_decide_access(%s, true)', :first), '42501', NULL, 'a requester does not decide');
SET ROLE bob;
SELECT is_empty('TABLE catalog.access_requests', 'others see no request');
SELECT throws_ok(format('SELECT catalog_decide_access(%s, true)', :first), '42704', NULL, 'and decide none');
SET ROLE olga;
SELECT results_eq('SELECT requester, level, reason, status, can_decide FROM catalog.access_requests ORDER BY id',
                  $$VALUES ('ann', 'curate', 'to describe it', 'pending', true), ('ann', 'read', 'for a report', 'pending', true)$$,
                  'an owner sees those in the space');
SELECT is(catalog_decide_access(:first, true) ->> 'status', 'approved', 'and approves');
SELECT is(catalog_decide_access(:second, true) ->> 'status', 'approved', 'a lower one too');
SELECT results_eq($$SELECT level, granted_by FROM catalog.grants WHERE grantee = 'ann'$$, $$VALUES ('curate', 'olga')$$, 'which lowers nothing');
SELECT throws_ok(format('SELECT catalog_decide_access(%s, false)', :first), '55000', NULL, 'a request is decided once');
RESET ROLE;
SELECT is(catalog_decide_access(:third, false) ->> 'status', 'rejected', 'an administrator rejects');
SELECT results_eq($$SELECT actor, action, before ->> 'level', after ->> 'level' FROM catalog.audit
                    WHERE object = d('hive.sales.orders')::text ORDER BY id$$,
                  $$VALUES ('postgres', 'grant', NULL, 'discover'), ('ann', 'request_access', NULL, 'curate'), ('ann', 'request_access', NULL, 'read'),
                           ('olga', 'decide_access', 'curate', 'curate'), ('olga', 'grant', NULL, 'curate'),
                           ('olga', 'decide_access', 'read', 'read')$$, 'the audit has every change');

-- Bad input.
SELECT throws_ok('SELECT ' || call, state, NULL, call) FROM (VALUES
    ($$catalog_grant(NULL, 'ann', 'read')$$, '22023'), ($$catalog_grant(s('hive'), NULL, 'read')$$, '22023'),
    ($$catalog_grant(s('hive'), 'ann', NULL)$$, '22023'), ($$catalog_grant(s('hive'), 'ann', 'own')$$, '22023'),
    ($$catalog_grant(mcp_column(d('hive.hr.pay'), 'c'), 'ann', 'read')$$, '22023'), ($$catalog_grants('mcp:tag:pii')$$, '22023'),
    ($$catalog_grant(s('hive'), 'nobody', 'read')$$, '42704'), ($$catalog_revoke(s('hive'), 'nobody')$$, '42704'),
    ($$catalog_grant(s('hive.hr.pay'), 'ann', 'read')$$, '42704'), ($$catalog_grants(d('hive.hr'))$$, '42704'),
    ($$catalog_grant('mcp:space:(postgres,"a.lake",hive)', 'ann', 'read')$$, '42704'),
    ($$catalog_set_space_owners(d('hive.hr.pay'), '{ann}')$$, '22023'), ($$catalog_set_space_owners(s('hive'), NULL)$$, '22023'),
    ($$catalog_set_space_owners(s('hive'), '{nobody}')$$, '42704'), ($$catalog_request_access(s('hive'), 'read', ' ')$$, '22023'),
    ($$catalog_request_access(s('hive'), 'read', repeat('x', 4001))$$, '54000'),
    ('catalog_decide_access(NULL, true)', '22023'), ('catalog_decide_access(1, NULL)', '22023'), ('catalog_decide_access(-1, true)', '42704')
) AS c (call, state);

-- What invalidates a backend's cached rights.  A rollback would undo pgTAP's record of a test, so the result
-- from inside the savepoint is saved in a variable.
SAVEPOINT granting;
SELECT catalog_grant(s('ice'), 'bob', 'read') AS a \gset
SET ROLE bob;
SELECT seen() AS inside \gset
ROLLBACK TO granting;
SET ROLE bob;
SELECT is(ARRAY[:'inside', seen()], '{events new orders refunds,new orders refunds}', 'a grant that is rolled back ends');
RESET ROLE;
SELECT catalog_revoke(d('hive.sales.orders'), 'ann') AS a \gset
GRANT staff TO ann;
SET ROLE ann;
SELECT is(seen(), 'orders', 'a right held through a group');
RESET ROLE;
REVOKE team FROM ann;
SET ROLE ann;
SELECT is(seen(), '', 'ends with the membership');
RESET ROLE;
SELECT catalog_alter_connection('open', '{"governed": true}') AS a \gset
SET ROLE ann;
SELECT is_empty('TABLE catalog.datasets', 'a connection that becomes governed hides its datasets');

SET ROLE bob;
SELECT catalog_request_access(s('hive.sales'), 'curate', 'why') AS orphan \gset
RESET ROLE;
DROP ROLE bob;
CREATE ROLE bob IN ROLE staff;
SET ROLE bob;
SELECT is(seen(), '', 'a role that is created again inherits no grant');
SELECT is_empty('TABLE catalog.access_requests', 'and no request');
RESET ROLE;
SELECT throws_ok(format('SELECT catalog_decide_access(%s, true)', :orphan), '55000', NULL, 'which cannot be approved');
SELECT is(catalog_fetch(s('hive.sales')) -> 'grants', '[]', 'its grant is not shown as one');
SELECT results_eq('SELECT grantee, lapsed_role FROM catalog.grants WHERE lapsed_role IS NOT NULL', $$VALUES (NULL, 'bob')$$, 'but as lapsed');
SELECT is(catalog_revoke(s('hive.sales'), 'bob') -> 'changed', 'true', 'until it is revoked');

-- This is the name that pg_get_userbyid() gives for the role once it is dropped.
CREATE ROLE temporary_role;
SELECT format('unknown (OID=%s)', 'temporary_role'::regrole::oid) AS odd_name \gset
ALTER ROLE temporary_role RENAME TO :"odd_name";
SELECT catalog_grant(s('ice'), :'odd_name', 'read') AS a \gset
DROP ROLE :"odd_name";
SELECT is((SELECT lapsed_role FROM catalog.grants WHERE ref = s('ice')), :'odd_name', 'a dropped role lapses whatever its name');
SELECT catalog_revoke(s('ice'), :'odd_name') AS a \gset

-- Grants follow a move, and its rollback.
CREATE VIEW held AS
SELECT string_agg(format('%s %s %s', array_to_string((mcp_ref_path(ref))[2:], '.'), grantee, level), ', ' ORDER BY ref, grantee) AS list
FROM (SELECT ref, grantee, level FROM catalog.grants UNION ALL SELECT space, owner, 'owner' FROM catalog.space_owners) g
WHERE grantee <> 'stranger';
SELECT catalog_set_persona('staff', '{staff}', '{*}', capabilities => '{curate}') AS a,
       catalog_register('a.lake', '{"path": ["hive", "sales2", "orders"]}') AS b,
       catalog_grant(d('hive.sales.orders'), 'bob', 'manage') AS c, catalog_grant(d('hive.sales2.orders'), 'bob', 'curate') AS d \gset
SET ROLE bob;
SELECT throws_ok($$SELECT catalog_move(d('hive.sales.orders'), d('hive.sales2.orders'))$$, '42501', NULL, 'a move needs "manage" on both references');
RESET ROLE;
SELECT catalog_move(s('hive.sales'), s('hive.sales2')) -> 'changeset_id' AS moved \gset
SELECT is(list, 'sales2.orders bob manage, sales2.orders team discover, sales2 olga owner', 'grants and owners move, and the higher level stays') FROM held;
SELECT is((SELECT count(*) FROM catalog.audit WHERE action = 'move_grant'), 3::bigint, 'each is audited');
SELECT catalog_revoke(d('hive.sales2.orders'), 'team') AS a, catalog_rollback(:moved) -> 'changeset_id' AS unmoved \gset
SELECT is(list, 'sales.orders bob manage, sales2.orders bob curate, sales olga owner', 'they move back, but for one revoked since') FROM held;
SELECT catalog_rollback(:unmoved) AS a \gset
SELECT is(list, 'sales2.orders bob manage, sales2 olga owner', 'rolling back the rollback moves them again') FROM held;

SELECT catalog_drop_connection('a.lake') AS a,
       catalog_add_connection('a.lake', 'trino', '{"url": "https://127.0.0.1:9", "paused": true, "governed": true}') AS b \gset
SELECT is_empty('SELECT FROM catalog.grants UNION ALL SELECT FROM catalog.space_owners UNION ALL SELECT FROM catalog.access_requests',
                'a dropped connection loses its rights');
SELECT is((SELECT jsonb_array_length(before) FROM catalog.audit WHERE action = 'drop_grants'), 3, 'which the audit records');

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
