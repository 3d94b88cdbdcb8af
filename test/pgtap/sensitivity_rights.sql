-- Who may lower an inherited classification, and what is shown of a hidden origin.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql
\ir lib/labels.psql

CREATE ROLE blind; CREATE ROLE seeing; CREATE ROLE steward;
CREATE TABLE lab.patients AS SELECT 'secret words' AS illness, 'north' AS ward;
CREATE VIEW lab.copied AS SELECT illness AS reason, ward, upper(illness) AS loud FROM lab.patients;
CREATE VIEW lab.again AS SELECT reason FROM lab.copied;
CREATE TABLE lab.loaded (note text, spare text);
SELECT rescan() AS a, catalog_alter_connection('here', '{"governed": true}') AS b,
       catalog_set_persona('curators', '{blind,seeing,steward}', '{*}', capabilities => '{curate,profile}') AS c \gset
SELECT count(catalog_grant(t(name), role, 'curate')) AS a
FROM unnest('{copied,again,loaded}'::text[]) AS name, unnest('{blind,seeing,steward}'::text[]) AS role \gset
SELECT catalog_grant(t('patients'), 'seeing', 'read') AS a, catalog_grant(t('patients'), 'steward', 'curate') AS b \gset
SELECT classify(c('patients.illness'), 'RESTRICTED') AS a, change(c('patients.illness'), 'add_tag', 'PII') AS b \gset

