-- The tables of watches and inboxes.  An inbox itself is not stored: src/inbox/ finds its events in the log.

-- A role has several rows for one reference if a move brought them together, or if concurrent transactions each added
-- one.  All of them apply.
CREATE TABLE catalog_store.watch (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    first_cursor bigint NOT NULL,         -- earlier events happened before the watch began
    principal_id integer NOT NULL,
    upstream boolean NOT NULL,
    ref @extschema@.mcp_ref NOT NULL,
    types text[]                          -- NULL for all types of event
);
CREATE INDEX watch_principal ON catalog_store.watch (principal_id, ref);
CREATE INDEX watch_ref ON catalog_store.watch (ref);
COMMENT ON TABLE catalog_store.watch IS 'the datasets, spaces and data products that each principal watches';

CREATE TABLE catalog_store.read_mark (
    principal_id integer PRIMARY KEY,
    cursor bigint NOT NULL
);
COMMENT ON TABLE catalog_store.read_mark IS 'for each principal, the cursor up to which its inbox has been read';

-- src/lineage/past_links.h explains these.  The ids are hashes of references, as those of lineage nodes are.
CREATE TABLE catalog_store.past_link (
    to_id bigint,
    from_id bigint,
    serial bigint GENERATED ALWAYS AS IDENTITY,
    last_cursor bigint,                   -- of the events that it counts for; NULL until its transaction commits
    former_name @extschema@.mcp_ref,      -- the reference of from_id if that was moved to to_id; NULL for an edge
    PRIMARY KEY (to_id, from_id, serial)
);
CREATE INDEX past_link_end ON catalog_store.past_link (last_cursor);
COMMENT ON TABLE catalog_store.past_link IS 'deleted lineage edges and former names, for as long as the log has events from their time';

-- It is outside catalog_store because an index uses it, and an update drops the functions inside that schema.
CREATE FUNCTION catalog.space_of(dataset @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_space_of';
COMMENT ON FUNCTION catalog.space_of IS 'for the indexes: the space that directly holds a dataset, or NULL if there is none';

-- These find the events that concern a watcher, but whose own reference is another one or none.
CREATE INDEX event_new_name ON catalog_store.event (((detail ->> 'to_ref') COLLATE "C"), cursor) WHERE type = 'dataset.renamed';
CREATE INDEX event_new_space ON catalog_store.event (catalog.space_of((detail ->> 'to_ref')::@extschema@.mcp_ref), cursor)
    WHERE type = 'dataset.renamed';
CREATE INDEX event_in_bulk ON catalog_store.event (connection, cursor) WHERE type IN ('dataset.removed', 'dataset.returned') AND ref IS NULL;
CREATE INDEX event_request ON catalog_store.event (subject, cursor) WHERE type IN ('access.requested', 'access.decided');
CREATE INDEX pipeline_run_script ON catalog_store.pipeline_run (script, pipeline);
