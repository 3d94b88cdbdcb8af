-- Tests creating, changing and deleting glossary nodes and terms, domains, tags and data products.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

CREATE FUNCTION pg_temp.edit(ref mcp_ref, fields jsonb) RETURNS bigint LANGUAGE sql
BEGIN ATOMIC
    SELECT catalog_define(mcp_ref_entity(ref), fields || jsonb_build_object('ref', ref));
    SELECT latest();
END;

-- Names and slugs.
SELECT catalog_define('glossary_node', '{"name": "Finance"}') AS finance,
       catalog_define('glossary_term', '{"name": " Net Revenue (EU) ", "related_terms": ["ARPU"], "synonyms": ["a", "a"]}') AS revenue \gset
SELECT put(d('sales.orders'), 'add_glossary_term', 'net-revenue-eu') AS carried \gset
SELECT is(catalog_fetch('mcp:glossary_term:net-revenue-eu'), catalog_fetch(:'revenue'), 'a slug fetches what the id does');
SELECT is(catalog_fetch(replace(:'revenue', 'glossary_term', 'domain')), NULL, 'a term''s id does not fetch a domain');
SELECT pg_temp.edit(:'revenue', '{"name": "Turnover"}') AS renamed \gset
SELECT is(val(d('sales.orders'), 'glossary_terms'), jsonb_build_array(jsonb_build_object('ref', :'revenue', 'name', 'Turnover')),
          'a rename changes no reference, and shows wherever the term is carried');
SELECT is(catalog_fetch('mcp:glossary_term:net-revenue-eu') -> 'synonyms', '["a"]', 'a rename keeps the slug, and the fields that were not given');
SELECT is(pg_temp.edit(:'revenue', '{"name": "Turnover"}'), :renamed::bigint, 'repeating an edit writes no version');
SELECT throws_ok($$SELECT catalog_define('glossary_term', '{"name": "TURNOVER"}')$$, '55000', 'glossary term "TURNOVER" already exists');
SELECT is(catalog_fetch(catalog_define('glossary_term', '{"name": "Turnover", "parent": "Finance"}')) ->> 'slug', 'turnover',
          'under another node the name is free');
