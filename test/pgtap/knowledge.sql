-- Tests knowledge pages and their citations, insights and memories.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

CREATE FUNCTION public.cited(body text) RETURNS jsonb LANGUAGE sql
BEGIN ATOMIC
    SELECT catalog_write_page(jsonb_build_object('slug', 'p', 'title', 'P', 'body', body));
    SELECT (f -> 'references') || (f -> 'unresolved_references') FROM catalog_fetch('mcp:knowledge_page:p') AS f;
END;

SELECT declare('sales."a (b), ""c"".d"', 'x_y') AS a, catalog_define('glossary_term', '{"name": "Net"}') AS net,
       catalog_define('tag', '{"name": "Gold Tier"}') AS b, catalog_define('tag', '{"name": "pii"}') AS c \gset

-- Citations in ordinary Markdown.
SELECT is(cited(format(markdown, written)), jsonb_build_array(stored), to_json(format(markdown, written))::text)
FROM (VALUES (d('sales.orders')::text, d('sales.orders')::text), (c('sales."a (b), ""c"".d"', 'x_y')::text, c('sales."a (b), ""c"".d"', 'x_y')::text),
             ('mcp:glossary_term:net', :'net'), ('mcp:tag:PII', 'mcp:tag:pii'), ('mcp:tag:"Gold Tier"', 'mcp:tag:Gold Tier'),
             ('urn:li:dataset:(urn:li:dataPlatform:trino,a.b,PROD)', 'urn:li:dataset:(urn:li:dataPlatform:trino,a.b,PROD)')) AS r (written, stored),
     unnest(ARRAY['%s', 'See %s.', '(see %s)', '[%s]', '[the table](%s).', '`%s`', '**%s**,', '_%s_', '<%s>', '| %s|', E'- %s\r\n- x',
                  'Is it %s?', '%s''s rows', '“%s”', '見る%s。', '%s—really', E'```\nSELECT catalog_fetch(''%s'');\n```']) AS markdown;
SELECT is(cited('`mcp:tag:Gold Tier`'), '["mcp:tag:Gold Tier"]', 'in backticks a name may have spaces');
SELECT is(cited('"mcp:tag:pii" and mcp:glossary\_term:net'), jsonb_build_array('mcp:tag:pii', :'net'), 'quotes around it, and an editor''s escapes');
SELECT is(cited(format('[link](%s).', regexp_replace(ref::text, '[()]', '\\\&', 'g'))), jsonb_build_array(ref), 'and its escaped brackets: ' || ref::text)
FROM unnest(ARRAY[d('sales.orders'), d('sales."a (b), ""c"".d"')]) AS ref;
SELECT is(cited('The mcp: scheme, xmcp:tag:no, mcp:tag:<name> and mcp\:tag:no'), '[]', 'text that only resembles a citation cites nothing');
SELECT is(cited(format('%s, %s', s('sales'), s('sales'))), jsonb_build_array(s('sales')), 'a space that is cited twice is listed once');
SELECT throws_ok($$SELECT cited('mcp:dataset:(registered,lake,nope).')$$, '42704', 'dataset "mcp:dataset:(registered,lake,nope)" does not exist');
SELECT throws_ok($$SELECT cited('mcp:domain:nope')$$, '42704', 'domain "mcp:domain:nope" does not exist');
SELECT throws_ok($$SELECT cited('mcp:dataset:(registered,lake,sales.orders and so on')$$, '22P02', NULL, 'a malformed citation');
SELECT throws_ok($$SELECT catalog_write_page('{"slug": "q", "title": "Q", "references": ["mcp:call:999"]}')$$, '42704', NULL, 'listed ones are checked too');
SELECT throws_ok($$SELECT catalog_write_page('{"slug": "q"}')$$, '22023', '"title" is missing or empty');
SELECT throws_ok($$SELECT cited(repeat('x', 1048577))$$, '54000', NULL, 'a body past the limit');

-- Versions.
SELECT catalog_write_page(jsonb_build_object('title', 'Pay & Orders', 'body', format('%s %s', c('hr.pay', 'salary'), d('sales.refunds')),
                                             'references', ARRAY[d('sales.orders'), d('hr.pay')])) AS page \gset
SELECT catalog_fetch(:'page') AS first, clock_timestamp() AS then \gset
SELECT is(catalog_write_page('{"slug": "pay-orders", "body": "None"}'), :'page', 'the slug names the page');
SELECT is(catalog_fetch(:'page') - '{ref,entity,slug,summary,created_at,created_by,written_at,written_by}'::text[],
          jsonb_build_object('title', 'Pay & Orders', 'body', 'None', 'version', 2, 'references', ARRAY[d('sales.orders'), d('hr.pay')],
                             'references_withheld', 0, 'unresolved_references', '[]'::jsonb),
          'a new body keeps the listed references, and drops those of the old body');
