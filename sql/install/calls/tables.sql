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
    unread_as bigint,                     -- a hash of the statement, set if it may read tables that the parser could not
                                          -- identify; impact analysis then searches its text
    is_unknown boolean NOT NULL DEFAULT false, -- the source may have run it, but did not say so; "succeeded" is false
    is_script boolean NOT NULL DEFAULT false   -- it has several statements, or is a DO block
);
CREATE INDEX call_unread ON catalog_store.call (unread_as, connection_id, coalesce(writes, ''), id) WHERE unread_as IS NOT NULL;
CREATE UNIQUE INDEX call_query ON catalog_store.call (connection_id, author, query_id)
    WHERE query_id IS NOT NULL AND via <> 'execute';
CREATE INDEX call_time ON catalog_store.call (called_at);
-- These serve catalog.calls.  curation/views.sql explains greatest().
CREATE INDEX call_ref ON catalog_store.call ((('mcp:call:' || id::text)::@extschema@.mcp_ref));
CREATE INDEX call_connection ON catalog_store.call (connection_id, id);
CREATE INDEX call_author_ref ON catalog_store.call (author, (('mcp:call:' || greatest(id)::text)::@extschema@.mcp_ref));
CREATE INDEX call_author_id ON catalog_store.call (author, greatest(id));
CREATE INDEX call_author_time ON catalog_store.call (author, greatest(called_at));
-- The check of a migration reads the latest calls that wrote to a table.
CREATE INDEX call_writes ON catalog_store.call (writes, called_at) WHERE writes IS NOT NULL AND succeeded;
COMMENT ON TABLE catalog_store.call IS 'statements that were run, until catalog.call_retention has passed';

-- Each step goes back in the index call_unread to the previous statement, so the repeats of a statement are not read.
CREATE VIEW catalog_store.latest_unread_call AS
WITH RECURSIVE latest (unread_as, connection_id, writes, id) AS (
    (SELECT unread_as, connection_id, coalesce(writes, ''), id FROM catalog_store.call
     WHERE unread_as IS NOT NULL ORDER BY 1 DESC, 2 DESC, 3 DESC, 4 DESC LIMIT 1)
    UNION ALL
    SELECT previous.* FROM latest l, LATERAL (
        SELECT unread_as, connection_id, coalesce(writes, ''), id FROM catalog_store.call
        WHERE unread_as IS NOT NULL AND (unread_as, connection_id, coalesce(writes, '')) < (l.unread_as, l.connection_id, l.writes)
        ORDER BY 1 DESC, 2 DESC, 3 DESC, 4 DESC LIMIT 1) previous)
SELECT id FROM latest;
COMMENT ON VIEW catalog_store.latest_unread_call IS 'the latest call of each statement that may read tables without having an edge';
