-- Tests how history is stored: that it grows with the edit, that every reader gets the values that were written, and
-- that reading a version or a page does not read the rest.
BEGIN;
SELECT no_plan();
\ir lib/buffers.psql
\ir lib/curation.psql

-- The bytes of an entity's rows of history, with their out-of-line values.
CREATE FUNCTION pg_temp.stored_bytes(wanted mcp_ref) RETURNS bigint LANGUAGE sql
RETURN (SELECT sum(80 + coalesce(pg_column_size(k.previous), 0) + coalesce(pg_column_size(k.value), 0) + coalesce(pg_column_size(k.delta), 0))
        FROM catalog_store.change k JOIN catalog_store.named_aspect a ON a.id = k.aspect_id WHERE a.ref = wanted);

-- Runs a write, and records the aspect's value as a fetch then shows it.
CREATE TEMP TABLE written (ref mcp_ref, aspect text, version int, value jsonb, at timestamptz);
CREATE FUNCTION pg_temp.note(wanted mcp_ref, name text, outcome anyelement) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO written
    SELECT a.ref, a.name, a.version, catalog.shown_value(a.name, a.value), clock_timestamp()
    FROM catalog_store.named_aspect a WHERE a.ref = wanted AND a.name = note.name;
END $$;

-- 730 incidents, each raised and then resolved.  Their texts do not compress.
SELECT pg_total_relation_size('catalog_store.change') AS size_before \gset
DO $$
DECLARE
    raised jsonb;
