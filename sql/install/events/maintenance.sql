-- Keeping the event log in order: publishing the events of prepared transactions, expiring old ones, and checking it.

-- src/events/log.c calls this during a commit, while it holds the log's lock.  The planner evaluates nextval() after the
-- subquery's sort.
CREATE FUNCTION catalog_store.publish_prepared_events() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_hashjoin = off
SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    published_at CONSTANT timestamptz := clock_timestamp();
BEGIN
    WITH placed AS MATERIALIZED (
        SELECT cursor, at, nextval('catalog_store.event_cursor') AS new_cursor
        FROM (SELECT cursor, at FROM catalog_store.event WHERE cursor < 0 FOR UPDATE SKIP LOCKED) waiting ORDER BY at, cursor)
    UPDATE catalog_store.event e SET cursor = p.new_cursor, at = published_at FROM placed p WHERE (e.cursor, e.at) = (p.cursor, p.at);
END
$$;
COMMENT ON FUNCTION catalog_store.publish_prepared_events IS 'gives cursors to the events of the prepared transactions that have committed';

-- Events are deleted from the start of the log, and up to the first that must stay, so that one cursor tells which are gone.
-- An event must also stay until every notifier has passed it.
CREATE FUNCTION catalog_store.expire_events(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH first_events AS (
        SELECT cursor, bool_and(at < oldest) OVER (ORDER BY cursor) AS has_expired
        FROM (SELECT cursor, at FROM catalog_store.event WHERE cursor > 0 ORDER BY cursor LIMIT batch_size) e
        WHERE cursor <= ALL (SELECT n.cursor FROM catalog_store.notifier n)
    ), deleted AS (
        DELETE FROM catalog_store.event WHERE cursor = ANY (ARRAY(
            SELECT cursor FROM catalog_store.event
            WHERE cursor > 0 AND cursor <= (SELECT max(cursor) FROM first_events WHERE has_expired) FOR UPDATE SKIP LOCKED))
        RETURNING cursor
    ), noted AS (
        INSERT INTO catalog_store.event_expiry AS x (last_cursor) SELECT max(cursor) FROM deleted HAVING count(*) > 0
        ON CONFLICT (only_row) DO UPDATE SET last_cursor = greatest(x.last_cursor, excluded.last_cursor)
    )
    SELECT count(*) = batch_size FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_events IS 'deletes a batch of the oldest events';

CREATE VIEW catalog_store.event_problem (problem, object) AS
SELECT DISTINCT 'event of a missing connection', connection FROM catalog_store.event e
WHERE connection IS NOT NULL AND NOT EXISTS (SELECT FROM catalog_store.connection WHERE name = e.connection)
UNION ALL
SELECT 'cursor of several events', cursor::text FROM catalog_store.event WHERE cursor > 0 GROUP BY cursor HAVING count(*) > 1
UNION ALL
SELECT 'event beyond the sequence of cursors', catalog_store.last_event_cursor()::text
FROM catalog_store.event_cursor WHERE catalog_store.last_event_cursor() > last_value;
COMMENT ON VIEW catalog_store.event_problem IS 'for catalog_verify(): the problems of the event log';
