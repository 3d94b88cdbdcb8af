-- Who may profile, who sees values, and whose rights a local profile runs with.
BEGIN;
SELECT no_plan();
\ir lib/profiles.psql

CREATE ROLE scanner; CREATE ROLE keeper; CREATE ROLE profiler; CREATE ROLE reader; CREATE ROLE nobody;
GRANT USAGE ON SCHEMA lab TO scanner;
GRANT ALL ON SCHEMA lab TO keeper;
SET ROLE keeper;
CREATE TABLE lab.staff AS SELECT n AS id, 'grade' || n % 2 AS grade, 'user' || n || '@example.com' AS contact FROM generate_series(1, 10) AS n;
CREATE TABLE lab.guarded AS TABLE lab.staff;
ALTER TABLE lab.guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON lab.guarded USING (id < 3);
CREATE TABLE lab.partly AS TABLE lab.staff;
CREATE TABLE lab.by_columns AS TABLE lab.staff;
CREATE VIEW lab.invoker WITH (security_invoker) AS TABLE lab.guarded;
CREATE VIEW lab.over_invoker AS TABLE lab.invoker;
CREATE VIEW lab.definer AS TABLE lab.partly;
CREATE VIEW lab.who AS SELECT current_user::text AS runner;
CREATE SEQUENCE lab.counter;
CREATE VIEW lab.writing AS SELECT nextval('lab.counter') AS n;
CREATE VIEW lab.unsettling AS SELECT set_config('work_mem', '77MB', false) AS setting;
CREATE VIEW lab.switching AS SELECT set_config('role', 'none', false) AS setting;
GRANT SELECT ON ALL TABLES IN SCHEMA lab TO scanner;
REVOKE SELECT ON lab.partly, lab.by_columns FROM scanner;
GRANT SELECT (id) ON lab.partly TO scanner;
GRANT SELECT (id, grade, contact) ON lab.by_columns TO scanner;
RESET ROLE;
SELECT catalog_alter_connection('here', '{"role": "scanner"}') AS a, rescan() AS b,
       catalog_set_persona('profilers', '{profiler}', '{*}', capabilities => '{profile}') AS c,
       catalog_set_persona('readers', '{reader}', '{*}') AS d \gset

