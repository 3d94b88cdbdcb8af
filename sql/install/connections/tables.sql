-- The tables of connections, their secrets and their scans, and the views that schedule scans.

CREATE TABLE catalog_store.connection (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    kind text NOT NULL,
    scannable boolean NOT NULL,           -- sources of this kind can be scanned
    options jsonb NOT NULL DEFAULT '{}',
    governed boolean GENERATED ALWAYS AS (options @> '{"governed": true}') STORED, -- its datasets need grants
    paused boolean GENERATED ALWAYS AS (options @> '{"paused": true}') STORED,
    document text,                        -- the option "document", which is too large for the column "options"
    secret_names text[] NOT NULL DEFAULT '{}',
    principal_id integer,                 -- for a connection to this database, the role whose rights it reads with
    trusted boolean NOT NULL DEFAULT false,   -- a superuser set it up, so it may use the server's identity and files
    exclusions text,                      -- the paths that scans leave out
    revision integer NOT NULL DEFAULT 0,  -- incremented by each change that needs a new scan
    created_at timestamptz NOT NULL DEFAULT now(),
    revised_at timestamptz NOT NULL DEFAULT now(),
    dropped_at timestamptz
);
COMMENT ON TABLE catalog_store.connection IS 'connections, dropped ones included until they are purged';

-- Members of pg_read_all_data can read every table, including pg_statistic and TOAST tables. Row security without a
-- policy hides this table's rows from them. The text is split into pieces that are short enough to need no TOAST, and
-- the column has no statistics, so a secret is never copied to a table that they can read.
CREATE TABLE catalog_store.secret (
    connection_id integer,                -- or the negated id of a notifier
    position integer,
    piece text NOT NULL,
    PRIMARY KEY (connection_id, position)
);
ALTER TABLE catalog_store.secret
    ALTER piece SET STORAGE PLAIN, ALTER piece SET STATISTICS 0, ENABLE ROW LEVEL SECURITY;
COMMENT ON TABLE catalog_store.secret IS 'the secrets of each connection and notifier as JSON text, split into pieces';

CREATE TABLE catalog_store.scan_interval (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    written text NOT NULL,                -- as the administrator wrote it, such as 90m
    duration interval NOT NULL
);
COMMENT ON TABLE catalog_store.scan_interval IS 'the time between scans, if it is not the default';

CREATE VIEW catalog_store.current_scan_interval AS
SELECT coalesce(written, '6h') AS written, coalesce(duration, '6h') AS duration
FROM (SELECT) AS one LEFT JOIN catalog_store.scan_interval ON true;
COMMENT ON VIEW catalog_store.current_scan_interval IS 'the time between scans, as set or by default';

-- Rows are never updated, so making a request does not wait for a running scan.
CREATE TABLE catalog_store.scan_request (
    connection_id integer NOT NULL,
    requested_at timestamptz NOT NULL DEFAULT now(),
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
CREATE INDEX scan_request_connection ON catalog_store.scan_request (connection_id);
COMMENT ON TABLE catalog_store.scan_request IS 'scans that were requested and have not started';

CREATE TABLE catalog_store.scan (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    connection_id integer NOT NULL,
    revision integer NOT NULL,            -- connection.revision when the scan started
    started_at timestamptz NOT NULL,
    finished_at timestamptz,              -- NULL while the scan runs, or if its process died
    written bigint NOT NULL DEFAULT 0,    -- how many datasets the source listed
    changed bigint NOT NULL DEFAULT 0,    -- how many of those were new or different
    removed bigint NOT NULL DEFAULT 0,    -- how many were newly marked removed
    error text,
    unread jsonb NOT NULL DEFAULT '[]',   -- the parts of the source that it could not read
    warnings jsonb NOT NULL DEFAULT '[]',
    status text GENERATED ALWAYS AS (
        CASE WHEN error IS NOT NULL THEN 'failed' WHEN unread <> '[]' THEN 'partial' ELSE 'ok' END) STORED,
    last_success_at timestamptz,
    consecutive_failures integer NOT NULL DEFAULT 0,
    read_ms bigint,
    write_ms bigint,
    release text                          -- the version of the extension that made it; NULL for 0.1.0
);
CREATE INDEX scan_finished ON catalog_store.scan (connection_id, finished_at, id);
CREATE INDEX scan_unfinished ON catalog_store.scan (connection_id) WHERE finished_at IS NULL;
COMMENT ON TABLE catalog_store.scan IS 'one row for each scan, running or finished';

CREATE VIEW catalog_store.last_scan AS
SELECT c.id AS of_connection, s.*
FROM catalog_store.connection c
CROSS JOIN LATERAL (
    SELECT * FROM catalog_store.scan
    WHERE connection_id = c.id AND finished_at IS NOT NULL
    ORDER BY finished_at DESC, id DESC LIMIT 1) s;
COMMENT ON VIEW catalog_store.last_scan IS 'each connection''s last finished scan';

-- A scan is due at the earliest request. Unless the connection is paused, it is also due after a change of the
-- connection, after a failure (30 seconds later, doubling up to the scan interval), and otherwise one interval after
-- the last scan began. "asked_for" means that a request or a change is waiting.
CREATE VIEW catalog_store.schedule AS
SELECT c.id AS connection_id, c.revision, coalesce(s.consecutive_failures, 0) AS failures,
       least(
           (SELECT min(requested_at) FROM catalog_store.scan_request WHERE connection_id = c.id),
           CASE
               WHEN c.paused THEN NULL
               WHEN s.revision IS DISTINCT FROM c.revision THEN c.revised_at
               WHEN s.consecutive_failures > 0 THEN
                   s.finished_at + least(i.duration, interval '30s' * 2 ^ least(s.consecutive_failures - 1, 20))
               ELSE s.started_at + i.duration
           END) AS due_at,
       s.revision IS DISTINCT FROM c.revision
           OR EXISTS (SELECT FROM catalog_store.scan_request WHERE connection_id = c.id) AS asked_for,
       EXISTS (SELECT FROM catalog_store.scan WHERE connection_id = c.id AND finished_at IS NULL) AS running
FROM catalog_store.connection c
CROSS JOIN catalog_store.current_scan_interval i
LEFT JOIN catalog_store.last_scan s ON s.of_connection = c.id
WHERE c.scannable AND c.dropped_at IS NULL;
COMMENT ON VIEW catalog_store.schedule IS 'when each connection''s next scan is due';
