-- Tests catalog_apply and catalog_rollback: which entities take which aspects, bad input, limits, versions and
-- as_of.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

SELECT count(catalog_define(entity, '{"name": "It"}')) AS a
FROM unnest('{glossary_term,glossary_node,domain,data_product,tag}'::text[]) AS entity \gset
SELECT catalog_write_page('{"slug": "it", "title": "It"}') AS a \gset

-- Which aspects each entity takes.
CREATE TEMP TABLE sample (aspect, change) AS VALUES
    ('description', change('update_description', 'x')), ('tags', change('add_tag', 'x')),
    ('glossary_terms', change('add_glossary_term', 'It')), ('owners', change('add_owner', 'x')),
    ('domain', change('set_domain', 'It')), ('custom_properties', change('set_custom_property', 'v', 'k')),
    ('structured_properties', change('set_structured_property', 'v', 'k')),
    ('documentation', change('add_documentation', 'x', 'http://example.com')),
    ('classification', change('set_classification', 'PUBLIC')),
    ('curated_queries', change('add_curated_query', 'q') || '{"query_sql": "SELECT 1"}'),
    ('incidents', change('raise_incident', 'x', 't')), ('context_documents', change('add_context_document', 'x', 't'));
CREATE FUNCTION pg_temp.taken_by(ref mcp_ref) RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(string_agg(aspect, ' ' ORDER BY aspect COLLATE "C"), '') FROM sample
        WHERE catalog_apply(ref, change, '{"dry_run": true}') -> 'resulting_state' ? aspect);
SELECT is(pg_temp.taken_by(d('hr.pay')), (SELECT string_agg(aspect, ' ' ORDER BY aspect COLLATE "C") FROM sample), 'a dataset takes every aspect');
SELECT is(pg_temp.taken_by(c('hr.pay', 'id')),
          'classification custom_properties description documentation domain glossary_terms owners structured_properties tags',
          'a column takes nine aspects');
SELECT is(pg_temp.taken_by('mcp:' || entity || ':it'), 'custom_properties description documentation owners', entity || ' takes four aspects')
FROM unnest('{glossary_term,glossary_node,domain,data_product,tag}'::text[]) AS entity;
SELECT is(pg_temp.taken_by('mcp:knowledge_page:it'), '', 'a page takes none');
SELECT throws_ok($$SELECT put(s('sales'), 'add_tag', 'x')$$, '22023', NULL, 'a space takes no aspect');

-- A bad change after a good one raises an error with its position and SQLSTATE, and nothing is written.
SELECT everything() AS before \gset
SELECT throws_ok(format('SELECT catalog_apply(d(''sales.orders''), %L)', jsonb_build_array(change('add_tag', 'fresh'), bad::jsonb)),
                 state::char(5), 'change 2: ' || message, bad)