SELECT is(catalog_fetch(:'page', :'then'), :'first', 'as_of gives an earlier version');
SELECT undo(latest()) AS a \gset
SELECT is(catalog_fetch(:'page') -> 'references', :'first'::jsonb -> 'references', 'and a rollback restores it');

-- A reader who may not see all that the page cites.
CREATE ROLE reader; CREATE ROLE other; CREATE ROLE curator; CREATE ROLE payroll; CREATE ROLE nobody;
SELECT catalog_set_persona('readers', '{reader,other}', '{*}') AS a,
       catalog_set_persona('curators', '{curator,payroll}', '{*}', capabilities => '{curate}') AS b,
       catalog_alter_connection('lake', '{"governed": true}') AS c, catalog_grant(s('hr'), 'payroll', 'curate') AS d \gset
SELECT count(catalog_grant(s('sales'), role, 'curate')) AS a FROM unnest('{reader,other,curator}'::text[]) AS role \gset
SET ROLE reader;
SELECT is(ARRAY[f -> 'references', f -> 'references_withheld'], ARRAY[jsonb_build_array(d('sales.orders'), d('sales.refunds')), '2'],
          'a reader gets the visible references, and a count of the rest') FROM catalog_fetch(:'page') AS f;
SELECT throws_ok($$SELECT cited('x')$$, '42501', NULL, 'a reader cannot write a page');
SET ROLE curator;
SELECT throws_ok($$SELECT cited(d('hr.pay')::text)$$, '42704', NULL, 'a hidden dataset cannot be cited');
SELECT throws_ok($$SELECT catalog_write_page(jsonb_build_object('slug', 'pay-orders', 'references', ARRAY[d('hr.pay')]))$$, '42704', NULL,
                 'editing a page that lists a hidden dataset does not confirm a guess at its name');
SELECT catalog_write_page(jsonb_build_object('ref', :'page', 'references', '[]'::jsonb, 'body', (catalog_fetch(:'page') ->> 'body') || '!')) AS a \gset
RESET ROLE;
SELECT is(catalog_fetch(:'page') -> 'references', jsonb_build_array(d('hr.pay'), c('hr.pay', 'salary'), d('sales.refunds')),
          'an editor loses none of the citations that are hidden from them');
SELECT catalog_delete_definition(:'page') AS a \gset
SELECT results_eq('SELECT slug FROM catalog.pages', ARRAY['p'], 'a page can be deleted');

-- Insights.
CREATE FUNCTION public.roles_that_see(ref mcp_ref) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    name text;
    names text[];
BEGIN
    FOREACH name IN ARRAY '{reader,other,curator,payroll,nobody,postgres}'::text[] LOOP
        PERFORM set_config('role', name, true);
        IF catalog_fetch(ref) IS NOT NULL THEN names := names || name; END IF;
    END LOOP;
    RESET ROLE;
    RETURN array_to_string(names, ' ');
END
$$;
SET ROLE nobody;
SELECT throws_ok($$SELECT catalog_capture('{"text": "x"}')$$, '42501', NULL, 'capturing takes a persona');
SET ROLE reader;
SELECT catalog_capture(jsonb_build_object('entity', 'insight', 'text', 'total is in cents', 'refs', '["urn:li:tag:x"]'::jsonb,
           'suggested_changes', jsonb_build_array(change('update_description', 'Cents') || jsonb_build_object('ref', c('sales.orders', 'total'))))) AS insight,
       catalog_capture('{"text": "wrong"}') AS wrong, catalog_capture('{"entity": "memory", "text": "mine"}') AS memory \gset
SELECT is(ARRAY[f -> 'status', f -> 'refs', f -> 'unresolved_refs'],
          ARRAY['"pending"', jsonb_build_array(c('sales.orders', 'total')), '["urn:li:tag:x"]'], 'an insight begins as pending')
FROM catalog_fetch(:'insight') AS f;
SELECT throws_ok(format($$SELECT catalog_review(%L, 'approve')$$, :'insight'), '42501', NULL, 'its author cannot approve it');
SELECT throws_ok(format('SELECT catalog_capture(%L)', record), state::char(5), NULL, record)
FROM (VALUES ('{}', '22023'), ('{"text": "x", "entity": "page"}', '22023'), ('{"text": "x", "refs": ["x"]}', '22P02'),
             ('{"text": "x", "refs": ["mcp:dataset:(registered,lake,hr.pay)"]}', '42704'),
             (format('{"text": "x", "refs": ["%s"]}', :'memory'), '22023'),
             ('{"text": "x", "suggested_changes": [{"change_type": "nope"}]}', '22023')) AS t (record, state);
