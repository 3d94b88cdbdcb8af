-- Tables: the search index, which is derived from the others.  search/fold.c says how it is kept.

CREATE TABLE catalog_store.search_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    format integer NOT NULL,
    folded_at timestamptz NOT NULL,
    rebuilt_at timestamptz NOT NULL
);
COMMENT ON TABLE catalog_store.search_state IS 'not dumped: without this row, searches read every entry for themselves';

CREATE TABLE catalog_store.search_segment (
    id bigint PRIMARY KEY,
    stamp bigint NOT NULL,                -- changes with "dead"
    bytes integer NOT NULL,
    entries integer NOT NULL,
    live integer NOT NULL,
    dead bytea NOT NULL DEFAULT ''        -- a bit for each entry
);
COMMENT ON TABLE catalog_store.search_segment IS 'not dumped: the parts of the search index';

-- search/segment.c knows the order of the columns.
CREATE TABLE catalog_store.search_page (
    segment_id bigint,
    number integer,
    bytes bytea NOT NULL,
    PRIMARY KEY (segment_id, number)
);
ALTER TABLE catalog_store.search_page ALTER bytes SET STORAGE PLAIN, ALTER bytes SET STATISTICS 0;
COMMENT ON TABLE catalog_store.search_page IS 'not dumped: the segments'' images, in pieces that never change';

-- Writers only insert here, so they wait neither for each other nor for a fold.
CREATE TABLE catalog_store.search_queue (
    id bigint PRIMARY KEY,
    queued_at timestamptz NOT NULL,
    size integer NOT NULL,
    extent integer NOT NULL,              -- see search/queue.h
    keys bigint[] NOT NULL                -- see search/keys.h
);
ALTER TABLE catalog_store.search_queue ALTER keys SET STORAGE EXTERNAL, ALTER keys SET STATISTICS 0;
COMMENT ON TABLE catalog_store.search_queue IS 'not dumped: entries that have changed since they were indexed';

CREATE FUNCTION catalog_store.request_indexing(changed_datasets bigint[]) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_request_indexing';
COMMENT ON FUNCTION catalog_store.request_indexing IS 'has search read these datasets again';

CREATE FUNCTION catalog_store.request_rebuild(changed_datasets bigint[] DEFAULT '{}') RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_request_rebuild';
COMMENT ON FUNCTION catalog_store.request_rebuild IS 'has the search index built anew soon after the commit';
