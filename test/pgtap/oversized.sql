-- Tests finding and clearing oversized values, which are planted in the tables as 0.1.0 would have stored them.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql
\ir lib/large_json.psql
CREATE ROLE curator;
SELECT catalog_set_persona('curators', '{curator}', '{*}', '{}', '{curate}') AS a \gset

-- Gives a dataset the property "kept", and then three that print as 1 GB each.  Returns the second changeset.
CREATE FUNCTION public.plant(target mcp_ref) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    huge CONSTANT jsonb := jsonb_build_object('a', huge_numbers(8300), 'b', huge_numbers(8300), 'c', huge_numbers(8300));
BEGIN
    PERFORM catalog_apply(target, property('kept', '1')), catalog_apply(target, property('a', '1'));
    WITH planted AS (UPDATE catalog_store.change SET value = value || huge WHERE changeset_id = latest() RETURNING aspect_id, value)
    UPDATE catalog_store.aspect a SET value = planted.value FROM planted WHERE a.id = aspect_id;
    RETURN latest();
END
$$;
CREATE FUNCTION public.keys(value jsonb) RETURNS text LANGUAGE sql RETURN (SELECT string_agg(k, ' ' ORDER BY k) FROM jsonb_object_keys(value) k);

-- Before anything is cleared, a curator can get rid of an oversized property.
SELECT plant(d('hr.pay')) AS a, plant(d('sales.orders')) AS planted \gset
SELECT clock_timestamp() AS then \gset
SET ROLE curator;
SELECT throws_ok($$SELECT put(d('hr.pay'), 'set_structured_property', 'x', 'more')$$, '54000', NULL, 'an oversized aspect cannot grow');
SELECT lives_ok($$SELECT put(d('hr.pay'), 'remove_structured_property', NULL, 'a'), put(d('hr.pay'), 'remove_structured_property', NULL, 'c')$$,
                'oversized properties can be removed one by one');
SELECT put(d('hr.pay'), 'set_structured_property', 'small', 'b') AS overwritten \gset
SELECT is(val(d('hr.pay'), 'structured_properties'), '{"kept": [1], "b": ["small"]}', 'or overwritten');
SELECT throws_ok(format('SELECT undo(%s)', :overwritten), '54000', NULL, 'a rollback does not bring it back');
SELECT throws_ok('SELECT catalog_oversized()', '42501', NULL, 'a curator cannot list oversized values');
SELECT throws_ok('SELECT catalog_clear_oversized()', '42501', NULL, 'or clear them');
SELECT catalog_capture(suggestion('1')) AS large, catalog_capture(suggestion('1')) AS deep, catalog_capture(suggestion('1')) AS fine,
       catalog_capture(suggestion('1') || '{"entity": "memory"}') AS memory \gset
RESET ROLE;

SELECT is((SELECT count(delta) FROM catalog_store.change), 0::bigint, 'no delta depends on an oversized value');

-- Later edits of the same aspect, which are large enough to be stored as deltas.
SELECT count(put(d('hr.pay'), 'set_structured_property', repeat('x', 1000), 'k' || n)) AS a FROM generate_series(1, 5) n \gset

-- This description is over the limit only through its escapes.
SELECT put(d('hr.pay'), 'update_description', 'Escaped') AS a \gset
WITH planted AS (UPDATE catalog_store.change SET value = to_jsonb(repeat(chr(1), 400000)) WHERE changeset_id = latest() RETURNING aspect_id, value)
UPDATE catalog_store.aspect a SET value = planted.value FROM planted WHERE a.id = aspect_id;

SELECT catalog_add_connection('api', 'api', '{"document": "{}"}') AS a, catalog_update_settings('{"scan_interval": "90m"}') AS b,
       catalog_set_persona('wide', '{}', '{*}', '{secret}') AS c, catalog_record_call('lake', 'SELECT 1') AS d \gset