SET ROLE profiler;
SELECT throws_ok(format('SELECT catalog_profile(t(%L))', name), '42501', NULL, 'the connection''s role may not read all of ' || name)
FROM unnest('{guarded,partly,invoker,over_invoker}'::text[]) AS name;
SELECT is(catalog_profile(t(name)) -> 'row_count', '10', 'it may read all of ' || name) FROM unnest('{by_columns,definer}'::text[]) AS name;
SELECT is(col(catalog_profile(t('who')), 'runner') #>> '{top_values,0,value}', 'keeper', 'a view runs as its owner');
SELECT throws_like($$SELECT catalog_profile(t('writing'))$$, '%read-only transaction%', 'it cannot write');
SELECT throws_like($$SELECT catalog_profile(t('switching'))$$, '%cannot set parameter "role"%', 'nor change its role');
SELECT catalog_profile(t('unsettling')) AS a \gset
SELECT is(ARRAY[current_setting('work_mem'), current_setting('transaction_read_only'), current_user::text], '{4MB,off,profiler}', 'nor leave a setting');

SELECT catalog_profile(t('staff')) AS staff, catalog_request_profile(t('staff')) -> 'job' AS job \gset
SELECT has_members(col(:'staff', 'id'), '{"max": 10, "values_withheld": null}', 'who may profile sees values');
SELECT has_members(col(:'staff', 'contact'), '{"top_values": null, "values_withheld": "sensitive", "distinct_count": 10}', 'but not sensitive ones');
SELECT is(catalog_request_profile(t('staff')) -> 'job', :'job', 'a request that is waiting is not made twice');
SELECT results_eq('SELECT kind, status, requested_by FROM catalog.jobs WHERE id = ' || :job, $$VALUES ('profile', 'queued', 'profiler')$$, 'a job is visible to its requester');

SET ROLE reader;
SELECT is_empty('TABLE catalog.jobs', 'and to no other reader');
SELECT throws_ok(format('SELECT catalog_%s(t(%L))', call, 'staff'), '42501', NULL, call || ' takes the capability')
FROM unnest('{profile,request_profile,run_checks}'::text[]) AS call;
SELECT has_members(col(catalog_last_profile(t('staff')), 'id'),
                   '{"distinct_count": 10, "min": null, "max": null, "mean": null, "median": null, "stddev": null, "histogram": null,
                     "top_values": null, "values_withheld": "permission"}', 'a reader sees counts, and no value');
SET ROLE nobody;
SELECT is(catalog_last_profile(t('staff')), NULL, 'without a persona there is no profile');

RESET ROLE;
SELECT catalog_alter_connection('here', '{"governed": true}') AS a, catalog_grant(t('staff'), 'profiler', 'discover') AS b \gset
SET ROLE profiler;
SELECT is(col(catalog_last_profile(t('staff')), 'id') ->> 'values_withheld', 'permission', 'on a governed connection, the level discover shows no value');
SELECT throws_ok($$SELECT catalog_profile(t('staff'))$$, '42501', NULL, 'and allows no profile');
RESET ROLE;
SELECT catalog_grant(t('staff'), 'profiler', 'read') AS a \gset
SET ROLE profiler;
SELECT is(col(catalog_last_profile(t('staff')), 'id') -> 'max', '10', 'the level read shows values');
RESET ROLE;

CREATE FUNCTION public.stored(name text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT c.name FROM catalog_store.profile_column c JOIN catalog_store.dataset d ON d.id = c.dataset_id
             WHERE d.path[3] = stored.name AND c.data IS NOT NULL ORDER BY 1);
CREATE FUNCTION public.classify(ref mcp_ref, level text) RETURNS bigint LANGUAGE sql
RETURN (catalog_apply(ref, jsonb_build_object('change_type', 'set_classification', 'detail', level)) -> 'changeset_id')::bigint;

SELECT is(stored('staff'), '{grade,id}', 'sensitive values are not stored');
SELECT classify(mcp_column(t('staff'), 'grade'), 'RESTRICTED') AS a, classify(mcp_column(t('staff'), 'id'), 'CONFIDENTIAL') AS b \gset
SELECT is(stored('staff'), '{id}', 'classifying a column RESTRICTED erases its values');
SELECT has_members(col(catalog_profile(t('staff')), 'grade'), '{"top_values": null, "values_withheld": "restricted"}', 'and a new profile does not store them again');
SELECT classify(mcp_column(t('staff'), 'grade'), 'PUBLIC') AS opened \gset
SELECT catalog_profile(t('staff')) AS a \gset
SELECT is(stored('staff'), '{grade,id}', 'unless it is classified otherwise');
SELECT catalog_rollback(:opened) AS a \gset
SELECT is(stored('staff'), '{id}', 'a rollback erases them too');
SELECT classify(t('definer'), 'RESTRICTED') AS a \gset
SELECT is(stored('definer'), '{}', 'a dataset''s classification holds for all its columns');

ALTER TABLE lab.by_columns RENAME TO renamed;
SELECT rescan() AS a \gset
ALTER TABLE lab.renamed RENAME grade TO level;
SELECT rescan() AS a \gset
SELECT classify(mcp_column(t('renamed'), 'level'), 'RESTRICTED') AS a \gset
SELECT is(stored('by_columns'), '{id}', 'and a column''s for its earlier names');

ALTER TABLE lab.staff RENAME TO people;
SELECT rescan() AS a \gset
SELECT catalog_profile(t('people')) AS b \gset
SELECT is(stored('people'), '{id}', 'a table that is renamed at the source stays restricted before its classification is moved');
ALTER TABLE lab.people RENAME grade TO band;
SELECT rescan() AS a \gset
ALTER TABLE lab.people ADD age int;
SELECT rescan() AS a \gset
SELECT catalog_profile(t('people')) AS b \gset
SELECT is(stored('people'), '{age,id}', 'so does a column');
SELECT classify(mcp_column(t('people'), 'band'), 'PUBLIC') AS opened, catalog_profile(t('people')) AS a \gset
SELECT is(stored('people'), '{age,band,id}', 'until the new name is classified');
SELECT catalog_rollback(:opened) AS a \gset
SELECT is(stored('people'), '{age,id}', 'and again once that is undone');
ALTER TABLE lab.people RENAME TO crew;
ALTER TABLE lab.crew RENAME band TO rank;
SELECT rescan() AS a \gset
SELECT catalog_profile(t('crew')) AS b \gset
SELECT is(stored('crew'), '{age,id}', 'and both at once');
SELECT catalog_move(t('staff'), t('crew')) -> 'changeset_id' AS moved, catalog_profile(t('crew')) AS a \gset
SELECT is(stored('crew'), '{age,id}', 'a move exposes no value');
SELECT catalog_rollback(:moved) AS a \gset
SELECT catalog_profile(t('crew')) AS b \gset
SELECT is(stored('crew'), '{age,id}', 'nor does its rollback');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
UPDATE catalog_store.profile_column SET data = '{}';
SELECT set_eq('SELECT problem FROM catalog_verify()', ARRAY['values of a restricted column'], 'but would find such values');
SELECT * FROM finish();
ROLLBACK;
