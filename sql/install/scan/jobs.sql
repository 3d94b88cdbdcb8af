-- The job of a requested scan.  The scheduler runs the scans as it runs any; the job only follows them.

CREATE FUNCTION catalog_store.follow_scan_jobs() RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    WITH step AS (
        SELECT j.id, c.name, s.started_at, s.status, s.written, s.changed, s.removed,
               s.finished_at IS NOT NULL OR c.dropped_at IS NOT NULL AS is_done,
               CASE WHEN s.finished_at IS NULL AND c.dropped_at IS NOT NULL THEN 'it was dropped' ELSE s.error END AS error
        FROM catalog_store.job j
        LEFT JOIN catalog_store.connection c ON j.options -> 'connections' @> to_jsonb(c.id)
        LEFT JOIN LATERAL (
            SELECT * FROM catalog_store.scan
            WHERE connection_id = c.id AND started_at >= j.requested_at
              AND NOT EXISTS (SELECT FROM catalog_store.scan_request r
                              WHERE r.connection_id = c.id AND r.requested_at <= j.requested_at)
            ORDER BY finished_at LIMIT 1) s ON true
        WHERE j.kind = 'scan' AND j.finished_at IS NULL
    ), progress AS (
        SELECT id, min(started_at) AS started_at, count(name) AS total, count(*) FILTER (WHERE is_done) AS done,
               string_agg(name || ': ' || error, '; ' ORDER BY name) AS error,
               coalesce(jsonb_agg(jsonb_build_object('connection', name, 'status', status, 'written', written,
                                                     'changed', changed, 'removed', removed) ORDER BY name)
                        FILTER (WHERE is_done), '[]') AS scans
        FROM step GROUP BY id
    )
    UPDATE catalog_store.job j
    SET started_at = p.started_at, done = p.done, total = p.total, error = p.error, result = jsonb_build_object('scans', p.scans),
        finished_at = CASE WHEN p.done = p.total THEN clock_timestamp() END,
        status = CASE WHEN p.done < p.total THEN 'queued' WHEN p.error IS NULL THEN 'succeeded' ELSE 'failed' END
    FROM progress p
    WHERE j.id = p.id AND (j.started_at, j.done, j.total) IS DISTINCT FROM (p.started_at, p.done, p.total);
END;
COMMENT ON FUNCTION catalog_store.follow_scan_jobs IS 'brings the jobs of requested scans up to date with those scans';
