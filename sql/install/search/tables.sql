-- The tables of the search index, which is derived from the other tables.  src/search/README.md explains it.
--
-- An "entry" is one thing that search can find: a dataset, a definition or a page.  The index is made of "segments",
-- which never change except that entries can be marked deleted.  Writers add changed entries to a queue, and a later
-- "merge" writes those into the index.

CREATE TABLE catalog_store.search_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    format integer NOT NULL,              -- INDEX_FORMAT in search/format.h; an index in another format is ignored
    folded_at timestamptz NOT NULL,       -- when the queue was last merged into the index
    rebuilt_at timestamptz NOT NULL
);
COMMENT ON TABLE catalog_store.search_state IS
    'not dumped: one row if a search index is stored; without it, each session indexes all entries in memory';

CREATE TABLE catalog_store.search_segment (
    id bigint PRIMARY KEY,
    stamp bigint NOT NULL,                -- a random number that changes whenever the column "dead" does
    bytes integer NOT NULL,               -- the total size of its pages
    entries integer NOT NULL,
    live integer NOT NULL,                -- how many of the entries are not deleted
    dead bytea NOT NULL DEFAULT ''        -- a bitmap of the deleted entries
);
COMMENT ON TABLE catalog_store.search_segment IS 'not dumped: the segments of the search index';

CREATE TABLE catalog_store.search_page (
    segment_id bigint,
    number integer,
    bytes bytea NOT NULL,
    PRIMARY KEY (segment_id, number)
);
ALTER TABLE catalog_store.search_page ALTER bytes SET STORAGE PLAIN, ALTER bytes SET STATISTICS 0;
COMMENT ON TABLE catalog_store.search_page IS 'not dumped: the bytes of each segment, in pages that never change';

-- Writers only insert here, so they wait neither for each other nor for a merge.
CREATE TABLE catalog_store.search_queue (
    id bigint PRIMARY KEY,
    queued_at timestamptz NOT NULL,
    size integer NOT NULL,                -- how many keys
    extent integer NOT NULL,              -- what to index: 0, these entries; 1, also those that link to them; 2, everything
    keys bigint[] NOT NULL                -- a dataset's id, or the negated id of a definition or page
);
ALTER TABLE catalog_store.search_queue ALTER keys SET STORAGE EXTERNAL, ALTER keys SET STATISTICS 0;
COMMENT ON TABLE catalog_store.search_queue IS 'not dumped: the search entries that have changed since they were indexed';

CREATE FUNCTION catalog_store.request_indexing(changed_datasets bigint[]) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_request_indexing';
COMMENT ON FUNCTION catalog_store.request_indexing IS 'queues these datasets to be indexed again';

CREATE FUNCTION catalog_store.request_rebuild(changed_datasets bigint[] DEFAULT '{}') RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_request_rebuild';
COMMENT ON FUNCTION catalog_store.request_rebuild IS
    'queues these datasets, and asks for a rebuild of the search index soon after the commit';
