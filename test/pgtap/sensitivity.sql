-- Classifications and sensitive tags follow copies, and profiles withhold the values.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql
\ir lib/labels.psql
\ir ../lib/lineage.sql

CREATE TABLE lab.patients AS SELECT 1 AS id, 'secret words' AS illness, 'north' AS ward;
CREATE VIEW lab.copied AS SELECT id, illness AS reason, ward FROM lab.patients;
CREATE VIEW lab.again AS SELECT id, reason FROM lab.copied;
CREATE VIEW lab.computed AS SELECT id, upper(illness) AS loud FROM lab.patients;
CREATE VIEW lab.echo AS TABLE lab.computed;
CREATE VIEW lab.filtered AS SELECT id FROM lab.patients WHERE illness <> '';
CREATE TABLE lab.loaded AS SELECT 1 AS id, 'secret words' AS note;
SELECT rescan() AS a \gset
SELECT count(catalog_profile(ref)) AS a FROM catalog.datasets WHERE connection = 'here' AND path[2] = 'lab' \gset

SELECT has_members(col(catalog_fetch(t('again')), 'reason'), '{"effective_classification": null, "effective_tags": [], "sensitivity_from": "absent"}',
                   'nothing has a label at first');
SELECT is(stored('again'), '{id,reason}', 'and values are stored');

-- Copies.
SELECT change(c('patients.illness'), 'add_tag', 'PII') AS a, change(c('patients.illness'), 'add_tag', 'finance') AS b \gset
SELECT is(label(c('again.reason')), 'PII', 'a sensitive tag follows a chain of copies, and another tag does not');
SELECT classify(c('patients.illness'), 'RESTRICTED') AS restricted \gset
SELECT is(label(c('again.reason')), 'RESTRICTED PII', 'so does a classification');
SELECT is(label(c('patients.illness')), 'RESTRICTED PII finance', 'the origin has all its own tags');
SELECT is(label(c('filtered.id')) || label(c('copied.ward')), '', 'other columns get nothing');
SELECT has_members(col(catalog_fetch(t('again')), 'reason'),
                   jsonb_build_object('effective_classification', 'RESTRICTED', 'effective_tags', '["PII"]'::jsonb, 'aspects', '{}'::jsonb,
                                      'sensitivity_from', c('patients.illness')), 'a dataset''s fetch names the origin');
SELECT is(col(catalog_http.tool_fetch(t('again')::text), 'reason') ->> 'effective_classification', 'RESTRICTED', 'MCP shows it');
SELECT is_empty($$SELECT FROM catalog.aspects WHERE subject <> t('patients') UNION ALL SELECT FROM catalog.changes WHERE subject <> t('patients')
                  UNION ALL SELECT FROM catalog.columns WHERE dataset <> t('patients') AND (classification IS NOT NULL OR tags <> '{}')$$,
                'none of it is written as curation');
SELECT is(ARRAY[stored('again')::text, stored('copied')::text, stored('filtered')::text], '{"{id}","{id,ward}","{id}"}', 'stored values are erased at once');
SELECT has_members(col(catalog_profile(t('again')), 'reason'), '{"top_values": null, "values_withheld": "restricted"}', 'a new profile withholds them');
SELECT is(stored('again'), '{id}', 'and does not store them');