FROM (VALUES
    ('7', '22023', '"change" must be a JSON object'),
    ('{}', '22023', '"change_type" is missing or empty'),
    ('{"change_type": "add_tag", "detial": "x"}', '22023', 'unknown key "detial": did you mean "detail"?'),
    ('{"change_type": "add_tag"}', '22023', '"detail" is missing or empty'),
    ('{"change_type": "add_tag", "detail": " "}', '22023', '"detail" is missing or empty'),
    ('{"change_type": "add_tag", "detail": ["a"]}', '22023', '"detail" must be a string'),
    ('{"change_type": "add_tag", "detail": "a\nb"}', '22023', '"detail" must be one line, without control characters'),
    ('{"change_type": "add_tag", "detail": "a", "target": "email"}', '22023', 'this change type takes a "detail" and no "target"'),
    ('{"change_type": "add_tag", "detail": "a", "query_sql": "x"}', '22023', 'add_tag takes no "query_sql"'),
    ('{"change_type": "add_tag", "detail": "a", "column": "nope"}', '42704', 'column "mcp:column:(registered,lake,sales.orders,nope)" does not exist'),
    ('{"change_type": "add_tag", "detail": "a", "ref": "mcp:dataset:(registered,lake,x)"}', '42704', 'dataset "mcp:dataset:(registered,lake,x)" does not exist'),
    ('{"change_type": "add_tag", "detail": "a", "ref": "orders"}', '22P02', 'invalid input syntax for type mcp_ref: "orders"'),
    ('{"change_type": "add_owner", "detail": "a", "ref": "mcp:domain:it", "column": "c"}', '22023', '"mcp:domain:it" has no columns'),
    ('{"change_type": "add_tag", "detail": "a", "expected_version": 1.5}', '22023', '"expected_version" must be a whole number, 0 or more'),
    ('{"change_type": "update_description"}', '22023', '"detail" is missing or empty'),
    ('{"change_type": "add_glossary_term", "detail": "nope"}', '42704', 'glossary term "nope" does not exist'),
    ('{"change_type": "set_domain", "detail": "mcp:glossary_term:it"}', '22023', '"mcp:glossary_term:it" is not a domain'),
    ('{"change_type": "set_structured_property", "target": "k", "detail": [{}]}', '22023', '"detail" must be one or more strings, numbers or booleans'),
    ('{"change_type": "add_curated_query", "detail": "q"}', '22023', '"query_sql" is missing or empty'),
    ('{"change_type": "raise_incident", "target": "column:id"}', '22023', 'raise_incident does not apply to a column'),
    ('{"change_type": "resolve_incident", "target": "1"}', '42704', 'none of the incidents of "mcp:dataset:(registered,lake,sales.orders)" has the id "1"')
) AS t (bad, state, message);
SELECT is(catalog_apply(d('sales.orders'), change('add_tag', 'x', 'column:Email'), '{"dry_run": true}') #>> '{errors,0,hint}',
          'The nearest name is "email".', 'a mistyped column');
SELECT throws_ok($$SELECT catalog_apply(NULL, change('add_tag', 'x'))$$, '22023', 'change 1: it needs a "ref", as the first argument is null');
SELECT throws_ok($$SELECT catalog_apply(d('hr.pay'), NULL)$$, '22023', NULL, 'null changes');
SELECT throws_ok($$SELECT catalog_apply(d('hr.pay'), '[]', '{"dryrun": true}')$$, '22023', 'unknown option "dryrun": did you mean "dry_run"?');
SELECT throws_ok(format($$SELECT put(d('hr.pay'), 'add_documentation', 'x', %L)$$, link), '22023', NULL, 'refused as a link: ' || to_json(link))
FROM unnest(ARRAY['javascript:alert(1)', ' JavaScript:alert(1)//https://a', 'data:text/html,x', 'ftp://a', '//a', 'http://', 'http:///a',
                  'https:a', 'wiki.example.com', E'https://a\nb']) AS link;
SELECT is(everything(), :'before', 'none of that wrote anything');
SELECT is(catalog_fetch('mcp:tag:fresh'), NULL, 'the tag of the failed applies was not created');
SELECT isnt(put(d('hr.pay'), 'add_documentation', NULL, link), NULL, 'taken as a link: ' || link)
FROM unnest(ARRAY['HTTPS://Wiki.example.com', 'http://wiki/Größe der Tabelle?a=1#b', 'https://[::1]:8443/']) AS link;

-- Limits.
SELECT isnt(put(d('hr.pay'), 'update_description', repeat('x', 1048576)), NULL, 'an aspect of 1 MiB is accepted');
SELECT throws_ok($$SELECT put(d('hr.pay'), 'update_description', repeat('x', 1048577))$$, '54000', NULL, 'one byte more is refused');
SELECT throws_ok($$SELECT catalog_apply(d('hr.pay'), jsonb_agg(change('set_custom_property', repeat('x', 1000), 'k' || n)))
                   FROM generate_series(1, 1100) n$$, '54000', NULL, 'small changes that add up to more than 1 MiB are refused');
SELECT is(catalog_apply(d('hr.pay'), jsonb_agg(change('set_custom_property', 'v' || n, 'k' || n % 1000))) -> 'changes_applied',
          '100000', '100,000 changes') FROM generate_series(1, 100000) n;
SELECT throws_ok($$SELECT catalog_apply(d('hr.pay'), jsonb_agg(1)) FROM generate_series(0, 100000)$$, '54000', 'too many changes');

