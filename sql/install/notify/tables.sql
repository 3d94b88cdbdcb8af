-- The tables of notifiers, which post events to other systems, and of their deliveries.
--
-- A notifier's address and signing key are in catalog_store.secret, under its negated id.

CREATE TABLE catalog_store.notifier (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    options jsonb NOT NULL,               -- as the administrator gave them
    format text NOT NULL CHECK (format IN ('json', 'slack')),
    filters jsonb NOT NULL,               -- for catalog_events_since
    timeout_ms integer NOT NULL,
    signed boolean NOT NULL,
    principal_id integer NOT NULL,        -- the role whose rights decide which events it posts
    role_name text NOT NULL,              -- kept here too, because a dump leaves out a lapsed principal
    cursor bigint NOT NULL,               -- the events up to here were delivered, or are not for this notifier
    first_cursor bigint,                  -- with last_cursor, the batch that was posted and is not delivered yet
    last_cursor bigint,
    posting_since timestamptz,            -- set while an attempt has no outcome
    consecutive_failures integer NOT NULL DEFAULT 0,
    last_error text,
    retry_at timestamptz,                 -- the end of its backoff; infinity once the receiver has answered 410 Gone
    last_success_at timestamptz,
    checked_at timestamptz,               -- when a worker last looked for its events
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
COMMENT ON TABLE catalog_store.notifier IS 'the notifiers, and how far each has come in the event log';

CREATE TABLE catalog_store.delivery (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL,              -- when the attempt began
    first_cursor bigint,
    last_cursor bigint,
    notifier text NOT NULL,
    attempt integer NOT NULL,
    status integer,                       -- the HTTP status, if a reply came
    error text
);
CREATE INDEX delivery_notifier ON catalog_store.delivery (notifier, id);
CREATE INDEX delivery_time ON catalog_store.delivery (at);
COMMENT ON TABLE catalog_store.delivery IS 'one row for each attempt of a notifier to post a batch of events, once it has ended';
