-- The route /metrics: gauges for each connection's last scan and for each notifier, in Prometheus's text format.
--
-- Only administrators see catalog.scans, next_scan_at and catalog.notifiers, so others get no lines.  server/rest.c adds
-- the server's own metrics.

CREATE FUNCTION catalog_http.metrics() RETURNS text
LANGUAGE sql STABLE
RETURN coalesce((
    WITH notifier AS MATERIALIZED (TABLE catalog.notifiers),
    sample (name, help, labels, value, label, object) AS (
        SELECT m.*, 'connection', c.name
        FROM catalog.connections c
        LEFT JOIN catalog.scans s ON s.connection = c.name
        CROSS JOIN LATERAL (
            SELECT 'scan_status', 'Whether the last scan had this status.', format(',status="%s"', possible),
                   (possible = coalesce(s.status, 'never'))::integer
            FROM unnest('{ok,partial,failed,never}'::text[]) AS possible
            UNION ALL VALUES
                ('scan_age_seconds', 'The time since the last scan ended.', '', round(extract(epoch FROM now() - s.finished_at), 3)),
                ('scan_success_age_seconds', 'The time since the last scan that did not fail.', '',
                 round(extract(epoch FROM now() - s.last_success_at), 3)),
                ('scan_duration_seconds', 'How long the last scan took.', '', round(extract(epoch FROM s.finished_at - s.started_at), 3)),
                ('scan_datasets', 'The datasets that the last scan declared.', '', s.written),
                ('scan_consecutive_failures', 'The scans that have failed in a row.', '', s.consecutive_failures)) AS m
        WHERE s.connection IS NOT NULL OR c.next_scan_at IS NOT NULL
        UNION ALL
        SELECT m.*, 'notifier', n.name
        FROM notifier n
        CROSS JOIN LATERAL (
            SELECT 'notifier_status', 'Whether the notifier has this status.', format(',status="%s"', possible), (possible = n.status)::integer
            FROM unnest('{ok,failing,gone,lapsed}'::text[]) AS possible
            UNION ALL VALUES
                ('notifier_pending', 'The events that wait to be posted, counted up to 10,000.', '', n.pending),
                ('notifier_consecutive_failures', 'The attempts that have failed in a row.', '', n.consecutive_failures),
                ('notifier_success_age_seconds', 'The time since a batch was last delivered.', '',
                 round(extract(epoch FROM now() - n.last_success_at), 3))) AS m)
    SELECT string_agg(format(E'# HELP catalog_%1$s %2$s\n# TYPE catalog_%1$s gauge\n%3$s', name, help, samples), '' ORDER BY name)
    FROM (SELECT name, help,
                 string_agg(format(E'catalog_%s{%s="%s"%s} %s\n', name, label,
                                   replace(regexp_replace(object, '["\\]', '\\\&', 'g'), E'\n', '\n'), labels, value),
                            '' ORDER BY object, labels) AS samples
          FROM sample WHERE value IS NOT NULL GROUP BY name, help) family), '');
COMMENT ON FUNCTION catalog_http.metrics IS 'Prometheus metrics; those of scans and notifiers are shown to administrators';
