-- Sets up watchers, and a function that fills the event log, for the benchmark "inbox" and test/pgtap/flat_inbox.sql.
--
-- The connection "busy" is governed, and has 1,000 tables in 10 schemas.  The table "quiet" has the log's first 30
-- events and no later one.  Each role has one way of watching.

SELECT FROM catalog_add_connection('busy', 'registered', '{"governed": true}');
CREATE FUNCTION public.busy(n integer) RETURNS mcp_ref LANGUAGE sql
RETURN mcp_dataset('registered', 'busy', ARRAY['db', 's' || n % 10, CASE n WHEN 0 THEN 'quiet' ELSE 't' || n END]);

-- Each of the tables 1 to 99 is fed by the next.
SELECT FROM catalog_register('busy', (
    SELECT jsonb_agg(jsonb_build_object('path', mcp_ref_path(busy(n)), 'upstream', CASE WHEN n BETWEEN 1 AND 99 THEN ARRAY[busy(n + 1)] ELSE '{}' END))
    FROM generate_series(0, 999) n));

CREATE TABLE public.watcher (role text, watches text, granted mcp_ref, refs mcp_ref[], options jsonb);
INSERT INTO watcher
SELECT 'inbox_' || role, watches, coalesce(granted, db), coalesce(refs, ARRAY[db]), options::jsonb
FROM mcp_space('registered', 'busy', '{db}') AS db, (VALUES
    ('quiet', 'one quiet table', NULL::mcp_ref, ARRAY[busy(0)], '{}'),
    ('many', '100 tables', NULL, ARRAY(SELECT busy(n) FROM generate_series(1, 100) n), '{}'),
    ('upstream', 'a table and its 99 sources', NULL, ARRAY[busy(1)], '{"upstream": true}'),
    ('space', 'a whole database', NULL, NULL, '{}'),
    ('rare', 'a rare type in a database', NULL, NULL, '{"types": ["incident.raised"]}'),
    ('granted', 'a database, seeing one quiet table', busy(0), NULL, '{}')) AS w (role, watches, granted, refs, options);

DO $$
DECLARE
    w watcher;
BEGIN
    FOR w IN TABLE watcher LOOP
        EXECUTE format('DROP ROLE IF EXISTS %1$I; CREATE ROLE %1$I', w.role);
        PERFORM catalog_set_persona(w.role, ARRAY[w.role], '{*}'), catalog_grant(w.granted, w.role, 'read');
        PERFORM set_config('role', w.role, true);
        PERFORM catalog_watch(ref, w.options) FROM unnest(w.refs) AS ref;
        RESET ROLE;
    END LOOP;
END
$$;

-- Appends events to the log.  One in 50 is of an insight that no longer waits.
CREATE FUNCTION public.add_events(events integer, is_quiet boolean DEFAULT false) RETURNS void LANGUAGE sql AS $$
    WITH tables AS MATERIALIZED (SELECT n, busy(n) AS ref, catalog.space_of(busy(n)) AS space FROM generate_series(0, 999) n)
    INSERT INTO catalog_store.event (cursor, at, breaking, type, ref, subject, space, connection, actor, detail)
    SELECT nextval('catalog_store.event_cursor'), now(), false,
           CASE WHEN is_quiet THEN 'incident.raised' WHEN i % 50 = 0 THEN 'insight.captured' ELSE 'dataset.redefined' END,
           e.ref, e.ref, e.space, mcp_ref_connection(e.ref), 'scan', CASE WHEN e.space IS NULL THEN jsonb_build_object('insight_id', i) ELSE '{}' END
    FROM generate_series(1, events) i JOIN tables t ON t.n = CASE WHEN is_quiet THEN 0 ELSE 1 + i % 999 END,
         LATERAL (SELECT CASE WHEN i % 50 = 0 THEN ('mcp:insight:' || i)::mcp_ref ELSE t.ref END, CASE WHEN i % 50 <> 0 THEN t.space END) AS e (ref, space)
    ORDER BY i;
$$;
SELECT FROM add_events(30, true);
