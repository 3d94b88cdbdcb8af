-- Tests that a row or a page of grants, owners, requests or tokens costs about the same number of buffers among ten times as many.
--
-- "crowd" has a grant and a request on every table.  "spread" has them on every hundredth, and "owner" owns the schema that sorts last.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;
\ir lib/buffers.psql

CREATE ROLE crowd;
CREATE ROLE spread;
CREATE ROLE owner;
CREATE FUNCTION public.d(n integer) RETURNS mcp_ref LANGUAGE sql IMMUTABLE
RETURN mcp_dataset('registered', 'lake', ARRAY[CASE WHEN n < 10 THEN 'z' ELSE 's' || (n / 10)::text END, 't' || n::text]);
SELECT catalog_add_connection('lake', 'registered', '{"governed": true}') AS a,
       catalog_set_persona('readers', '{crowd,spread,owner}', '{*}') AS b \gset

CREATE PROCEDURE public.grow(first integer, last integer) LANGUAGE plpgsql AS $$
DECLARE
    start integer;
    role text;
    step integer;
BEGIN
    PERFORM catalog_register('lake', jsonb_agg(jsonb_build_object('path', mcp_ref_path(d(n))))) FROM generate_series(first, last) n;
    PERFORM catalog_set_space_owners(mcp_space('registered', 'lake', (mcp_ref_path(d(n)))[:1]),
                                     ARRAY[CASE n WHEN 0 THEN 'owner' ELSE 'postgres' END])
    FROM generate_series(first, last, 10) n;
    FOR start, role, step IN
        SELECT n, r.name, r.gap FROM generate_series(first, last, 100) n, (VALUES ('spread', 100), ('crowd', 1)) AS r (name, gap) ORDER BY n
    LOOP
        PERFORM catalog_grant(d(n), role, 'read') FROM generate_series(start, start + 99, step) n;
        PERFORM set_config('role', role, true);
        PERFORM catalog_request_access(d(n), 'manage', 'To share it'), catalog_create_token(role, lpad(n::text, 4, '0') || role)
        FROM generate_series(start, start + 99, step) n;
        RESET ROLE;
    END LOOP;
    ANALYZE catalog_store.access_grant, catalog_store.access_request, catalog_store.token, catalog_store.principal;
END
$$;

CREATE TABLE read AS
SELECT role, 'SELECT * FROM ' || source AS query, NULL::bigint AS small
FROM unnest('{postgres,spread,owner}'::text[]) AS role, unnest(ARRAY[
    $$second_page('grants', '{"limit": 2}')$$,
    $$catalog.grants WHERE grantee = 'owner' ORDER BY ref LIMIT 2$$,
    $$catalog.grants WHERE grantee = 'crowd' ORDER BY ref LIMIT 2$$,
    $$catalog.grants WHERE grantee = 'crowd' LIMIT 2$$,
    $$second_page('grants', '{"limit": 2, "grantee": "crowd"}')$$,
    $$catalog.grants WHERE ref = d(0)$$,
    $$catalog.space_owners ORDER BY space LIMIT 1$$,
    $$catalog.space_owners WHERE space = 'mcp:space:(registered,lake,z)'$$,
    $$second_page('access_requests', '{"limit": 2}')$$,
    $$catalog.access_requests WHERE status = 'rejected' ORDER BY id DESC LIMIT 2$$,
    $$catalog.access_requests WHERE ref = d(0) ORDER BY id DESC LIMIT 2$$,
    $$second_page('tokens', '{"limit": 2}')$$,
    $$second_page('tokens', '{"limit": 2, "order": "created_at.desc"}')$$,
    $$catalog.tokens WHERE name = '0000spread'$$,
    $$catalog.personas$$,
    $$catalog_whoami()$$,
    $$catalog_may('curate', d(0))$$,
    $$catalog_can_manage(d(0))$$,
    $$catalog_grants(d(0))$$]) AS source;

-- A manager's page passes over the newer requests that others decide, so "owner" is left out.
INSERT INTO read
SELECT role, $$SELECT second_page('access_requests', '{"limit": 2, "status": "pending", "order": "id.desc"}')$$
FROM unnest('{postgres,spread}'::text[]) AS role;

CALL grow(0, 499);
UPDATE read SET small = buffers(role, query);
CALL grow(500, 4999);

-- The 30 allow for one more level in each index.
SELECT cmp_ok(buffers(role, query), '<=', 2 * small + 30, format('%s: %s', role, query)) FROM read;
SELECT is_empty($$SELECT query FROM read WHERE query !~ 'rejected|grantee = .owner'
                  GROUP BY query HAVING NOT bool_or(finds_something(role, query))$$,
                'the reads find something, unless they are meant not to');

-- Skipping hidden spaces loses no visible one.  Some of these names sort between another name and what is below it.
CREATE TABLE odd AS
SELECT mcp_space('registered', 'lake', path[:depth]) AS space, mcp_dataset('registered', 'lake', path) AS dataset, depth
FROM unnest('{a,a$,a*,a-b,a.b,ab,é}'::text[]) AS database, unnest('{b,b$,b-,bc}'::text[]) AS schema,
     LATERAL (SELECT ARRAY[database, schema, 't']) AS p (path), generate_series(1, 2) AS depth;
SELECT count(catalog_register('lake', jsonb_build_object('path', mcp_ref_path(dataset)))) AS a FROM odd WHERE depth = 1 \gset
SELECT count(catalog_set_space_owners(space, '{postgres}')) AS a FROM odd \gset
CREATE ROLE guest;
SELECT catalog_set_persona('guests', '{guest}', '{*}') AS a \gset

CREATE FUNCTION public.lost_spaces(granted mcp_ref[]) RETURNS SETOF mcp_ref LANGUAGE plpgsql AS $$
DECLARE
    spaces CONSTANT mcp_ref[] := ARRAY(SELECT space FROM odd);
BEGIN
    PERFORM catalog_grant(ref, 'guest', 'read') FROM unnest(granted) AS ref;
    SET ROLE guest;
    RETURN QUERY SELECT space FROM unnest(spaces) AS space WHERE catalog.caller_sees(space)
                 EXCEPT (SELECT space FROM catalog.space_owners ORDER BY space LIMIT 1000);
    RESET ROLE;
    PERFORM catalog_revoke(ref, 'guest') FROM unnest(granted) AS ref;
END
$$;
SELECT is_empty($$SELECT lost_spaces(ARRAY[ref, lead(ref, 5, ref) OVER (ORDER BY md5(ref::text))])
                  FROM (SELECT space FROM odd UNION SELECT dataset FROM odd) AS r (ref)$$, 'every visible space has its owners listed');

SELECT * FROM finish();
ROLLBACK;
