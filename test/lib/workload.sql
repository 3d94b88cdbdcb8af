-- The tables and routines that the sessions of Workload.pm use.

-- For scans: 100 tables in 25 groups of four.  churn() renames a column in all tables of one group at once.  They
-- are far apart in a scan's order, so a scan that was stored only in part would leave a group inconsistent.
CREATE SCHEMA churn;
SELECT format('CREATE TABLE churn.t%s (id int PRIMARY KEY, note text)', n) FROM generate_series(0, 99) n \gexec
SELECT catalog_add_connection('here', 'postgres');
SELECT count(*) FROM catalog_scan('here');

-- This renames columns instead of creating objects, because new objects would grow the server's own caches, which
-- would look like a memory leak.
CREATE PROCEDURE churn() LANGUAGE plpgsql AS $$
DECLARE
    chosen int := floor(random() * 25);
    old name := (SELECT attname FROM pg_attribute WHERE attrelid = ('churn.t' || chosen)::regclass AND attnum = 2);
BEGIN
    FOR n IN chosen .. 99 BY 25 LOOP
        EXECUTE format('ALTER TABLE churn.t%s RENAME %I TO %I', n, old, CASE old WHEN 'note' THEN 'remark' ELSE 'note' END);
    END LOOP;
    COMMIT;
    IF random() < 0.5 THEN PERFORM catalog_request_scan('here'); ELSE PERFORM catalog_scan('here'); END IF;
END $$;

CREATE VIEW churned AS
SELECT substring(dataset::text FROM 'churn\.t(\d+)')::int AS n, name
FROM catalog.columns WHERE dataset::text LIKE '%.churn.t%' AND name <> 'id';

-- For applies: each gives three datasets the same new description, so one that was stored in part would be noticed.
SELECT catalog_add_connection('trio', 'registered');
SELECT count(catalog_register('trio', jsonb_build_object('path', ARRAY[name], 'columns', '[{"name": "id", "type": "int"}]'::jsonb)))
FROM unnest('{a,b,c}'::text[]) AS name;

CREATE FUNCTION describe_trio() RETURNS text
RETURN (WITH chosen AS (SELECT translate(md5(random()::text), '0123456789', 'qrstuvwxyz') AS word)
        SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object('ref', ref, 'change_type', 'update_description', 'detail', word)))
                   ->> 'changeset_id'
        FROM catalog.datasets, chosen WHERE connection = 'trio');

-- For imports: the datasets that datahub-mock.mjs generates.  Their curation is imported and rolled back alternately.
SELECT catalog_add_connection('lake', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}');
SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['lake', 'area_0', 'table_' || n], 'columns',
    (SELECT jsonb_agg(jsonb_build_object('name', 'c' || c, 'type', 'varchar')) FROM generate_series(0, 9) c))))
FROM generate_series(0, 49) n;

CREATE FUNCTION import_or_undo(url text) RETURNS jsonb
RETURN CASE WHEN EXISTS (SELECT FROM catalog.datasets WHERE connection = 'lake' AND description IS NOT NULL)
            THEN catalog_rollback_import((SELECT max(id) FROM catalog.imports WHERE status = 'succeeded'))
            ELSE catalog_import_datahub(url, 'secret') END;

-- For events: each change of curation and each new version of a table has its event, and no such event is without one.
CREATE VIEW unmatched_event AS
SELECT cause, ref FROM (
    SELECT DISTINCT changeset_id::text, ref FROM catalog.changes
    UNION ALL
    SELECT detail ->> 'changeset_id', ref FROM catalog.events WHERE type = 'curation.changed'
    UNION ALL
    SELECT 'version ' || v.version, d.ref FROM catalog_store.dataset_version v JOIN catalog_store.dataset d ON d.id = v.dataset_id
    UNION ALL
    SELECT DISTINCT 'version ' || 1 + dense_rank() OVER (PARTITION BY subject ORDER BY at), subject FROM catalog.events WHERE type LIKE 'column.%'
) AS side (cause, ref)
GROUP BY cause, ref HAVING count(*) <> 2;
