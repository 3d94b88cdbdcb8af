-- The table of retention settings.  retention.sql deletes what is older than they allow.

CREATE TABLE catalog_store.retention (
    name text PRIMARY KEY,                -- the kind of record: connections/settings.c lists them
    written text NOT NULL,                -- as the administrator wrote it, such as 365d
    duration interval NOT NULL
);
COMMENT ON TABLE catalog_store.retention IS 'how long each kind of record is kept; a kind without a row is kept for ever';