RESET ROLE;
SELECT is(roles_that_see(:'insight'), 'reader curator postgres', 'only its author and its curators see it');
SELECT is(roles_that_see(:'memory'), 'reader', 'a memory is its author''s alone');

CREATE FUNCTION public.apply_insight(ref mcp_ref) RETURNS bigint LANGUAGE sql
RETURN (catalog_apply(NULL, catalog_fetch(ref) -> 'suggested_changes', jsonb_build_object('insight_ids', ARRAY[ref])) ->> 'changeset_id')::bigint;
SET ROLE payroll;
SELECT throws_ok(format($$SELECT catalog_review(%L, 'approve')$$, :'insight'), '42704', NULL, 'to another curator it does not exist');
SET ROLE curator;
SELECT throws_ok(format('SELECT apply_insight(%L)', :'insight'), '55000', format('insight "%s" is pending, not approved', :'insight'));
SELECT throws_ok(format($$SELECT catalog_review(%L, 'aprove')$$, :'insight'), '22023', NULL, 'an unknown decision');
SELECT is(catalog_review(:'wrong', 'reject', 'No') ->> 'status', 'rejected', 'one is rejected');
SELECT throws_ok(format('SELECT apply_insight(%L)', :'wrong'), '55000', NULL, 'and cannot be applied');
SELECT throws_ok(format($$SELECT catalog_review(%L, 'approve')$$, :'wrong'), '55000', NULL, 'or reviewed again');
SELECT is(catalog_review(:'insight', 'approve') ->> 'reviewed_by', 'curator', 'one is approved');
SELECT apply_insight(:'insight') AS applied \gset
SELECT results_eq(format('SELECT status, changeset_id FROM catalog.insights WHERE ref = %L', :'insight'),
                  format($$VALUES ('applied', %s::bigint)$$, :applied), 'and applied by the apply that names it');
RESET ROLE;
SELECT is(roles_that_see(:'insight'), 'reader other curator postgres', 'then all who see what it is about see it');
SELECT undo(:applied) AS undone \gset
SELECT is(catalog_fetch(:'insight') ->> 'status', 'pending', 'a rollback returns it to pending');
SELECT is(roles_that_see(:'insight'), 'reader curator postgres', 'after the rollback, only its author and its curators see it');
SELECT undo(:undone) AS a \gset
SELECT is(catalog_fetch(:'insight') ->> 'status', 'applied', 'a rollback of that applies it again');

SELECT catalog_review(catalog_capture('{"text": "nothing to change"}'), 'approve') ->> 'ref' AS idle \gset
SELECT apply_insight(:'idle') AS applied \gset
SELECT is(catalog_fetch(:'idle') ->> 'status', 'applied', 'an apply that changes nothing still applies its insight');
SELECT undo(:applied) AS a \gset
SELECT is(catalog_fetch(:'idle') ->> 'status', 'pending', 'and can be rolled back');

SELECT :applied AS first, catalog_review(:'idle', 'approve') AS a \gset
SELECT apply_insight(:'idle') AS applied \gset
SELECT throws_ok(format('SELECT undo(%s)', :first), '55000', NULL, 'an apply that was rolled back cannot be rolled back again after another applies its insight');

SELECT declare('sales.old', 'id') AS a, declare('sales.new', 'id') AS b \gset
SELECT catalog_capture(jsonb_build_object('text', 'x', 'refs', d('sales.orders'), 'suggested_changes', ARRAY[
           change('add_tag', 'x') || jsonb_build_object('ref', c('sales.old', 'id')), change('add_tag', 'y')])) AS early \gset
SELECT catalog_fetch(:'early') -> 'suggested_changes' AS suggested, catalog_move(d('sales.old'), d('sales.new')) ->> 'changeset_id' AS moved \gset
SELECT is(catalog_fetch(:'early') -> 'suggested_changes', replace(:'suggested', 'sales.old', 'sales.new')::jsonb, 'a suggested change follows a rename');
SELECT undo(:moved) AS a \gset
SELECT is(catalog_fetch(:'early') -> 'suggested_changes', :'suggested', 'rolling the move back restores the suggested change');

SELECT throws_ok(format('SELECT catalog_forget(%L)', :'memory'), '42704', NULL, 'an administrator cannot delete a memory');
SET ROLE reader;
SELECT catalog_forget(:'memory') AS a, catalog_capture('{"entity": "memory", "text": "kept"}') AS b \gset
SELECT results_eq('SELECT text FROM catalog.memories', ARRAY['kept'], 'its author can');
RESET ROLE;
DROP ROLE reader;
CREATE ROLE reader;
SELECT catalog_set_persona('readers', '{reader}', '{*}') AS a \gset
SET ROLE reader;
SELECT is_empty('TABLE catalog.memories', 'a new role with the same name does not get the old one''s memories');
RESET ROLE;

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
