-- The view catalog.jobs, which shows a job to its requester and to administrators.
--
-- A running job's transaction has not committed, so other sessions cannot read its progress from the table.  A job that
-- runs in its requester's session does not even have a visible row.  The view therefore adds what each backend
-- publishes in its progress slots, the shared memory behind the pg_stat_progress views (see src/jobs/progress.c).

CREATE FUNCTION catalog_store.job_progress(
    OUT id bigint, OUT kind text, OUT role_oid oid, OUT started_at timestamptz, OUT done bigint, OUT total bigint)
RETURNS SETOF record
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 4 AS 'MODULE_PATHNAME', 'catalog_store_job_progress';
COMMENT ON FUNCTION catalog_store.job_progress IS 'the progress slots of the backends that are running a job';

-- If a job's row is not committed yet, the role that runs the job is taken as its requester.
CREATE FUNCTION catalog.running_jobs(
    OUT id bigint, OUT kind text, OUT requested_by text, OUT started_at timestamptz, OUT done bigint, OUT total bigint)
RETURNS SETOF record
LANGUAGE sql STABLE PARALLEL RESTRICTED ROWS 4 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT p.id, p.kind, coalesce(j.requested_by, runner COLLATE "default"), p.started_at, p.done, p.total
    FROM catalog_store.job_progress() p
    CROSS JOIN pg_get_userbyid(p.role_oid) AS runner
    LEFT JOIN catalog_store.job j ON j.id = p.id
    WHERE catalog.caller_is_admin()
       OR CASE WHEN j.id IS NULL THEN runner::text COLLATE "default" = catalog.caller_name()
               ELSE j.principal_id = ANY (catalog.caller_as_author()) END;
END;
COMMENT ON FUNCTION catalog.running_jobs IS 'for the view catalog.jobs: how far the caller''s jobs have come';

CREATE FUNCTION catalog.job_fate(id bigint) RETURNS text
LANGUAGE c STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'catalog_job_fate';
COMMENT ON FUNCTION catalog.job_fate IS 'for the view catalog.jobs: the error of a job whose process stopped without recording an outcome, else NULL';

-- The second branch of the UNION ALL adds the jobs whose rows are not committed yet.  OFFSET 0 makes job_fate() run once
-- for each row, so that the status and the error agree.
--
-- The test of the requester is written twice.  The first form is cheap for each row, and the second is one that the
-- planner can estimate and look up in an index.
CREATE VIEW catalog.jobs WITH (security_barrier) AS
WITH running AS MATERIALIZED (SELECT * FROM catalog.running_jobs())
SELECT * FROM (
    SELECT j.id, j.kind, j.target,
           CASE WHEN died.error IS NOT NULL THEN 'failed'
                WHEN p.id IS NOT NULL OR (j.started_at IS NOT NULL AND j.finished_at IS NULL) THEN 'running' ELSE j.status END AS status,
           j.requested_by, j.requested_at, coalesce(j.started_at, p.started_at) AS started_at, j.finished_at,
           coalesce(p.done, j.done) AS done, coalesce(p.total, j.total) AS total,
           coalesce(j.error, died.error) AS error, j.result
    FROM (SELECT id, kind, target, status, requested_by, requested_at, started_at, finished_at, done, total, error, result,
                 principal_id, true AS is_stored
          FROM catalog_store.job
          UNION ALL
          SELECT id, kind, NULL, NULL, requested_by, started_at, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false
          FROM running WHERE NOT EXISTS (SELECT FROM catalog_store.job WHERE job.id = running.id)) j
    LEFT JOIN running p ON p.id = j.id AND j.finished_at IS NULL
    CROSS JOIN LATERAL (SELECT CASE j.status WHEN 'running' THEN catalog.job_fate(j.id) END AS error OFFSET 0) died
    WHERE NOT j.is_stored
       OR (((SELECT catalog.caller_is_admin()) OR j.principal_id = ANY ((SELECT catalog.caller_as_author())::integer[]))
           AND (j.id >= CASE WHEN catalog.caller_is_admin() THEN 0 END OR j.principal_id = ANY (catalog.caller_as_author())))
) shown
WHERE catalog.takes_order() AND catalog.implied(status, status NOT IN ('queued', 'running') OR finished_at IS NULL);
COMMENT ON VIEW catalog.jobs IS 'the caller''s jobs with their progress; for administrators, all of them';