SELECT change(c('again.reason'), 'update_description', 'Why they came') AS a, change(c('copied.reason'), 'update_description', 'The same') AS b \gset
SELECT is(label(c('again.reason')), 'RESTRICTED PII', 'a description does not end the label');
SELECT has_members(col(catalog_enrich('here', 'SELECT * FROM lab.again') #> '{tables,0}', 'reason'),
                   '{"effective_classification": "RESTRICTED", "effective_tags": ["PII"], "classification": null, "tags": [], "inherited": false}',
                   'nor in an enrichment, whose older keys keep their meaning');

SELECT results_eq($$SELECT short(ref), classification, tags, short(inherited_from), inherited FROM catalog.sensitive_columns ORDER BY ref$$,
                  $$VALUES ('again.reason', 'RESTRICTED', '{PII}'::text[], 'patients.illness', true),
                           ('copied.reason', 'RESTRICTED', '{PII}', 'patients.illness', true),
                           ('patients.illness', 'RESTRICTED', '{PII,finance}', NULL, false)$$, 'catalog.sensitive_columns');
SELECT is(ARRAY[(SELECT count(*) FROM catalog.sensitive_columns WHERE connection = 'here'),
                (SELECT count(*) FROM catalog.sensitive_columns WHERE connection = 'lake')], '{3,0}', 'it can be filtered by connection');

SELECT classify(c('copied.reason'), 'INTERNAL') AS lowered \gset
SELECT is(ARRAY[label(c('copied.reason')), label(c('again.reason'))], '{INTERNAL,INTERNAL}', 'a classification of its own ends what a column inherits');
SELECT is(ARRAY(SELECT short(ref) FROM catalog.sensitive_columns), '{patients.illness}', 'and an INTERNAL column is not listed');
SELECT is(profiled('again'), '{id,reason}', 'its values are kept');
SELECT clock_timestamp() AS then \gset
SELECT catalog_rollback(:lowered) AS a \gset
SELECT is(stored('again'), '{id}', 'until that is rolled back');
SELECT is(catalog_fetch(c('copied.reason'), :'then') ->> 'effective_classification', 'INTERNAL', 'a fetch of the past has the column''s own level of that time');

-- Computed columns.
SELECT is(label(c('computed.loud')), '', 'a computed column inherits no label');
SELECT is(stored('computed') || stored('echo') || profiled('echo'), '{id,id,id}', 'but its values are withheld, and those of its copies');
SELECT results_eq($$SELECT refs, author, status FROM catalog.insights$$, $$VALUES (ARRAY[c('computed.loud')], 'lineage', 'pending')$$, 'it is proposed for review, once');
SELECT catalog_apply(NULL, catalog_review(ref, 'approve') -> 'suggested_changes', jsonb_build_object('insight_ids', ARRAY[id])) AS a
FROM catalog.insights \gset
SELECT is(label(c('echo.loud')), 'RESTRICTED PII', 'applying the proposal labels it and its copies, with all that its input got meanwhile');
CREATE VIEW lab.measured AS SELECT length(reason) AS size FROM lab.again;
SELECT rescan() AS a \gset
SELECT catalog_review(ref, 'reject') AS a FROM catalog.insights WHERE refs = ARRAY[c('measured.size')] \gset
SELECT change(c('patients.illness'), 'add_tag', 'phi') AS a \gset
SELECT is(ARRAY(SELECT status FROM catalog.insights WHERE refs = ARRAY[c('measured.size')]), '{rejected}', 'a scan proposes too, and a rejection stands');
SELECT change(c('patients.illness'), 'remove_tag', 'phi') AS a, classify(c('measured.size'), 'INTERNAL') AS b \gset
SELECT is(profiled('measured'), '{size}', 'a classification of its own releases a computed column''s values');

CREATE VIEW lab.named AS SELECT illness AS last_name FROM lab.patients;
SELECT rescan() AS a \gset
SELECT profiled('named') AS a \gset
SELECT is((SELECT jsonb_path_query_array(suggested_changes, '$[*].detail') FROM catalog.insights WHERE refs = ARRAY[c('named.last_name')]),
          '["person_name"]', 'detection proposes no tag that a copy inherits, and no lower level');

-- Each way in which an edge can appear erases what is stored.
SELECT (catalog_add_edge(c('again.reason'), c('loaded.note'), '{"kind": "copy"}') ->> 'changeset_id') AS added \gset
SELECT is(stored('loaded'), '{id}', 'an edge that is added by hand');
SELECT catalog_rollback(:added) AS a \gset
SELECT is(label(c('loaded.note')) || profiled('loaded')::text, '{id,note}', 'without the edge, nothing is left');
SELECT catalog_record_call('here', 'INSERT INTO lab.loaded SELECT id, illness FROM lab.patients') AS a \gset
SELECT is(stored('loaded'), '{id}', 'a recorded statement');
CREATE VIEW lab.redefined AS SELECT ward AS x FROM lab.patients;
SELECT rescan() AS a \gset
SELECT is(profiled('redefined'), '{x}');
CREATE OR REPLACE VIEW lab.redefined AS SELECT illness AS x FROM lab.patients;
SELECT rescan() AS a \gset
SELECT is(stored('redefined'), '{}', 'a view that is redefined');

-- A dataset's classification.
CREATE TABLE lab.vault AS SELECT 1 AS code;
CREATE VIEW lab.door AS TABLE lab.vault;
SELECT rescan() AS a \gset
SELECT profiled('door') AS a, classify(t('vault'), 'RESTRICTED') AS b \gset
SELECT is(label(c('door.code')) || stored('door')::text, 'RESTRICTED{}', 'a table''s classification follows the copies of its columns');
ALTER TABLE lab.vault ADD later int;
SELECT rescan() AS a \gset
SELECT is((SELECT inherited_from FROM catalog.sensitive_columns WHERE ref = c('vault.later')), t('vault'), 'and holds for a new column');
DROP VIEW lab.door;
SELECT rescan() AS a \gset
SELECT is_empty($$SELECT FROM catalog.sensitive_columns WHERE ref = c('door.code')$$, 'a removed dataset is not listed');

-- Cycles, several sources, and a table that is not cataloged.
SELECT tables('a b c d e'), feed('a', 'b') AS a, feed('b', 'c') AS b, feed('c', 'b') AS c, feed('d', 'c') AS d, feed('c', 'unknown') AS e \gset
SELECT catalog_record_call('lake', 'INSERT INTO e (id) SELECT u.id FROM unknown u') AS a \gset
SELECT classify(at('a.id'), 'CONFIDENTIAL') AS a, classify(at('d.id'), 'RESTRICTED') AS highest, change(at('a.id'), 'add_tag', 'PII.Name') AS b \gset
SELECT is(ARRAY[label(at('b.id')), label(at('c.id')), label(at('e.id'))], array_fill('RESTRICTED PII.Name'::text, '{3}'),
          'in a cycle the highest level wins and the tags add up, and they pass through a table that is not cataloged');
SELECT catalog_rollback(:highest) AS a, change(at('a.id'), 'remove_classification') AS b, change(at('a.id'), 'remove_tag', 'PII.Name') AS c \gset
SELECT is(label(at('b.id')) || label(at('c.id')), '', 'a cycle does not keep a label alive');

SELECT tables(string_agg('link' || n, ' ')) AS a FROM generate_series(0, 300) n \gset
SELECT count(feed('link' || n, 'link' || n + 1)) AS a, classify(at('link0.id'), 'CONFIDENTIAL') AS b FROM generate_series(0, 299) n \gset
SELECT is(label(at('link300.id')), 'CONFIDENTIAL', 'a chain may be long');

-- Across connections.
SELECT catalog_add_edge(c('again.reason'), at('a.n'), '{"kind": "copy"}') AS a \gset
SELECT is(label(at('a.n')), 'RESTRICTED PII', 'an edge carries the label to another connection');
CREATE TABLE lab."Mixed" AS SELECT 'x' AS "Code";
SELECT rescan() AS a, catalog_register('lake', '[{"path": ["pg", "lab", "patients"], "columns": [{"name": "illness", "type": "text"}]},
                                                 {"path": ["pg", "lab", "mixed"], "columns": [{"name": "code", "type": "text"}]}]') AS b \gset
SELECT catalog_record_call('lake', 'INSERT INTO d (v) SELECT reason FROM pg.lab.copied') AS a, profiled('Mixed') AS b,
       classify('mcp:column:(trino,lake,pg.lab.mixed,code)', 'RESTRICTED') AS c \gset
SELECT is(label(at('d.v')) || stored('Mixed')::text, '{Code}', 'two connections are unrelated without same_as');
SELECT catalog_alter_connection('lake', jsonb_build_object('same_as', jsonb_build_object('pg', mcp_space('postgres', 'here', ARRAY[current_database()::text])))) AS a \gset
SELECT is(label('mcp:column:(trino,lake,pg.lab.patients,illness)'), 'RESTRICTED PII', 'same_as carries the label');
SELECT is(label(at('d.v')), 'RESTRICTED PII', 'also through a name that is not cataloged');
SELECT is(label(c('Mixed.Code')) || stored('Mixed')::text, 'RESTRICTED{}', 'and in the other direction, whatever the letter case');
SELECT catalog_register('lake', '{"path": ["pg", "lab", "vault"], "columns": [{"name": "code", "type": "int"}]}') AS a \gset
SELECT isnt_empty($$SELECT FROM catalog.sensitive_columns WHERE ref = 'mcp:column:(trino,lake,pg.lab.vault,code)'$$, 'a table that is cataloged later is listed');

SELECT change(at('e.k'), 'add_tag', tag) AS a FROM (SELECT unnest(tags) FROM catalog_store.sensitive_kind) kind (tag) \g /dev/null
SELECT feed('e', 'link0') AS a, catalog_add_edge(at('e.k'), at('link0.k'), '{"kind": "copy"}') AS b \gset
SELECT set_eq($$SELECT unnest(tags) FROM catalog.sensitive_columns WHERE ref = at('link0.k')$$, 'SELECT unnest(tags) FROM catalog_store.sensitive_kind',
              'every tag that detection proposes is sensitive');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');

-- Release 0.1.0 stored no marks, and did store the values of copies.
CREATE TABLE listed AS TABLE catalog.sensitive_columns;
DELETE FROM catalog_store.label_mark WHERE ref = c('again.reason');
SELECT is(ARRAY(SELECT problem FROM catalog_verify()), '{sensitive copy without a mark}', 'but would find a missing mark');
DELETE FROM catalog_store.label_mark;
UPDATE catalog_store.profile_column SET data = '{"min": "secret words"}', figures = figures || '{"values_withheld": null}' WHERE name = 'reason';
SELECT has_members(col(catalog_last_profile(t('again')), 'reason'), '{"min": null, "values_withheld": "restricted"}', 'values that are still stored are not shown');
SELECT catalog_resume() AS a \gset
SELECT bag_eq('TABLE catalog.sensitive_columns', 'TABLE listed', 'catalog_resume() finds all labels');
SELECT is(stored('again'), '{id}', 'and erases those values');

-- A generated column is computed from others of its table.
CREATE TABLE lab.derived (n int, words text, loud text GENERATED ALWAYS AS (upper(words)) STORED, twice int GENERATED ALWAYS AS (n * 2) STORED);
INSERT INTO lab.derived VALUES (1, 'secret words');
SELECT rescan() AS a \gset
SELECT is(profiled('derived'), '{loud,n,twice,words}', 'a generated column has values');
SELECT classify(c('derived.words'), 'RESTRICTED') AS a \gset
SELECT is(stored('derived'), '{n,twice}', 'which are erased when its input is restricted');
ALTER TABLE lab.derived ADD quiet text GENERATED ALWAYS AS (lower(words)) STORED;
CREATE VIEW lab.of_derived AS SELECT loud, twice FROM lab.derived;
SELECT rescan() AS a \gset
SELECT is(profiled('derived') || profiled('of_derived'), '{n,twice,twice}', 'a later one is withheld too, and so is a copy');
SELECT bag_eq($$SELECT refs[1] FROM catalog.insights WHERE author = 'lineage' AND refs[1] IN (c('derived.loud'), c('derived.quiet'), c('derived.twice'))$$,
              ARRAY[c('derived.loud'), c('derived.quiet')], 'both are proposed for review');

SELECT catalog_drop_connection('here') AS a \gset
SELECT is(label(at('a.n')), 'RESTRICTED PII', 'a copy keeps its label when the origin''s connection is dropped');
SELECT catalog_purge('here') AS a \gset
SELECT is(label(at('a.n')), '', 'but not when it is purged');
SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
