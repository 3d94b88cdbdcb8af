-- Tests that stored JSON is limited by its printed size and its depth, and that an administrator can delete an insight.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql
\ir lib/large_json.psql
CREATE ROLE reader;
CREATE ROLE curator;
SELECT catalog_set_persona('readers', '{reader}', '{*}') AS a, catalog_set_persona('curators', '{curator}', '{*}', '{}', '{curate,ingest}') AS b \gset

-- The measure agrees with PostgreSQL's own printing.
CREATE TABLE sample AS
WITH scalar (value) AS (
    SELECT (sign || digits || 'e' || exponent)::jsonb
    FROM unnest('{"",-}'::text[]) AS sign, unnest('{0,0.00,1,9.5,12,123.450,9999,10000.0001}'::text[]) AS digits,
         unnest('{-16000,-9,-5,-4,-3,-1,0,1,2,3,4,5,300,131000}'::int[]) AS exponent
    UNION ALL SELECT to_jsonb('é"\/' || chr(n)) FROM generate_series(1, 160) n
    UNION ALL SELECT jsonb_array_elements('[null, true, false, "", [], {}]'))
SELECT shape AS value FROM scalar, unnest(ARRAY[
    value, jsonb_build_array(value), jsonb_build_object(E'a\n', jsonb_build_array(value, '{}'::jsonb, 1), '', '{"b": [[], [2]]}'::jsonb)]) AS shape;
SELECT is_empty($$SELECT left(value::text, 50), size FROM sample, catalog_store.size_of(value) AS size
                  WHERE (printed, indented) <> (octet_length(value::text), octet_length(jsonb_pretty(value)))
                     OR printed > 2 * bytes + 3$$, 'the printed and the indented size are exact');
SELECT results_eq($$SELECT (catalog_store.size_of(value)).depth FROM unnest(ARRAY['1', '[]', '[{"a": []}, 1]', nested(12000)]) AS value$$,
                  ARRAY[0, 1, 3, 12000], 'and so is the depth');

SET ROLE reader;
SELECT throws_ok(format('SELECT catalog_capture(suggestion(%s))', detail), '54000', NULL, 'an insight with ' || detail)
FROM unnest(ARRAY['huge_numbers(8300)', 'huge_numbers(17)', 'nested(12000)', 'nested(98)', 'to_jsonb(repeat(chr(1), 1000000))']) AS detail;
SELECT lives_ok(format('SELECT catalog_capture(suggestion(%s))', detail), 'but one with ' || detail)
FROM unnest(ARRAY['huge_numbers(15)', 'nested(97)', 'to_jsonb(repeat(chr(10), 2000000))']) AS detail;
SELECT catalog_capture(suggestion('"x"')) AS insight, catalog_capture('{"entity": "memory", "text": "Mine"}') AS memory \gset

SET ROLE curator;
SELECT throws_ok(format($$SELECT catalog_review(%L, 'approve', repeat('x', 50000000))$$, :'insight'), '54000',
                 '"note" is too long: it has 50000000 bytes, and the limit is 1048576', 'a review note of 50 MB');
SELECT is(length(catalog_review(:'insight', 'approve', repeat('x', 1048576)) ->> 'review_note'), 1048576, 'but one of 1 MiB');

