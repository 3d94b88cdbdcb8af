-- The tables of the event log.  Only src/events/log.c inserts events, and it explains their cursors.

CREATE SEQUENCE catalog_store.event_cursor;

-- Two commits in progress may have chosen the same cursor, until one of them notices.  With "at" in the key, neither
-- waits for the other meanwhile.
CREATE TABLE catalog_store.event (
    cursor bigint,                        -- in the order of commits, with gaps; negative if it has no place yet
    at timestamptz,                       -- when its commit stored it
    breaking boolean NOT NULL,
    type text NOT NULL,
    ref @extschema@.mcp_ref,              -- NULL if it is about a whole connection
    subject @extschema@.mcp_ref,          -- the same, but for a column its dataset
    space @extschema@.mcp_ref,            -- the space that directly holds the dataset; for a space, itself
    connection text,
    actor text NOT NULL,
    detail jsonb NOT NULL,
    PRIMARY KEY (cursor, at)
);
CREATE INDEX event_time ON catalog_store.event (at, cursor);
CREATE INDEX event_breaking ON catalog_store.event (breaking, cursor) WHERE breaking;
CREATE INDEX event_type ON catalog_store.event (type, cursor);
CREATE INDEX event_subject ON catalog_store.event (subject, cursor);
CREATE INDEX event_space ON catalog_store.event (space, cursor);
CREATE INDEX event_connection ON catalog_store.event (connection, cursor);
COMMENT ON TABLE catalog_store.event IS 'the event log: what happened, in the order of commits';

CREATE TABLE catalog_store.event_expiry (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    last_cursor bigint NOT NULL
);
COMMENT ON TABLE catalog_store.event_expiry IS 'the cursor of the last event that the retention setting has deleted';