SELECT throws_ok($$SELECT put(d('hr.pay'), 'add_glossary_term', 'Turnover')$$, '22023', 'change 1: 2 glossary terms are named "Turnover"');
SELECT throws_ok(format($$SELECT pg_temp.edit(%L, '{"slug": "turnover"}')$$, :'revenue'), '55000', 'another glossary term has the slug "turnover"');
SELECT is(catalog_fetch(catalog_define('domain', jsonb_build_object('name', name))) ->> 'slug', slug, format('the slug of %L', name))
FROM (VALUES ('2024', 'domain-2024'), ('?!', 'domain'), ('R&D', 'r-d'), ('R+D', 'r-d-2'), ('Größe 売上', 'größe-売上')) AS t (name, slug);
SELECT is(catalog_fetch(:'revenue') #> '{related_terms,0}', '{"ref": null, "name": "ARPU"}', 'a related term need not be defined');
SELECT catalog_define('glossary_term', '{"name": "arpu"}') AS arpu \gset
SELECT is(catalog_fetch(:'revenue') #>> '{related_terms,0,ref}', :'arpu', 'a related term is found once it is defined');

SELECT throws_ok(format('SELECT catalog_define(%L, %L)', entity, definition), state::char(5), message, definition)
FROM (VALUES
    ('glossary_terms', '{}', '22023', 'unknown entity "glossary_terms": did you mean "glossary_term"?'),
    ('domain', '[]', '22023', '"definition" must be a JSON object'),
    ('domain', '{}', '22023', '"name" is missing or empty'),
    ('domain', '{"name": "x", "synonyms": []}', '22023', NULL),
    ('domain', '{"name": "x", "slug": "12"}', '22023', 'invalid slug "12"'),
    ('domain', '{"name": "x", "slug": "a.b"}', '22023', 'invalid slug "a.b"'),
    ('domain', '{"name": "x", "slug": "r-d"}', '55000', 'another domain has the slug "r-d"'),
    ('domain', '{"name": "x", "parent": "Finance"}', '42704', 'domain "Finance" does not exist'),
    ('domain', '{"name": "x", "owners": [null]}', '22023', '"owners" is missing or empty'),
    ('domain', '{"ref": "mcp:domain:nope"}', '42704', 'domain "mcp:domain:nope" does not exist'),
    ('domain', '{"ref": "mcp:glossary_term:arpu"}', '22023', '"mcp:glossary_term:arpu" is not a domain'),
    ('glossary_term', '{"name": "x", "status": "aproved"}', '22023', 'unknown status "aproved": did you mean "approved"?'),
    ('glossary_term', '{"name": "x", "mappings": ["mcp:dataset:(registered,lake,nope)"]}', '42704', NULL),
    ('data_product', '{"name": "x", "assets": ["mcp:domain:r-d"]}', '22023', NULL),
    ('data_product', '{"name": "x", "documentation": "javascript:alert(1)"}', '22023', '"documentation" must be an http or https address'),
    ('data_product', '{"name": "x", "sla": {"qualityScore": 1}}', '22023', 'unknown key of "sla" "qualityScore": did you mean "quality_score"?'),
    ('tag', '{"name": "x", "parent": "Finance"}', '22023', 'a tag has no parent')
) AS t (entity, definition, state, message);

-- A term's lifecycle.
SELECT is(catalog_fetch(:'arpu') ->> 'status', 'draft', 'a term begins as a draft');
CREATE ROLE steward;
SELECT catalog_set_persona('stewards', '{steward}', '{*}', capabilities => '{curate}') AS a, clock_timestamp() AS drafted \gset
SET ROLE steward;
SELECT count(catalog_define('glossary_term', jsonb_build_object('ref', :'arpu', 'status', status))) AS a
FROM unnest('{review,Approved,deprecated}'::text[]) AS status \gset
RESET ROLE;
SELECT pg_temp.edit(:'arpu', '{"description": "Per user"}') AS described \gset
SELECT is(catalog_fetch(:'arpu') ->> 'status_changed_by', 'steward', 'a fetch says who changed the status');
SELECT cmp_ok((catalog_fetch(:'arpu') ->> 'status_changed_at')::timestamptz, '>', :'drafted', 'a fetch says when the status changed');
SELECT results_eq(format($$SELECT value #>> '{}' FROM catalog_history(%L) WHERE aspect = 'status'$$, :'arpu'),
                  ARRAY['deprecated', 'approved', 'review', 'draft'], 'the history has each step');
SELECT is(catalog_fetch(:'arpu', :'drafted') ->> 'status', 'draft', 'as_of gives the earlier status');

-- Cycles.
SELECT catalog_define('domain', '{"name": "A"}') AS a, catalog_define('domain', '{"name": "B", "parent": "A"}') AS b,
       catalog_define('domain', '{"name": "C", "parent": "B"}') AS c \gset
SELECT throws_ok(format($$SELECT pg_temp.edit('mcp:domain:a', '{"parent": "%s"}')$$, parent), '22023',
                 'domain "A" cannot lie under itself: that would be a cycle', 'A under ' || parent)
FROM unnest('{A,B,C}'::text[]) AS parent;
SELECT pg_temp.edit('mcp:domain:b', '{"parent": null}') AS freed, pg_temp.edit('mcp:domain:a', '{"parent": "C"}') AS a \gset
SELECT throws_ok(format('SELECT undo(%s)', :freed), '22023', NULL, 'a rollback that would make a cycle is refused');

-- Tags.
SELECT put(d('sales.orders'), 'add_tag', 'Gold Tier') AS tagged, put(c('hr.pay', 'salary'), 'add_tag', 'mcp:tag:GOLD TIER') AS a \gset
SELECT is(val(c('hr.pay', 'salary'), 'tags'), '["Gold Tier"]', 'a tag matches in any case, and keeps its spelling');
SELECT is(catalog_define('tag', '{"name": "gold tier", "display_name": "Gold"}'), 'mcp:tag:Gold Tier', 'defining an existing tag changes that tag');
SELECT undo(latest()) AS a \gset
SELECT is(catalog_fetch('mcp:tag:gold tier') -> 'display_name', 'null', 'and a rollback of that leaves the tag');
SELECT throws_ok($$SELECT pg_temp.edit('mcp:tag:Gold Tier', '{"name": "Silver"}')$$, '22023', 'a tag''s name never changes');
SELECT undo(undo(:tagged)) AS a \gset
SELECT is(catalog_fetch('mcp:tag:gold tier') -> 'members', jsonb_build_array(c('hr.pay', 'salary'), d('sales.orders')),
          'its first use can be rolled back while others carry it');

-- Deleting.
SELECT everything() AS before, clock_timestamp() AS alive \gset
SELECT throws_ok($$SELECT catalog_delete_definition('mcp:tag:gold tier')$$, '55000', 'tag "Gold Tier" is in use by 2 entities');
SELECT throws_ok(format('SELECT catalog_delete_definition(%L)', :'finance'), '55000', 'glossary node "Finance" is in use by 1 entity');
SELECT is(catalog_delete_definition(ref, true) -> 'uses_removed', uses, 'forced: ' || ref::text)
FROM (VALUES ('mcp:tag:gold tier'::mcp_ref, '2'::jsonb), (:'revenue', '1'), (:'finance', '1'), (:'arpu', '0')) AS t (ref, uses);
SELECT is(catalog_fetch(d('sales.orders')) -> 'aspects', '{}', 'force removes a definition from all that uses it');
SELECT is(catalog_fetch('mcp:glossary_term:turnover') -> 'parent', 'null', 'force leaves its children without a parent');
SELECT is(catalog_fetch(:'revenue'), NULL, 'a deleted term cannot be fetched');
SELECT is(catalog_fetch('mcp:tag:Gold Tier'), NULL, 'a deleted tag cannot be fetched');
SELECT isnt(catalog_fetch('mcp:tag:Gold Tier', :'alive'), NULL, 'as_of still finds a deleted tag');
SELECT throws_ok(format('SELECT catalog_delete_definition(%L)', :'revenue'), '42704', NULL, 'it cannot be deleted twice');
SELECT throws_ok($$SELECT catalog_delete_definition(d('hr.pay'))$$, '22023', NULL, 'a dataset is no definition');
SELECT throws_ok(format($$SELECT catalog_rollback_change(max(change_id)) FROM catalog_history(%L) WHERE aspect = 'description'$$, :'arpu'),
                 '55000', 'glossary term "arpu" is deleted', 'a rollback cannot restore an aspect of a deleted definition');
SELECT count(undo(id)) AS a FROM (SELECT id FROM catalog.changesets WHERE action = 'delete' ORDER BY id DESC) deletions \gset
SELECT is(everything() - 'mcp:tag:Gold Tier definition', :'before'::jsonb - 'mcp:tag:Gold Tier definition', 'rollbacks restore it all');
SELECT is(catalog_fetch('mcp:glossary_term:net-revenue-eu') ->> 'ref', :'revenue', 'a restored term has the same id and slug');

SELECT put(d('hr.pay'), 'add_tag', 'Old') AS a, put(d('hr.pay'), 'remove_tag', 'Old') AS removal,
       catalog_delete_definition('mcp:tag:old') AS b \gset
SELECT throws_ok(format('SELECT undo(%s)', :removal), '55000', 'tag "Old" is deleted', 'a rollback cannot restore a use of a deleted definition');
SELECT put(d('hr.pay'), 'add_tag', 'OLD') AS a \gset
SELECT is(catalog_fetch('mcp:tag:old') ->> 'name', 'OLD', 'a deleted tag''s name is free in any spelling');
SELECT catalog_delete_definition('mcp:tag:old', true) AS a, put(d('hr.pay'), 'add_tag', 'Old') AS b \gset
SELECT is(catalog_fetch('mcp:tag:OLD') ->> 'member_count', '1', 'a deleted tag can be used again in its old spelling');

SELECT catalog_define('domain', '{"name": "New"}') AS a \gset
SELECT latest() AS created, put(d('hr.pay'), 'set_domain', 'New') AS used, put('mcp:domain:new', 'add_owner', 'o') AS owned \gset
SELECT throws_ok(format('SELECT undo(%s)', :created), '55000', 'domain "New" is in use by 1 entity', 'a creation cannot be rolled back while the definition is in use');
SELECT undo(:used) AS a \gset
SELECT throws_ok(format('SELECT undo(%s)', :created), '55000', format('cannot delete domain "New" while changeset %s still stands', :owned));
SELECT undo(:owned) AS a, undo(:created) AS b \gset
SELECT is(catalog_fetch('mcp:domain:new'), NULL, 'a creation can be rolled back after its uses and later changes are');

-- Members, in pages.
SELECT declare('wide', VARIADIC ARRAY(SELECT 'c' || n FROM generate_series(100, 349) n)) AS a \gset
SELECT catalog_apply(d('wide'), jsonb_agg(change('add_tag', 'many', 'column:c' || n))) AS a FROM generate_series(100, 349) n \gset
SELECT is(ARRAY[jsonb_array_length(f -> 'members'), (f ->> 'member_count')::int], '{100,250}', 'a fetch has the first members, and their count')
FROM catalog_fetch('mcp:tag:many') AS f;
SELECT results_eq($$SELECT mcp_ref_column(m.ref) FROM generate_series(0, 200, 100) AS skip, catalog_members('mcp:tag:many', 100, skip) m$$,
                  $$SELECT 'c' || n FROM generate_series(100, 349) n$$, 'catalog_members() has them all');
SELECT throws_ok($$SELECT catalog_members('mcp:tag:many', -1)$$, '22023', 'max_results must be 0 or more');

SELECT catalog_define('tag', '{"name": "back", "display_name": "Back"}') AS a \gset
SELECT catalog_delete_definition('mcp:tag:back') ->> 'changeset_id' AS deletion \gset
SELECT put(d('sales.orders'), 'add_tag', 'back') AS a \gset
SELECT undo(undo(:deletion)) AS a \gset
SELECT is(catalog_fetch('mcp:tag:back') -> 'display_name', 'null', 'a deleted tag that was used again survives undoing and redoing its deletion');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
