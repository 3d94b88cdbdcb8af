-- The public views of notifiers and their deliveries, and the internal views of their state.

CREATE VIEW catalog_store.notifier_state AS
SELECT n.*,
       CASE WHEN NOT EXISTS (SELECT FROM catalog_store.live_principal WHERE id = n.principal_id) THEN 'lapsed'
            WHEN retry_at = 'infinity' THEN 'gone'
            WHEN consecutive_failures > 0 THEN 'failing'
            ELSE 'ok' END AS status
FROM catalog_store.notifier n;
COMMENT ON VIEW catalog_store.notifier_state IS 'the notifiers, each with its status';

-- A notifier has work if the log has an event after its cursor, or if an attempt has no outcome yet.  "idle_since" is when
-- a worker could first have done that work.
CREATE VIEW catalog_store.notifier_schedule AS
SELECT n.id, n.name, coalesce(n.retry_at, '-infinity') AS due_at,
       greatest(waiting.at, n.retry_at, n.checked_at, n.created_at) AS idle_since
FROM catalog_store.notifier n
LEFT JOIN LATERAL (SELECT at FROM catalog_store.event e WHERE e.cursor > n.cursor ORDER BY e.cursor LIMIT 1) AS waiting ON true
WHERE waiting.at IS NOT NULL OR n.posting_since IS NOT NULL;
COMMENT ON VIEW catalog_store.notifier_schedule IS 'the notifiers that have work, and when it is due';

-- "pending" is counted with the reader's rights, which are an administrator's.  Its limit keeps the view quick when a
-- receiver has been down for long.
CREATE VIEW catalog.notifiers WITH (security_barrier) AS
SELECT name, options, cursor,
       (SELECT count(*) FROM @extschema@.catalog_events_since(
            greatest(n.cursor, (SELECT x.last_cursor FROM catalog_store.event_expiry x)), 10000, n.filters)) AS pending,
       consecutive_failures, status, last_error, nullif(retry_at, 'infinity') AS retry_at, last_success_at,
       format, role_name AS role, signed, created_at
FROM catalog_store.notifier_state n
WHERE (SELECT catalog.caller_is_admin());
COMMENT ON VIEW catalog.notifiers IS 'for administrators: the notifiers and their progress, without their addresses';

CREATE VIEW catalog.deliveries WITH (security_barrier) AS
SELECT notifier, at, first_cursor, last_cursor, attempt, status, error, id
FROM catalog_store.delivery WHERE (SELECT catalog.caller_is_admin()) AND catalog.takes_order();
COMMENT ON VIEW catalog.deliveries IS 'for administrators: each attempt of a notifier to post a batch of events';