-- Versions.
SELECT put(d('sales.orders'), 'add_tag', 'a') AS first, put(d('sales.orders'), 'add_tag', 'b') AS second \gset
SELECT is(catalog_apply(d('sales.orders'), jsonb_build_array(change('remove_tag', 'a'), change('add_tag', 'A'))) - 'resulting_state',
          '{"changeset_id": null, "aspects_written": 0, "changes_applied": 0}', 'changes that cancel out write no version');
SELECT is(catalog_fetch(d('sales.orders')) #> '{aspects,tags}' #- '{written_at}',
          jsonb_build_object('value', '["a", "b"]'::jsonb, 'version', 2, 'written_by', current_user), 'each write has its version and author');
SELECT throws_ok($$SELECT catalog_apply(d('sales.orders'), change('add_tag', 'c') || '{"expected_version": 1}')$$, '55000', NULL, 'a stale version');
SELECT throws_ok($$SELECT catalog_apply(d('sales.orders'), change('add_tag', 'c') || '{"expected_version": 0}')$$, '55000', NULL, 'expected_version 0 is refused if the aspect has a value');
SELECT lives_ok($$SELECT catalog_apply(d('sales.orders'), change('add_owner', 'c') || '{"expected_version": 0}')$$, 'expected_version 0 is accepted if the aspect has no value');
SELECT isnt(catalog_apply(d('sales.orders'), '{"change_type": "set_custom_property", "column": null, "target": "column:id", "detail": ""}')
            #> '{resulting_state,custom_properties,value,column:id}', NULL, 'if the key "column" is present, a target "column:id" names no column');
SELECT put(d('sales.orders'), 'raise_incident', 'x', 'Late') AS a \gset
SELECT is(put(d('sales.orders'), 'raise_incident', 'x', 'Late'), NULL, 'an open incident is not raised twice');
SELECT put(d('sales.orders'), 'resolve_incident', NULL, val(d('sales.orders'), 'incidents') #>> '{0,id}') AS a,
       put(d('sales.orders'), 'raise_incident', 'x', 'Late') AS b \gset
SELECT is(jsonb_path_query_array(val(d('sales.orders'), 'incidents'), '$[*].status'), '["resolved", "open"]', 'a resolved incident can be raised again');

-- Rolling back.
SELECT throws_ok(format('SELECT undo(%s)', :first), '55000',
                 format('cannot roll back changeset %s while the later changeset %s stands', :first, :second));
SELECT undo(:second) AS second_undone, undo(:first) AS first_undone \gset
SELECT is(val(d('sales.orders'), 'tags'), NULL, 'both changesets can be rolled back, the later one first');
SELECT throws_ok(format('SELECT undo(%s)', :second_undone), '55000',
                 format('cannot roll back changeset %s while the later changeset %s stands', :second_undone, :first_undone));
SELECT undo(:first_undone) AS a, undo(:second_undone) AS b \gset
SELECT is(val(d('sales.orders'), 'tags'), '["a", "b"]', 'rollbacks are rolled back the same way');
SELECT is((SELECT count(*) FROM catalog_history(d('sales.orders')) WHERE aspect = 'tags'), 6::bigint, 'each rollback is a version in the history');
SELECT throws_ok('SELECT undo(-1)', '42704', 'changeset -1 does not exist');
SELECT throws_ok('SELECT catalog_rollback_change(-1)', '42704', 'change -1 does not exist');
SELECT throws_ok('SELECT undo(NULL)', '22023', 'the id cannot be null');

SELECT (catalog_apply(d('sales.refunds'), jsonb_build_array(change('update_description', 'one'), change('add_tag', 'a'),
                                                          change('add_owner', 'o'))) ->> 'changeset_id') AS three \gset
SELECT catalog_rollback_change(change_id) AS a FROM catalog.changes WHERE changeset_id = :three AND aspect = 'tags' \gset
SELECT put(d('sales.refunds'), 'update_description', 'two') AS later \gset
SELECT is(catalog_rollback(:three, '{"skip_conflicts": true}') - '{changeset_id,rolled_back}'::text[],
          jsonb_build_object('aspects_written', 1, 'conflicts', jsonb_build_array(jsonb_build_object(
              'ref', d('sales.refunds'), 'aspect', 'description', 'changeset_id', :later))),
          'skip_conflicts takes back what it can, and lists the rest');
SELECT results_eq($$SELECT aspect, value FROM catalog.aspects WHERE ref = d('sales.refunds')$$,
                  $$VALUES ('description', '"two"'::jsonb)$$, 'the conflicting aspect keeps its later value');

-- Fetching the past with as_of.
SELECT put(c('sales.refunds', 'amount'), 'add_tag', 'money') AS a \gset
SELECT catalog_fetch(d('sales.refunds')) AS was, clock_timestamp() AS then \gset
SELECT put(c('sales.refunds', 'amount'), 'add_tag', 'cents') AS a, put(d('sales.refunds'), 'update_description') AS b,
       put(d('sales.refunds'), 'add_owner', 'new') AS c, declare('sales.refunds', 'id') AS d \gset
SELECT is(catalog_fetch(d('sales.refunds'), :'then'), :'was', 'as_of shows the curation and columns of that time');
SELECT is(catalog_fetch(c('sales.refunds', 'amount'), :'then') #> '{aspects,tags,value}', '["money"]', 'as_of shows the curation of a column that was dropped later');

-- A dropped column.
SELECT is_empty($$SELECT FROM catalog_members('mcp:tag:money')$$, 'a dropped column is not among a tag''s members');
SELECT results_eq($$SELECT dormant FROM catalog.aspects WHERE ref = c('sales.refunds', 'amount')$$, ARRAY[true], 'its aspects are marked dormant');
SELECT is((SELECT count(*) FROM catalog_history(c('sales.refunds', 'amount'))), 2::bigint, 'its history stays readable');
SELECT throws_ok($$SELECT put(c('sales.refunds', 'amount'), 'add_tag', 'x')$$, '42704', NULL, 'it takes no changes');
SELECT declare('sales.refunds', 'amount', 'id') AS a \gset
SELECT is(val(c('sales.refunds', 'amount'), 'tags'), '["money", "cents"]', 'and it returns with the column');

-- Trino ignores letter case.
SELECT catalog_add_connection('t', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}') AS a,
       catalog_register('t', '{"path": ["h", "s", "t"], "columns": [{"name": "c", "type": "int"}]}') AS b,
       put('mcp:dataset:(trino,t,H.S.T)', 'add_tag', 'x', 'column:C') AS c \gset
SELECT is(val('mcp:column:(trino,t,h.s.t,c)', 'tags'), '["x"]', 'an apply finds a Trino column in any letter case');

SET catalog.semantic_provider = noop;
SELECT throws_ok('SELECT ' || call, '55000', NULL, 'without a provider: ' || call)
FROM unnest(ARRAY[$$put(d('hr.pay'), 'add_tag', 'x')$$, 'undo(1)', $$catalog_move(d('hr.pay'), d('sales.orders'))$$,
                  $$catalog_define('tag', '{"name": "x"}')$$, $$catalog_delete_definition('mcp:tag:x')$$,
                  $$catalog_write_page('{"title": "x"}')$$, $$catalog_capture('{"text": "x"}')$$,
                  $$catalog_review('mcp:insight:1', 'approve')$$]) AS call;
SELECT is(catalog_fetch(d('sales.orders')) -> 'aspects', '{}', 'without a provider, a fetch has no aspects');
RESET catalog.semantic_provider;

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
UPDATE catalog_store.aspect SET value = '["z"]' WHERE name = 'tags';
UPDATE catalog_store.definition SET deleted = true WHERE slug IN ('it', 'money');
DELETE FROM catalog_store.changeset WHERE id = :first;
DELETE FROM catalog_store.subject WHERE ref = d('hr.pay');
INSERT INTO catalog_store.subject (ref) VALUES (d('nowhere'));
SELECT set_eq('SELECT problem FROM catalog_verify()',
              ARRAY['aspect differs from its history', 'link differs from its aspect', 'use of a deleted definition',
                    'definition differs from its record', 'change of a missing aspect or changeset',
                    'aspect of a missing subject', 'curation of a missing entity'], 'catalog_verify() finds each kind of damage');

SELECT * FROM finish();
ROLLBACK;