SELECT throws_ok($$SELECT catalog_apply(d('hr.pay'), property('a', huge_numbers(8300)))$$, '54000', NULL, 'a property that prints as 1 GB');
SELECT throws_like($$SELECT catalog_apply(d('hr.pay'), property('a', huge_numbers(9)))$$, '%structured_properties%too large', 'or as over 1 MiB');
SELECT is(catalog_apply(d('hr.pay'), property('a', huge_numbers(9)), '{"dry_run": true}') #>> '{errors,0,sqlstate}', '54000', 'in a dry run too');
SELECT lives_ok($$SELECT catalog_apply(d('hr.pay'), property('a', huge_numbers(5)))$$, 'a smaller one is accepted');
SELECT throws_like($$SELECT catalog_apply(d('hr.pay'), property('b', huge_numbers(5)))$$, '%too large', 'but two of them add up');
SELECT throws_like($$SELECT catalog_apply(d('sales.orders'), jsonb_agg(property('k' || n, huge_numbers(7))), '{"dry_run": true}')
                     FROM generate_series(1, 300) n$$, '"changes" is too long%', 'and so do the changes of one call');
SELECT isnt(put(d('hr.pay'), 'update_description', repeat(E'"\n', 524288)), NULL, 'escapes do not count against a description');
RESET ROLE;

SELECT throws_ok(format($$SELECT catalog_add_connection('api', 'api', jsonb_build_object('document', %s))$$, document), '54000',
                 '"document" is larger than 64 MiB', 'a schema document that is given as JSON, with ' || cause)
FROM (VALUES ('huge_numbers(600)', 'huge numbers'),
             ($$(repeat('[', 190) || repeat('0,', 100000) || '0' || repeat(']', 190))::jsonb$$, 'deep indentation')) AS t (document, cause);
SELECT throws_ok($$SELECT catalog_update_settings(jsonb_build_object('scan_interval', rpad('1h', 8001)))$$, '54000', NULL, 'a padded duration');
SELECT throws_like($$SELECT catalog_store.audit_record('a', 'b', NULL, huge_numbers(8300))$$, '%too large to store', 'any other stored JSON');
SELECT throws_like($$SELECT catalog_store.audit_record('a', 'b', nested(201), NULL)$$, '%too deeply to store', 'in depth too');

-- A long default schema makes the references of a statement's tables far longer than the statement.
SELECT catalog_add_connection('ice', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}') AS a \gset
SELECT catalog_record_call('ice', 'SELECT 1 FROM ' || string_agg('t' || n, ','), jsonb_build_object('catalog', 'c', 'schema', repeat('s', 1900))) AS call
FROM generate_series(1, 18000) n \gset
SELECT alike(cardinality(reads) || ' ' || parse_error, '0 %larger than 32 MiB%', 'the tables of a call are limited together')
FROM catalog.calls WHERE ref = :'call';

CREATE FUNCTION public.read_more(batch int) RETURNS jsonb LANGUAGE sql
RETURN catalog_record_openlineage(jsonb_build_object('job', '{"namespace": "n", "name": "j"}'::jsonb, 'run', '{"runId": "1"}'::jsonb, 'inputs', ARRAY(
    SELECT jsonb_build_object('namespace', 'trino://127.0.0.1:9', 'name', format('c.s%s.t%s%s', batch, n, repeat('x', 1900))) FROM generate_series(1, 9000) n)));
SELECT lives_ok('SELECT read_more(1)', 'an OpenLineage run with many inputs');
SELECT throws_like('SELECT read_more(2)', '%inputs are larger than 32 MiB%', 'cannot gather them without end');

-- Deleting an insight.
SELECT catalog_apply(d('sales.orders'), change('update_description', 'Suggested'), jsonb_build_object('insight_ids', :'insight'::text))
       ->> 'changeset_id' AS applied \gset
SET ROLE curator;
SELECT throws_ok(format('SELECT catalog_delete_insight(%L)', :'insight'), '42501', NULL, 'a curator cannot delete an insight');
SET ROLE reader;
SELECT throws_ok(format('SELECT catalog_delete_insight(%L)', :'insight'), '42501', NULL, 'nor can its author');
RESET ROLE;
SELECT is(catalog_delete_insight(:'insight'), jsonb_build_object('ref', :'insight'::text, 'deleted', true), 'an administrator can');
SELECT is(catalog_fetch(:'insight'), NULL, 'and it is gone');
SELECT is((SELECT concat_ws(' ', actor, object, before ->> 'author', before ->> 'status') FROM catalog.audit WHERE action = 'delete_insight'),
          concat_ws(' ', current_user, :'insight', 'reader applied'), 'that is audited');
SELECT undo(:applied) AS undone \gset
SELECT is(val(d('sales.orders'), 'description'), NULL, 'the changeset that applied it can be rolled back');
SELECT undo(:undone) AS a \gset
SELECT is(val(d('sales.orders'), 'description'), '"Suggested"', 'and so can that rollback');
SELECT throws_ok(format('SELECT catalog_delete_insight(%L)', ref), state, NULL, name)
FROM (VALUES (:'insight', '42704', 'it cannot be deleted twice'), (:'memory', '22023', 'a memory is not an insight'),
             (replace(:'memory', 'memory', 'insight'), '42704', 'not even by its id'), (NULL, '22023', 'nor is null')) AS t (ref, state, name);

SELECT is_empty('SELECT * FROM catalog_oversized()', 'nothing that was accepted counts as oversized');
SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
