-- Adds the rest of what grows with the company (see setup.sql), for the datasets numbered :first to :last.

-- Each reader has a call, a memory and an access request for each dataset that it is granted, and some tokens.
SELECT format($$
    SET ROLE %1$s;
    SELECT count(catalog_record_call('estate', 'SELECT id FROM ' || table_name(n))),
           count(catalog_capture(jsonb_build_object('entity', 'memory', 'text', 'I use this one', 'refs', ARRAY[table_ref(n)]))),
           count(catalog_request_access(table_ref(n), 'manage', 'To share it'))
    FROM generate_series(%2$s, %2$s + 9999) n WHERE %3$s;
    SELECT FROM generate_series(%2$s, %2$s + 9999, 400) n, catalog_create_token('%1$s', '%1$s ' || n);
    RESET ROLE $$, reader, block, granted)
FROM (VALUES ('spread', 'n % 100 = 0'), ('grouped', 'n / 100 % 100 = 99')) AS r (reader, granted),
     generate_series(:first, :last, 10000) block \gexec

-- Each caller watches one table and its schema, and has done so from the start.
SELECT format($$SET ROLE %s; SELECT catalog_watch(table_ref(9900)), catalog_watch(catalog.space_of(table_ref(9900))); RESET ROLE$$, caller)
FROM unnest('{keeper,spread,grouped}'::text[]) AS caller \gexec
UPDATE catalog_store.watch SET first_cursor = 1;

-- Profiles and checks need a source, so their records are written directly, for a third of the datasets.  That gives
-- each reader more than a page of them in the smallest company.
CREATE TEMP TABLE profiled AS
SELECT d.id, d.ref FROM generate_series(:first, :last) n JOIN catalog_store.dataset d ON d.ref = table_ref(n) WHERE n % 3 = 0 ORDER BY n;
INSERT INTO catalog_store.profile_history (dataset_id, profiled_at, row_count, is_estimate)
SELECT id, clock_timestamp(), 1000, false FROM profiled;
INSERT INTO catalog_store.check_run (dataset_id, ran_at, reached, results)
SELECT id, clock_timestamp(), true, '[{"rule": "id > 0", "severity": "error", "status": "passed"}]' FROM profiled;
INSERT INTO catalog_store.job (started_at, finished_at, requested_by, kind, status, target)
SELECT clock_timestamp(), clock_timestamp(), 'keeper', 'profile', 'succeeded', ref::text FROM profiled;

-- So are the renames.  In every fourth dataset, the column "id" was once called "key".
INSERT INTO catalog_store.rename (connection_id, detected_at, from_id, from_column, from_ref, to_id, to_column, to_ref, name_reused)
SELECT d.connection_id, clock_timestamp(), d.id, 'key', mcp_column(d.ref, 'key'), d.id, 'id', mcp_column(d.ref, 'id'), false
FROM generate_series(:first, :last, 4) n JOIN catalog_store.dataset d ON d.ref = table_ref(n) ORDER BY n;

-- The notifier has stopped, so nothing is posted.  Its deliveries are written directly, one for each dataset.
BEGIN;
SELECT count(catalog_add_notifier('stopped', 'http://127.0.0.1:9')) WHERE NOT EXISTS (SELECT FROM catalog.notifiers);
UPDATE catalog_store.notifier SET retry_at = 'infinity', cursor = catalog_store.last_event_cursor();
INSERT INTO catalog_store.delivery (notifier, at, first_cursor, last_cursor, attempt, status)
SELECT 'stopped', clock_timestamp(), n, n, 1, 200 FROM generate_series(:first, :last) n;
COMMIT;