UPDATE catalog_store.capture SET suggested_changes = suggestion(huge_numbers(8300)) -> 'suggested_changes'
WHERE id IN (mcp_ref_name(:'large')::int, mcp_ref_name(:'memory')::int);
UPDATE catalog_store.capture SET suggested_changes = suggestion(nested(5000)) -> 'suggested_changes', review_note = repeat('x', 2000000)
WHERE id = mcp_ref_name(:'deep')::int;
UPDATE catalog_store.connection SET document = repeat(repeat('x', 1000), 68000) WHERE name = 'api';
UPDATE catalog_store.scan_interval SET written = rpad(written, 9000);
UPDATE catalog_store.persona SET deny = deny || repeat('x', 2000000) WHERE name = 'wide';
UPDATE catalog_store.audit SET after = after || jsonb_build_object('deny', huge_numbers(600)) WHERE object = 'wide';
CREATE TABLE many AS SELECT array_fill(d(repeat('x', 1900))::text, '{18000}') AS refs;
UPDATE catalog_store.call SET reads = (TABLE many);
INSERT INTO catalog_store.view_reading SELECT min(id), now(), (TABLE many), '{}' FROM catalog_store.dataset;
INSERT INTO catalog_store.openlineage_run (author, run_id, inputs) VALUES ('a', 'run', (TABLE many));
WITH job AS (INSERT INTO catalog_store.job (requested_by, kind, status, finished_at, target, result)
             VALUES ('a', 'import', 'succeeded', now(), repeat('x', 70000), huge_numbers(8300)) RETURNING id, target)
INSERT INTO catalog_store.import (id, dry_run, source, scope, url, started_by) SELECT id, true, 'datahub', 'p', target, 'a' FROM job;

SELECT results_eq($$SELECT object, bytes / 1000000, depth FROM catalog_oversized() WHERE kind = 'suggested_changes' AND object ~ 'insight' ORDER BY bytes$$,
                  format('VALUES (%L, 0::bigint, 5002), (%L, 1087, 3)', :'deep', :'large'), 'the list has the size and the depth of each');
SELECT set_eq('SELECT kind FROM catalog_oversized()', 'SELECT kind FROM catalog_store.limited_column', 'every kind is found');
SELECT is(catalog_clear_oversized(),
          '{"cleared": 22, "by_kind": {"aspect": 1, "history": 7, "suggested_changes": 3, "review_note": 1, "schema_document": 1, "setting": 1,
                                       "persona": 1, "audit": 1, "call": 1, "view": 1, "lineage_run": 1, "job": 1, "import": 1, "other": 1}}',
          'and cleared');
SELECT is_empty('SELECT * FROM catalog_oversized()', 'none is left');
SELECT is(catalog_clear_oversized(), '{"cleared": 0, "by_kind": {}}', 'so a second call finds nothing');
SELECT is((SELECT array_agg(after ->> 'cleared') FROM catalog.audit WHERE action = 'clear_oversized'), '{22}', 'the first is audited');
SELECT is_empty('SELECT * FROM catalog_verify()', 'the catalog is consistent');
SELECT cmp_ok((SELECT sum(octet_length(line::text)) FROM catalog_export() AS line), '<', 8000000::bigint, 'and it can be exported');
SELECT is(length(val(d('hr.pay'), 'description') #>> '{}'), 400000, 'a description is never cleared');

SELECT is(val(d('sales.orders'), 'structured_properties'), '{"kept": [1]}', 'an aspect keeps its other properties');
SELECT is(catalog_fetch(d('hr.pay'), :'then') #> '{aspects,structured_properties,value}', '{"kept": [1]}', 'so does its earlier version');
SELECT is(keys(val(d('hr.pay'), 'structured_properties')), 'b k1 k2 k3 k4 k5 kept', 'later edits stay');
SELECT cmp_ok((SELECT count(delta) FROM catalog_store.change), '>', 0::bigint, 'some of them as deltas');
SELECT count(undo(id)) AS a FROM (SELECT id FROM catalog.changesets WHERE id >= :overwritten ORDER BY id DESC) AS later \gset
SELECT is(val(d('hr.pay'), 'structured_properties'), '{"kept": [1]}', 'a rollback restores what is left of an oversized value');
SELECT lives_ok(format('SELECT undo(%s)', :planted), 'the change that wrote one can be rolled back');

SELECT results_eq('SELECT text, jsonb_array_length(suggested_changes), review_note FROM catalog.insights ORDER BY id',
                  $$VALUES ('Look', 0, NULL), ('Look', 0, NULL), ('Look', 1, NULL)$$, 'insights keep their text, and others are untouched');
SELECT is((SELECT allow || deny FROM catalog.personas WHERE name = 'wide'), '{}', 'a persona gains no connection');
SELECT is(catalog_settings() ->> 'scan_interval', '5400s', 'the scan interval is the same');

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
