-- The table of calls.  A call is the record of one SQL statement that ran on a source.

CREATE TABLE catalog_store.call (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    called_at timestamptz NOT NULL,
    duration_ms bigint,
    row_count bigint,
    connection_id integer NOT NULL,
    principal_id integer NOT NULL,
    succeeded boolean NOT NULL,
    author text NOT NULL,
    via text NOT NULL CHECK (via IN ('execute', 'record', 'trino_event')),
    query_id text,                        -- the source's id for the query, by which a repeat is recognized
    source_user text,                     -- who ran it at the source
    error text,
    parse_error text,
    reads text[] COLLATE "C" NOT NULL,    -- the references of the tables that it read
    writes text COLLATE "C",              -- the reference of the table that it wrote, if any
    sql text,
    unread_as bigint                      -- a hash of the statement, set if it may read tables that the parser could not
                                          -- identify; impact analysis then searches its text
);
CREATE INDEX call_unread ON catalog_store.call (unread_as, id) WHERE unread_as IS NOT NULL;
CREATE UNIQUE INDEX call_query ON catalog_store.call (connection_id, author, query_id)
    WHERE query_id IS NOT NULL AND via <> 'execute';
CREATE INDEX call_time ON catalog_store.call (called_at);
COMMENT ON TABLE catalog_store.call IS 'statements that were run, until catalog.call_retention has passed';
