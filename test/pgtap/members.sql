-- Tests the members of definitions, which are listed from an index and counted from stored counts, and the other copies
-- that curation/copies.sql describes.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

-- "lake" is governed, and "pond" is open.  The names "t", "t+" and "t*" sort in another order than their columns do.
SELECT catalog_add_connection('pond', 'registered') AS a, catalog_alter_connection('lake', '{"governed": true}') AS b \gset
SELECT count(declare(format('s%s.t%s', n / 50, n), 'id', 'email')) AS a FROM generate_series(0, 299) n \gset
SELECT count(declare('odd.' || name, 'id', 'email')) AS a FROM unnest('{t,t+,t*,t*x,u,u+}'::text[]) name \gset
SELECT count(catalog_register('pond', jsonb_build_object('path', ARRAY['p' || n]))) AS a FROM generate_series(1, 5) n \gset
SELECT count(put(ref, 'add_tag', 'common')) AS a FROM catalog.datasets \gset
SELECT count(put(ref, 'add_tag', 'common')) AS a FROM catalog.columns WHERE name = 'email' \gset
SELECT catalog_write_page('{"title": "Tags", "body": "See `mcp:tag:common`."}') AS page \gset

CREATE ROLE partly;
SELECT catalog_set_persona('partly', '{partly}', '{*}') AS a \gset
SELECT count(catalog_grant(ref, 'partly', 'read')) AS a
FROM unnest(ARRAY[s('s1'), s('s4'), d('s2.t120'), d('s5.t299'), d('odd.t'), d('odd.t*x'), d('odd.u+')]) ref \gset

-- The right answer, from each entity's own tags.
CREATE FUNCTION tagged() RETURNS text[] LANGUAGE sql AS $$
    SELECT ARRAY(SELECT ref::text COLLATE "C" FROM catalog.datasets WHERE 'common' = ANY (tags)
                 UNION ALL SELECT ref::text FROM catalog.columns WHERE 'common' = ANY (tags) ORDER BY 1) $$;

CREATE FUNCTION by_cursor(after mcp_ref DEFAULT NULL) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    page text[] := ARRAY(SELECT ref::text FROM catalog_members_after('mcp:tag:common', after, 70));
BEGIN
    RETURN CASE WHEN page = '{}' THEN page ELSE page || by_cursor(page[cardinality(page)]) END;
END
$$;

