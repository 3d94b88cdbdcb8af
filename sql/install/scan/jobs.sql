-- Tracking the jobs that catalog_request_scan() creates.
--
-- No process runs a scan job.  The request adds rows to scan_request, and the background scheduler scans those
-- connections as it scans any that are due.  The job only reports the progress of those scans, and several jobs may
-- report the same scan.

-- For each of its connections, a job waits for the first scan that started after the job was requested.  The scheduler
-- deletes a connection's requests when it starts a scan, so no scan counts while the job's request is still in
-- scan_request.  A scan that was stopped by cancelling another job does not count either.
CREATE VIEW catalog_store.scan_job_step AS
SELECT j.id AS job_id, c.id AS connection_id, c.name, s.id AS scan_id, s.started_at, s.status, s.written, s.changed, s.removed,
       s.finished_at IS NOT NULL OR c.dropped_at IS NOT NULL AS is_done,
       CASE WHEN s.finished_at IS NULL AND c.dropped_at IS NOT NULL THEN 'it was dropped' ELSE s.error END AS error
FROM catalog_store.job j
LEFT JOIN catalog_store.connection c ON j.options -> 'connections' @> to_jsonb(c.id)
LEFT JOIN LATERAL (
    SELECT * FROM catalog_store.scan
    WHERE connection_id = c.id AND started_at >= j.requested_at
      AND starts_with(error, 'the scan was cancelled by ') IS NOT TRUE
      AND NOT EXISTS (SELECT FROM catalog_store.scan_request r
                      WHERE r.connection_id = c.id AND r.requested_at <= j.requested_at)
    ORDER BY finished_at LIMIT 1) s ON true
WHERE j.kind = 'scan' AND j.finished_at IS NULL;
COMMENT ON VIEW catalog_store.scan_job_step IS 'for each unfinished scan job, its connections and the scan of each, if that has started';

CREATE FUNCTION catalog_store.update_scan_jobs(only_job bigint DEFAULT NULL) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    WITH progress AS (
        SELECT job_id, min(started_at) AS started_at, count(name) AS total, count(*) FILTER (WHERE is_done) AS done,
               string_agg(name || ': ' || error, '; ' ORDER BY name) AS error,
               coalesce(jsonb_agg(jsonb_build_object('connection', name, 'status', status, 'written', written,
                                                     'changed', changed, 'removed', removed) ORDER BY name)
                        FILTER (WHERE is_done), '[]') AS scans
        FROM catalog_store.scan_job_step
        WHERE only_job IS NULL OR job_id = only_job
        GROUP BY job_id
    ), advanced AS (
        -- A job that is locked is being cancelled, and the scheduler must not wait for that.
        SELECT p.* FROM progress p JOIN catalog_store.job j ON j.id = p.job_id
        WHERE j.finished_at IS NULL AND (j.started_at, j.done, j.total) IS DISTINCT FROM (p.started_at, p.done, p.total)
        FOR UPDATE OF j SKIP LOCKED
    )
    -- The stored status stays "queued" until the end, since "running" would mean that a process holds the job's
    -- lock.  catalog.jobs shows the job as running once it has a started_at.
    UPDATE catalog_store.job j
    SET started_at = p.started_at, done = p.done, total = p.total, error = p.error, result = jsonb_build_object('scans', p.scans),
        finished_at = CASE WHEN p.done = p.total THEN clock_timestamp() END,
        status = CASE WHEN p.done < p.total THEN 'queued' WHEN p.error IS NULL THEN 'succeeded' ELSE 'failed' END
    FROM advanced p
    WHERE j.id = p.job_id;
END;
COMMENT ON FUNCTION catalog_store.update_scan_jobs IS 'copies the progress and outcome of scans into the jobs that requested them';

-- Cancelling a job stops only these scans and withdraws only these requests, so that other jobs are not affected.
CREATE FUNCTION catalog_store.unshared_scans(job bigint) RETURNS TABLE (connection_id integer, scan_id bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT own.connection_id, own.scan_id
    FROM catalog_store.scan_job_step own
    WHERE own.job_id = job AND NOT own.is_done
      AND (own.scan_id IS NOT NULL OR EXISTS (SELECT FROM catalog_store.scan_request r WHERE r.connection_id = own.connection_id))
      AND NOT EXISTS (SELECT FROM catalog_store.scan_job_step other
                      WHERE other.job_id <> job AND other.connection_id = own.connection_id
                        AND other.scan_id IS NOT DISTINCT FROM own.scan_id);
END;
COMMENT ON FUNCTION catalog_store.unshared_scans IS
    'the running scans that no other job follows, and with a null scan_id the requests that no other job waits for';