BEGIN
    FOR n IN 1 .. 730 LOOP
        raised := catalog_apply(d('hr.pay'), change('raise_incident', md5(n::text) || md5((-n)::text), 'Late on day ' || n));
        PERFORM put(d('hr.pay'), 'resolve_incident', 'The load ran again', raised #>> '{resulting_state,incidents,value,-1,id}');
        IF n IN (1, 9, 365, 730) THEN
            PERFORM pg_temp.note(d('hr.pay'), 'incidents', n);
        END IF;
    END LOOP;
END $$;
SELECT cmp_ok(pg_total_relation_size('catalog_store.change') - :size_before, '<', 1200000::bigint,
              '730 incidents take about 1 MB of history, with its indexes');
SELECT is((SELECT format('%s to %s', previous #>> '{0,status}', value #>> '{0,status}')
           FROM catalog_history_page(d('hr.pay'), NULL, 1, true) WHERE jsonb_array_length(value) = 1 AND jsonb_array_length(previous) = 1),
          'open to resolved', 'only_differences gives the one incident that changed');
SELECT is((SELECT jsonb_array_length(value) FROM catalog_history_page(d('hr.pay'), NULL, 1)), 730, 'and otherwise a row has the whole list');

-- Every other kind of large value, with additions, changes in the middle, removals and rollbacks.
SELECT count(catalog_define('glossary_term', jsonb_build_object('name', 'Term ' || n))) AS a FROM generate_series(1, 60) n \gset
SELECT count(declare('many.t' || n, 'id')) AS a FROM generate_series(1, 60) n \gset
SELECT catalog_define('data_product', '{"name": "Mart"}') AS mart, catalog_write_page('{"slug": "long", "title": "Long"}') AS page \gset
CREATE TEMP TABLE kind (ref, aspect, adds, removes) AS VALUES
    (c('sales.orders', 'id'), 'tags', $$put($1, 'add_tag', md5($2::text))$$, $$put($1, 'remove_tag', md5($2::text))$$),
    (c('sales.orders', 'email'), 'owners', $$put($1, 'add_owner', md5($2::text))$$, $$put($1, 'remove_owner', md5($2::text))$$),
    (c('sales.orders', 'total'), 'glossary_terms', $$put($1, 'add_glossary_term', 'Term ' || $2)$$, $$put($1, 'remove_glossary_term', 'Term ' || $2)$$),
    (c('sales.refunds', 'id'), 'documentation', $$put($1, 'add_documentation', 'é', 'http://example.com/' || md5($2::text))$$,
     $$put($1, 'add_documentation', 'è', 'http://example.com/' || md5($2::text))$$),
    (c('sales.refunds', 'amount'), 'custom_properties', $$put($1, 'set_custom_property', md5($2::text), 'k' || $2)$$,
     $$put($1, 'remove_custom_property', NULL, 'k' || $2)$$),
    (c('hr.pay', 'id'), 'structured_properties',
     $$catalog_apply($1, change('set_structured_property', NULL, md5($2::text)) || '{"detail": [1.50, true, "x"]}')$$,
     $$catalog_apply($1, change('set_structured_property', NULL, md5($2::text)) || '{"detail": [1.500, false]}')$$),
    (d('sales.orders'), 'curated_queries', $$catalog_apply($1, change('add_curated_query', md5($2::text)) || '{"query_sql": "SELECT 1"}')$$,
     $$put($1, 'remove_curated_query', NULL, val($1, 'curated_queries') #>> '{7,id}')$$),
    (d('sales.refunds'), 'context_documents', $$put($1, 'add_context_document', repeat('日本語' || $2, 20), 'Title')$$,
     $$put($1, 'update_context_document', repeat('日本語' || $2, 19) || '日本誌', val($1, 'context_documents') -> $2 - 1 ->> 'id')$$),
    (c('hr.pay', 'salary'), 'description', $$put($1, 'update_description', (SELECT string_agg(md5(i::text), 'é') FROM generate_series(1, $2) i))$$,
     $$put($1, 'update_description', overlay(val($1, 'description') #>> '{}' PLACING 'ê' FROM $2 * 33 FOR 1))$$),
    (:'mart', 'assets',
     $$catalog_define('data_product', jsonb_build_object('ref', $1, 'assets', ARRAY(SELECT d('many.t' || i) FROM generate_series(1, $2) i)))$$,
     $$catalog_define('data_product', jsonb_build_object('ref', $1, 'assets', ARRAY(SELECT d('many.t' || i) FROM generate_series(1, 60) i ORDER BY i = $2, i)))$$),
    (:'page', 'page',
     $$catalog_write_page(jsonb_build_object('slug', 'long', 'body', (SELECT string_agg(md5(i::text), ' ') FROM generate_series(1, $2) i)))$$,
     $$catalog_write_page(jsonb_build_object('slug', 'long', 'title', 'Long ' || $2))$$);
DO $$
DECLARE
    k record;
BEGIN
    FOR k IN TABLE kind LOOP
        PERFORM pg_temp.note(k.ref, k.aspect, 0);
        FOR n IN 1 .. 80 LOOP
            EXECUTE format('SELECT pg_temp.note($1, $3, %s)', CASE WHEN n <= 60 THEN k.adds ELSE k.removes END)
            USING k.ref, CASE WHEN n <= 60 THEN n ELSE (n - 60) * 2 END, k.aspect;
            IF n % 16 = 0 THEN
                PERFORM pg_temp.note(k.ref, k.aspect, undo(latest()));
                PERFORM pg_temp.note(k.ref, k.aspect, undo(latest()));
            END IF;
        END LOOP;
    END LOOP;
END $$;

SELECT cmp_ok(pg_temp.stored_bytes(k.ref) / count(*), '<', CASE k.aspect WHEN 'context_documents' THEN 800 ELSE 550 END::bigint,
              format('an edit of %s takes a few hundred bytes', k.aspect))
FROM kind k JOIN written w USING (ref, aspect) GROUP BY k.ref, k.aspect;

-- Random edits: a list with repeated items that are moved, dropped and added, and a text that is cut anywhere.
INSERT INTO kind VALUES (d('many.t1'), 'structured_properties'), (d('many.t2'), 'description');
SELECT setseed(0.18) AS a \gset
DO $$
DECLARE
    items jsonb := (SELECT jsonb_agg(md5((n % 25)::text)) FROM generate_series(1, 40) n);
    prose text := repeat('aé日😀', 100);
BEGIN
    FOR n IN 1 .. 250 LOOP
        SELECT jsonb_agg(item ORDER BY place) INTO items
        FROM (SELECT item, CASE WHEN random() < 0.03 THEN random() * 50 ELSE i END
              FROM jsonb_array_elements(items) WITH ORDINALITY AS e (item, i) WHERE random() < 0.96
              UNION ALL
              SELECT jsonb_build_array(md5((n % 25)::text), true, n * 0.50, repeat('é', 40 + n % 3)) -> floor(random() * 4)::int, random() * 50
              FROM generate_series(1, 2)) AS edited (item, place);
        PERFORM pg_temp.note(d('many.t1'), 'structured_properties', catalog_apply(
            d('many.t1'), change('set_structured_property', NULL, 'key' || floor(random() ^ 4 * 3)) || jsonb_build_object('detail', items)));

        prose := overlay(prose PLACING substr('èa旦😁b', 1 + n % 5, 1) || n || substr('ĩ😁日', 1 + n % 3, 1)
                         FROM 1 + floor(random() * length(prose))::int FOR floor(random() * 4)::int);
        PERFORM pg_temp.note(d('many.t2'), 'description', put(d('many.t2'), 'update_description', prose));
        IF random() < 0.1 THEN
            PERFORM pg_temp.note(d('many.t2'), 'description', undo(latest()));
        END IF;
    END LOOP;
END $$;
SELECT cmp_ok(count(k.delta), '>', 100::bigint, format('most random edits of %s are stored as deltas', a.name))
FROM catalog_store.change k JOIN catalog_store.named_aspect a ON a.id = k.aspect_id WHERE a.ref IN (d('many.t1'), d('many.t2')) GROUP BY a.name;

CREATE TEMP VIEW expected AS
SELECT ref, aspect, version, (lag(value) OVER (PARTITION BY ref, aspect ORDER BY version))::text AS previous, value::text
FROM written WHERE aspect <> 'incidents';
SELECT set_eq('SELECT ref, aspect, version, previous::text, value::text FROM catalog.changes JOIN kind USING (ref, aspect)',
              'TABLE expected', 'catalog.changes gives every value as it was written');
SELECT set_eq('SELECT h.ref, h.aspect, version, previous::text, value::text FROM kind k, catalog_history(k.ref) h WHERE (h.ref, h.aspect) = (k.ref, k.aspect)',
              'TABLE expected', 'so does catalog_history');
SELECT is(count(*) FILTER (WHERE catalog_fetch(ref, at) #> ARRAY['aspects', aspect, 'value'] IS DISTINCT FROM value), 0::bigint,
          'as_of gives each of them at its time')
FROM written WHERE aspect NOT IN ('assets', 'page');
SELECT is(count(*) FILTER (WHERE a.value IS DISTINCT FROM b.value), 0::bigint, 'a rollback restores the value before, and its rollback the value after')
FROM catalog.changes k JOIN catalog.changesets s ON s.id = k.changeset_id AND s.action = 'rollback'
JOIN written a ON (a.ref, a.aspect, a.version) = (k.ref, k.aspect, k.version)
JOIN written b ON (b.ref, b.aspect, b.version) = (k.ref, k.aspect, k.version - 2);

-- Pages.
SELECT results_eq($$WITH RECURSIVE page (rows, last) AS (
                        SELECT NULL::bigint[], NULL::bigint
                        UNION ALL
                        SELECT n.* FROM page, LATERAL (SELECT array_agg(change_id), min(change_id) FROM catalog_history_page(d('sales.orders'), last, 7)) n (rows, last)
                        WHERE n.last IS NOT NULL)
                    SELECT unnest(rows) FROM page$$,
                  $$SELECT change_id FROM catalog.changes WHERE subject = d('sales.orders') ORDER BY 1 DESC$$,
                  'pages of a dataset and its columns follow each other without a gap');
SELECT is((SELECT count(*) FROM catalog_history_page(d('hr.pay'))), 20::bigint, 'a page has 20 rows by default');
SELECT is_empty($$SELECT FROM unnest('{0,-9223372036854775808}'::bigint[]) AS n, catalog_history_page(d('hr.pay'), n)$$, 'nothing comes before the first change');
SELECT throws_ok($$SELECT catalog_history_page(d('hr.pay'), NULL, -1)$$, '22023', 'max_rows must be 0 or more', 'a negative size is refused');
SELECT throws_ok($$SELECT catalog_history_page(d('no.such'))$$, '42704', NULL, 'as is an entity that does not exist');
SELECT results_eq($$SELECT previous, value FROM catalog_history_page(c('sales.refunds', 'amount'), NULL, 2, true)$$,
                  $$VALUES (jsonb_build_object('k40', md5('40')), NULL::jsonb), (NULL, jsonb_build_object('k40', md5('40')))$$,
                  'only_differences gives the properties that differ');

-- The view takes only the sort keys up to change_id.  MATERIALIZED keeps the order away from it.
SELECT results_eq(format($$SELECT change_id FROM catalog.changes WHERE subject = %L ORDER BY %s LIMIT 7 OFFSET 2$$, d('sales.orders'), ordering),
                  format($$WITH v AS MATERIALIZED (SELECT * FROM catalog.changes WHERE subject = %L)
                           SELECT change_id FROM v ORDER BY %s LIMIT 7 OFFSET 2$$, d('sales.orders'), ordering),
                  format('a page of catalog.changes by %s', ordering))
FROM unnest(ARRAY['change_id DESC, value', 'version DESC, change_id, value', 'aspect, version, change_id + 1', 'change_id, version + 1']) AS ordering;

-- Reading an early version reads little of the 1,460 later ones.
SELECT at AS early FROM written WHERE aspect = 'incidents' AND version = 18 \gset
SELECT change_id AS early_change FROM catalog.changes WHERE ref = d('hr.pay') AND version = 18 \gset
SELECT cmp_ok(rows_read('change', format($$SELECT catalog_fetch(d('hr.pay'), %L)$$, :'early')), '<', 80::bigint, 'a fetch as of an early time reads few rows');
SELECT cmp_ok(rows_read('change', format($$SELECT * FROM catalog_history_page(d('hr.pay'), %s, 2)$$, :early_change)), '<', 120::bigint,
              'and so does an early page');

SELECT cmp_ok(rows_read('change', format($$SELECT catalog_http.page_view('changes', '{"subject": "%s", "limit": 2}')$$, d('hr.pay'))), '<', 2000::bigint,
              'a page of catalog.changes applies the deltas of its own rows only');
SELECT cmp_ok(rows_read('change', format($$SELECT catalog_http.page_view('changes', %L)$$, parameters::jsonb || '{"limit": 2}')), '<', 150::bigint,
              format('a page of catalog.changes reads few rows with %s', parameters))
FROM unnest(ARRAY['{}', '{"order": "change_id.desc"}', jsonb_build_object('ref', c('sales.refunds', 'amount'), 'version', '1')::text]) AS parameters;

-- MCP's actions need no past values, of which a long history has more than one request may read.
SELECT cmp_ok(rows_read('change', $$SELECT catalog_http.tool_apply_knowledge_list_changesets(reference => d('hr.pay')::text)$$), '<', 5000::bigint,
              'list_changesets applies no deltas of earlier changes');
SELECT set_eq(format('SELECT unnest(catalog_http.changesets_of(%L))', wanted), format('SELECT changeset_id FROM catalog_history(%L)', wanted),
              format('and lists the changesets of the history of %s', wanted))
FROM unnest(ARRAY[d('sales.orders'), c('sales.orders', 'id'), 'mcp:data_product:mart', d('many.t9')]) AS wanted;
SELECT cmp_ok(rows_read('change', $$SELECT catalog_http.tool_apply_knowledge_apply(sink => 'knowledge_page', page => '{"slug": "long", "title": "Last"}')$$),
              '<', 100::bigint, 'writing a page does not read its earlier versions');

-- A caller who may not see an entity gets nothing from its deltas.
CREATE ROLE history_outsider;
SELECT catalog_set_persona('outsiders', '{history_outsider}', '{other}') AS a,
       (SELECT max(k.id) FROM catalog_store.change k JOIN catalog_store.aspect a ON a.id = k.aspect_id
        WHERE k.delta IS NOT NULL AND a.name = 'owners') AS delta,
       (SELECT max(k.id) FROM catalog_store.change k JOIN catalog_store.aspect a ON a.id = k.aspect_id
        WHERE k.delta IS NOT NULL AND a.name = 'assets') AS assets \gset
SELECT isnt(catalog.shown_delta(:delta, true), NULL, 'shown_delta() gives an administrator the value');
SET ROLE history_outsider;
SELECT is(catalog.shown_delta(:delta, true), NULL, 'but nothing to a role that may not see the dataset');
SELECT is(catalog.shown_delta(:assets, false), NULL, 'nor the hidden assets of a product');
RESET ROLE;

-- Rows as 0.1.0 wrote them are whole, and have no chain_bytes.
UPDATE catalog_store.change k SET previous = w.previous, value = w.value, delta = NULL, chain_bytes = NULL
FROM catalog_store.whole_change w JOIN catalog_store.aspect a ON a.id = w.aspect_id AND a.name = 'owners' WHERE w.id = k.id;
SELECT pg_temp.note(c('sales.orders', 'email'), 'owners', put(c('sales.orders', 'email'), 'add_owner', 'one')) AS a \gset
SELECT pg_temp.note(c('sales.orders', 'email'), 'owners', put(c('sales.orders', 'email'), 'add_owner', 'two')) AS a \gset
SELECT set_eq($$SELECT ref, aspect, version, previous::text, value::text FROM catalog.changes WHERE aspect = 'owners'$$,
              $$SELECT * FROM expected WHERE aspect = 'owners'$$, 'history continues from whole rows');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');

-- The export has whole values.  It would print every version of the incidents, so it runs without those.
DELETE FROM catalog_store.change WHERE version > 20 AND aspect_id = (SELECT id FROM catalog_store.aspect WHERE name = 'incidents');
SELECT set_eq($$SELECT ref, aspect, (e ->> 'version')::int AS version, e ->> 'previous' AS previous, e ->> 'value' AS value
                FROM catalog_export() e JOIN kind ON (ref::text, aspect) = (e ->> 'ref', e ->> 'aspect')
                WHERE e ->> 'record' = 'change' AND aspect IN ('tags', 'custom_properties', 'context_documents')$$,
              $$SELECT * FROM expected WHERE aspect IN ('tags', 'custom_properties', 'context_documents')$$, 'the export has every value whole');

UPDATE catalog_store.change SET delta = '[[9999, 1, []]]'
WHERE id = (SELECT min(k.id) FROM catalog_store.change k JOIN catalog_store.aspect a ON a.id = k.aspect_id AND a.name = 'tags' WHERE k.delta IS NOT NULL);
SELECT throws_ok($$SELECT catalog_history(c('sales.orders', 'id'))$$, 'XX001', 'the stored history of an aspect is damaged',
                 'a delta that does not fit is an error');
SELECT set_eq('SELECT problem FROM catalog_verify()', ARRAY['aspect differs from its history', 'deltas differ from the change after them'],
              'catalog_verify() reports it, and the missing versions');

SELECT * FROM finish();
ROLLBACK;