CREATE FUNCTION check_members(what text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    caller text;
    expected text[];
    fetched jsonb;
    listed text[];
    paged text[];
    aspects text[];
    pages text[] := ARRAY(SELECT ref::text FROM catalog.pages);
BEGIN
    FOREACH caller IN ARRAY ARRAY['partly', session_user::text] LOOP
        PERFORM set_config('role', caller, true);
        expected := tagged();
        fetched := catalog_fetch('mcp:tag:common');
        listed := ARRAY(SELECT ref::text FROM catalog_members('mcp:tag:common', 1000, 3));
        paged := by_cursor();
        aspects := ARRAY(SELECT ref::text FROM (SELECT ref FROM catalog.aspects WHERE aspect = 'tags' AND NOT dormant ORDER BY ref LIMIT 1000) up)
                || ARRAY(SELECT ref::text FROM (SELECT ref FROM catalog.aspects WHERE aspect = 'tags' AND NOT dormant ORDER BY ref DESC LIMIT 1000) down);
        RESET ROLE;
        RETURN NEXT is(jsonb_build_array(fetched -> 'member_count', fetched -> 'members', listed, paged, aspects),
                       jsonb_build_array(cardinality(expected), expected[:100], expected[4:] || pages, expected || pages,
                                         expected || ARRAY(SELECT r FROM unnest(expected) WITH ORDINALITY AS u (r, n) ORDER BY n DESC)),
                       format('%s, as %s', what, caller));
    END LOOP;
    RETURN NEXT is_empty('SELECT * FROM catalog_verify()', what || ': nothing is wrong');
END
$$;

SELECT is(cardinality(tagged()), 621, 'the tag has more members than a fetch shows');
SET ROLE partly;
SELECT is(cardinality(tagged()), 215, 'for a reader too');
RESET ROLE;
SELECT check_members('at first');
SELECT cmp_ok(count(*), '<', 150::bigint, 'the 621 writes of counts were merged into fewer rows') FROM catalog_store.member_count;

SELECT put(d('s0.t0'), 'remove_tag', 'common') AS hidden, put(d('s1.t50'), 'remove_tag', 'common') AS shown \gset
SELECT check_members('after removals');
SELECT catalog_apply(NULL, jsonb_build_array(change('add_tag', 'common') || jsonb_build_object('ref', d('s1.t50')),
                                             change('remove_tag', 'common') || jsonb_build_object('ref', d('s0.t1')))) AS a \gset
SELECT check_members('after one changeset took it from a hidden table to a visible one');
SELECT catalog_grant(s('s3'), 'partly', 'read') AS a \gset
SELECT check_members('after a grant');

SELECT put(c('s1.t51', 'email'), 'remove_tag', 'common') AS removal \gset
SELECT count(declare(path, 'id')) AS a FROM unnest('{s0.t2,s1.t51,s1.t52,s1.t53}'::text[]) path \gset
SELECT declare('s1.t53', 'other') AS a, undo(:removal) AS b \gset
SELECT check_members('after columns were dropped, and a rollback tagged one');
SELECT declare('s1.t51', 'id', 'email') AS a, declare('s1.t52', 'id', 'email') AS b \gset
SELECT check_members('after two of them returned');
SELECT declare('s1.narrow', 'id') AS a \gset
SELECT catalog_move(d('s1.t54'), d('s1.narrow')) AS a \gset
SELECT check_members('after a move to a table that never had the column');

-- With fewer tagged columns than datasets that lost one, the columns are checked one by one.
SELECT count(put(ref, 'add_tag', 'rare')) AS a FROM catalog.datasets WHERE path[1] IN ('s3', 's4', 's5') \gset
SELECT put(c('s0.t10', 'email'), 'add_tag', 'rare') AS a, put(c('s0.t11', 'email'), 'add_tag', 'rare') AS b \gset
SELECT declare('s0.t10', 'id') AS a \gset
SELECT is(catalog_fetch('mcp:tag:rare') -> 'member_count', '151', 'one of two columns is dropped');

-- The directory's copies follow each edit.
SELECT catalog_define('domain', '{"name": "Sales"}') AS domain, catalog_define('glossary_node', '{"name": "Money"}') AS node \gset
SELECT catalog_define('glossary_term', '{"name": "Net", "parent": "Money", "domain": "Sales"}') AS term \gset
SELECT catalog_define('glossary_term', jsonb_build_object('ref', :'term', 'status', 'approved', 'parent', NULL)) AS a \gset
CREATE VIEW net AS SELECT concat_ws(' ', parent, domain, status) AS copies FROM catalog.definitions WHERE name = 'Net';
SELECT is((TABLE net), :'domain' || ' approved', 'an edit changes a definition''s row');
SELECT undo(latest()) AS a, catalog_write_page('{"slug": "tags", "summary": "New"}') AS b \gset
SELECT is((TABLE net), concat_ws(' ', :'node', :'domain', 'draft'), 'and so does a rollback');
SELECT is(written_at, (catalog_fetch(ref) ->> 'written_at')::timestamptz, 'a page has the time of its last version') FROM catalog.pages;

-- Rows as a dump of 0.1.0 restores them.
CREATE VIEW listed AS
SELECT a::text FROM catalog.aspects a UNION ALL SELECT d::text FROM catalog.definitions d UNION ALL SELECT p::text FROM catalog.pages p;
CREATE TABLE listed_before AS TABLE listed;
UPDATE catalog_store.aspect SET entity_ref = NULL;
UPDATE catalog_store.link SET member = DEFAULT;
UPDATE catalog_store.definition SET parent = NULL, domain = NULL, status = NULL, written_at = NULL;
DELETE FROM catalog_store.member_count;
SELECT bag_eq('TABLE listed', 'TABLE listed_before', 'the views are right without the copies');
SELECT put(d('s1.t60'), 'remove_tag', 'common') AS a, put(d('s0.t0'), 'add_tag', 'common') AS b \gset
SELECT check_members('without the copies');
SELECT catalog_resume() AS a, catalog_resume() AS b \gset
SELECT check_members('after catalog_resume(), twice');
SELECT is((SELECT count(*) FROM catalog_store.aspect WHERE entity_ref IS NULL) + (SELECT count(*) FROM catalog_store.definition WHERE written_at IS NULL),
          0::bigint, 'which fills the copies');
SELECT is((SELECT count(*) FROM catalog_store.link WHERE member = ''),
          (SELECT count(*) FROM catalog.aspects, jsonb_array_elements(value) WHERE dormant AND aspect = 'tags'), 'but for dropped columns');

SELECT catalog_drop_connection('pond') AS a \gset
SELECT catalog_purge('pond') AS a \gset
SELECT check_members('after a purge');

SELECT throws_ok($$SELECT catalog_members_after('mcp:tag:common', NULL, NULL)$$, '22023', 'max_results must be 0 or more');
SELECT throws_ok($$SELECT catalog_members_after('mcp:tag:none')$$, '42704', 'tag "mcp:tag:none" does not exist');

UPDATE catalog_store.member_count SET members = members + 1 WHERE target = :'node';
UPDATE catalog_store.link SET member = 'mcp:knowledge_page:0' WHERE member = :'page';
UPDATE catalog_store.aspect SET entity_ref = 'mcp:tag:other' WHERE name = 'status';
UPDATE catalog_store.definition SET status = 'review' WHERE name = 'Net';
SELECT set_eq('SELECT problem FROM catalog_verify()',
              ARRAY['wrong count of members', 'link with a wrong member', 'aspect with a wrong reference', 'definition differs from its aspects'],
              'catalog_verify() reports each wrong copy');

SELECT * FROM finish();
ROLLBACK;