-- Returns all that the statement's error says.
CREATE FUNCTION public.refusal(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
BEGIN
    EXECUTE statement;
    RETURN 'allowed';
EXCEPTION WHEN insufficient_privilege THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN SQLERRM || ' ' || detail;
END
$$;

SET ROLE blind;
SELECT has_members(catalog_fetch(c('again.reason')), '{"effective_classification": "RESTRICTED", "effective_tags": ["PII"], "sensitivity_from": null}',
                   'a hidden origin lends its level, and not its name');
SELECT results_eq($$SELECT ref, classification, inherited_from, inherited FROM catalog.sensitive_columns ORDER BY ref$$,
                  $$VALUES (c('again.reason'), 'RESTRICTED', NULL::mcp_ref, true), (c('copied.reason'), 'RESTRICTED', NULL, true)$$, 'also in the view');
SELECT is(ARRAY(SELECT text FROM catalog.insights WHERE may_review),
          ARRAY['Column "loud" is computed from sensitive data (RESTRICTED, PII), and may reveal it.'], 'and in a proposal');
SELECT matches(refusal($$SELECT classify(c('again.reason'), 'PUBLIC')$$),
               '^permission denied to lower .*again.* It takes the right to curate the data that', 'and in a refusal');

SET ROLE seeing;
SELECT matches(refusal($$SELECT classify(c('again.reason'), 'CONFIDENTIAL')$$), 'right to curate ".*patients,illness', 'seeing the origin is not enough');
SELECT throws_ok($$SELECT catalog_apply(c('again.reason'), '{"change_type": "set_classification", "detail": "PUBLIC"}', '{"dry_run": true}')$$,
                 '42501', NULL, 'a dry run says so too');
SELECT lives_ok($$SELECT classify(c('copied.ward'), 'PUBLIC'), classify(c('copied.loud'), 'INTERNAL'), classify(t('copied'), 'PUBLIC')$$,
                'other columns, computed ones and the dataset are the curator''s to classify');
SELECT is(label(c('copied.reason')), 'RESTRICTED PII', 'the dataset''s level lowers nothing');

SELECT throws_ok($$SELECT catalog_remove_edge(c('patients.illness'), c('copied.reason'))$$, '42501', NULL, 'the edge that carries it cannot be removed');
SELECT throws_ok($$SELECT catalog_remove_edge(c('copied.reason'), c('again.reason'))$$, '42501', NULL, 'nor one further down');
SELECT throws_ok($$SELECT catalog_remove_edge(t('patients'), t('copied'))$$, '42501', NULL, 'nor that of the datasets');
SELECT lives_ok($$SELECT catalog_remove_edge(c('patients.ward'), c('copied.ward'))$$, 'but another edge can');
SELECT catalog_add_edge(c('again.reason'), c('loaded.note'), '{"kind": "copy"}') ->> 'changeset_id' AS added \gset
SELECT throws_ok($$SELECT catalog_add_edge(c('again.reason'), c('loaded.note'), '{"kind": "value"}')$$, '42501', NULL, 'a copy cannot be called computed');
SELECT throws_ok('SELECT catalog_rollback(' || :added || ')', '42501', NULL, 'nor be rolled back');

SELECT lives_ok($$SELECT classify(c('copied.reason'), 'RESTRICTED')$$, 'the same level can be set');
SELECT throws_ok($$SELECT classify(c('copied.reason'), 'PUBLIC')$$, '42501', NULL, 'but that is no way to lower it');
SELECT throws_ok($$SELECT classify(c('again.reason'), 'PUBLIC')$$, '42501', NULL, 'nor that of a copy');
SELECT throws_ok($$SELECT catalog_remove_edge(c('patients.illness'), c('copied.reason'))$$, '42501', NULL, 'nor to remove the edge');

SET ROLE steward;
SELECT classify(c('again.reason'), 'PUBLIC') AS lowered \gset
SELECT is(label(c('loaded.note')), 'PUBLIC', 'the origin''s curator may lower it');
SET ROLE seeing;
SELECT lives_ok($$SELECT classify(c('again.reason'), 'INTERNAL')$$, 'anyone may then raise it');
SELECT change(c('again.reason'), 'remove_classification') AS removed \gset
SELECT throws_ok('SELECT catalog_rollback(' || :removed || ')', '42501', NULL, 'but not lower it again by a rollback');
SET ROLE steward;
SELECT lives_ok($$SELECT catalog_remove_edge(c('again.reason'), c('loaded.note'))$$, 'the origin''s curator may remove the edge');
SELECT is(label(c('loaded.note')), '', 'and the label goes with it');

-- A rename moves the edge that carries a level, and loses none.
RESET ROLE;
SELECT catalog_add_edge(c('again.reason'), c('loaded.note'), '{"kind": "copy"}') AS a \gset
ALTER TABLE lab.loaded RENAME note TO remark;
SELECT rescan() AS a \gset
SET ROLE seeing;
SELECT throws_ok($$SELECT catalog_move(c('loaded.note'), c('loaded.spare'))$$, '42501', NULL, 'the edge of a renamed copy cannot be moved elsewhere');
SET ROLE blind;
SELECT catalog_move(c('loaded.note'), c('loaded.remark')) ->> 'changeset_id' AS moved \gset
SELECT is(label(c('loaded.remark')), 'RESTRICTED', 'a copy''s curator may follow its rename');
SELECT lives_ok('SELECT catalog_rollback(' || :moved || ')', 'and undo that');
SELECT is(label(c('loaded.remark')), 'RESTRICTED', 'which leaves the label');

-- Reported lineage is no way around the rule.
RESET ROLE;
CREATE ROLE loader;
CREATE TABLE lab.report (note text);
SELECT rescan() AS a, catalog_set_persona('loaders', '{loader}', '{*}', capabilities => '{curate,ingest}') AS b,
       catalog_grant(t('patients'), 'loader', 'read') AS c, catalog_grant(t('report'), 'loader', 'curate') AS d \gset
SET ROLE loader;
SELECT catalog_record_call('here', 'CREATE TABLE lab.report AS SELECT illness AS note FROM lab.patients') AS a \gset
SELECT is(label(c('report.note')), 'RESTRICTED PII', 'a recorded copy has the label');
SELECT catalog_record_call('here', 'INSERT INTO lab.report SELECT upper(illness) FROM lab.patients') AS a \gset
SELECT is(label(c('report.note')), 'RESTRICTED PII', 'and keeps it when another statement computes the column');
SELECT catalog_record_call('here', 'DROP TABLE lab.report') AS a,
       catalog_record_call('here', $$CREATE TABLE lab.report AS SELECT text '' AS note$$) AS b \gset
SELECT is(label(c('report.note')), 'RESTRICTED PII', 'or when its table is said to be made anew');
RESET ROLE;
SELECT is_empty('SELECT * FROM catalog_verify()');
ALTER TABLE lab.report DROP note, ADD other text;
SELECT rescan() AS a \gset
SET ROLE loader;
SELECT catalog_record_call('here', 'DROP TABLE lab.report') AS a,
       catalog_record_call('here', $$CREATE TABLE lab.report AS SELECT text '' AS other$$) AS b \gset
SELECT is_empty($$SELECT FROM catalog.lineage WHERE to_ref IN (t('report'), c('report.note'))$$, 'the edges go once the column has gone');

RESET ROLE;
SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
