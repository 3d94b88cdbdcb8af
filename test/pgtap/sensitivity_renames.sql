-- A column that is renamed at its source keeps its label, and profiles keep withholding its values.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql
\ir lib/labels.psql

CREATE TABLE lab.cust AS SELECT 1 AS id, 'secret words' AS mail;
CREATE TABLE lab.staff AS SELECT 1 AS id, 'secret words' AS grade;
CREATE TABLE lab.pair AS SELECT 'secret words' AS one, 'plain' AS two;
CREATE TABLE lab.blue AS SELECT 'secret words' AS x;
CREATE TABLE lab.green AS SELECT 'plain' AS x;
CREATE TABLE lab.early AS SELECT 'secret words' AS x;
CREATE TABLE lab.loaded AS SELECT 'secret words' AS x;
CREATE TABLE lab.exported AS TABLE lab.early;
SELECT rescan() AS a \gset
SELECT catalog_record_call('here', 'INSERT INTO lab.exported SELECT x FROM lab.early') AS a, profiled('exported') AS b \gset
SELECT count(classify(c(name), 'RESTRICTED')) AS a FROM unnest('{cust.mail,staff.grade,pair.one,blue.x}'::text[]) AS name \gset
SELECT classify(c('pair.two'), 'PUBLIC') AS a, change(c('staff.grade'), 'add_tag', 'PII') AS b, profiled('early') AS c,
       catalog_record_call('here', 'INSERT INTO lab.loaded SELECT mail FROM lab.cust') AS d \gset

ALTER TABLE lab.cust RENAME mail TO notes;
ALTER TABLE lab.cust ADD mail text;
ALTER TABLE lab.staff RENAME TO crew;
ALTER TABLE lab.crew RENAME grade TO band;
CREATE VIEW lab.bands AS SELECT band FROM lab.crew;
ALTER TABLE lab.pair RENAME one TO spare; ALTER TABLE lab.pair RENAME two TO one; ALTER TABLE lab.pair RENAME spare TO two;
ALTER TABLE lab.blue RENAME TO spare; ALTER TABLE lab.green RENAME TO blue; ALTER TABLE lab.spare RENAME TO green;
ALTER TABLE lab.early RENAME x TO y;
ALTER TABLE lab.early ADD x text;
ALTER TABLE lab.loaded RENAME x TO y;
SELECT rescan() AS a \gset

SELECT is((SELECT string_agg(name || '=' || coalesce(classification, ''), ' ' ORDER BY position) FROM catalog.columns WHERE dataset = t('cust')),
          'id= notes= mail=RESTRICTED', 'curation stays with a name that a new column has taken');
SELECT is(label(c('cust.notes')), 'RESTRICTED', 'but the renamed column has its label');
SELECT unalike(catalog_profile(t('cust'))::text, '%secret words%', 'and its values are withheld');
SELECT classify(c('cust.mail'), 'PUBLIC') AS a \gset
SELECT is(label(c('cust.notes')) || profiled('cust')::text, 'RESTRICTED{id,mail}', 'whatever is said of the new column');

SELECT is(ARRAY[label(c('crew.band')), label(c('bands.band'))], '{RESTRICTED PII,RESTRICTED PII}', 'a table and a column are renamed at once, and then copied');
SELECT is(ARRAY(SELECT inherited_from FROM catalog.sensitive_columns WHERE ref IN (c('crew.band'), c('staff.grade'))), ARRAY[c('staff.grade')],
          'only the new name is listed');
SELECT change(c('staff.grade'), 'add_tag', 'phi') AS a \gset
SELECT is(label(c('bands.band')), 'RESTRICTED PII phi', 'a change of the old name follows too');
SELECT is(label(c('loaded.y')) || profiled('loaded')::text, 'RESTRICTED{}', 'a copy keeps what it inherited, when both it and its origin are renamed');
SELECT is(label(c('pair.two')) || profiled('pair')::text, 'RESTRICTED{}', 'two columns swap names, and one was PUBLIC');
SELECT is(label(c('green.x')) || profiled('green')::text, 'RESTRICTED{}', 'two tables swap names');

SELECT is(stored('early'), '{x}');
SELECT classify(c('early.y'), 'RESTRICTED') AS a \gset
SELECT is(stored('early'), '{}', 'a later classification erases what was stored under the old name');
SELECT is(label(c('exported.x')) || stored('exported')::text, 'RESTRICTED{}', 'and reaches a copy that was made under the old name');
SELECT is(profiled('early'), '{x}', 'but not the values of the column that has that name now');

SELECT classify(c('crew.band'), 'INTERNAL') AS a \gset
SELECT is(label(c('bands.band')) || profiled('bands')::text, 'INTERNAL{band}', 'a classification of its own ends the label');

-- Following a rename moves the curation, and the name's new holder then lends nothing.
SELECT catalog_follow_renames('here', jsonb_build_object('from_ref', t('blue'), 'on_conflict', 'overwrite')) ->> 'changeset_id' AS followed \gset
SELECT is(ARRAY[label(c('green.x')), label(c('blue.x'))], '{RESTRICTED,""}', 'a swap is followed');
SELECT catalog_rollback(:followed) AS a \gset
SELECT is(label(c('green.x')) || profiled('green')::text, 'RESTRICTED{}', 'and that is undone');

-- Lineage stays with a reused name when its rename is followed, and so it must still carry the label.
CREATE TABLE lab.source AS SELECT 'secret words' AS x;
CREATE TABLE lab.target AS TABLE lab.source;
SELECT rescan() AS a, classify(c('source.x'), 'RESTRICTED') AS b,
       catalog_record_call('here', 'INSERT INTO lab.target SELECT x FROM lab.source') AS c \gset
ALTER TABLE lab.target RENAME x TO y;
ALTER TABLE lab.target ADD x text;
SELECT rescan() AS a, catalog_follow_renames('here', jsonb_build_object('from_ref', c('target.x'))) AS b \gset
SELECT is(label(c('target.y')) || profiled('target')::text, 'RESTRICTED{}', 'a copy keeps its label when its own rename is followed');
ALTER TABLE lab.source RENAME x TO y;
ALTER TABLE lab.source ADD x text;
SELECT rescan() AS a, catalog_follow_renames('here', jsonb_build_object('from_ref', c('source.x'))) AS b \gset
SELECT is(label(c('source.x')), '', 'the new holder of the origin''s name has no label');
SELECT is(label(c('target.y')) || profiled('target')::text, 'RESTRICTED{}', 'but the copy keeps it');

-- A rebuild keeps the old table as a backup, and records the same statement for the new one.
CREATE TABLE lab.model AS SELECT y FROM lab.source;
SELECT rescan() AS a, catalog_record_call('here', 'CREATE TABLE lab.model AS SELECT y FROM lab.source') AS b \gset
ALTER TABLE lab.model RENAME TO backup;
CREATE TABLE lab.model AS SELECT y FROM lab.source;
SELECT rescan() AS a, catalog_record_call('here', 'CREATE TABLE lab.model AS SELECT y FROM lab.source') AS b \gset
SELECT is(ARRAY[label(c('model.y')), label(c('backup.y'))], '{RESTRICTED,RESTRICTED}', 'both have the label');

-- Other sources have no identities, but a recorded statement tells of the rename.
SELECT catalog_add_connection('lake', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}') AS a,
       catalog_register('lake', '{"path": ["h", "s", "old"], "columns": [{"name": "x", "type": "text"}]}') AS b,
       classify('mcp:column:(trino,lake,h.s.old,x)', 'CONFIDENTIAL') AS c,
       catalog_record_call('lake', 'ALTER TABLE h.s.old RENAME TO h.s.new') AS d,
       catalog_register('lake', '{"path": ["h", "s", "new"], "columns": [{"name": "x", "type": "text"}]}') AS e \gset
SELECT is(label('mcp:column:(trino,lake,h.s.new,x)'), 'CONFIDENTIAL', 'a recorded rename carries the label');

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
