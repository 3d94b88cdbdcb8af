-- The table by which names are locked.  src/db/name_locks.c explains how.

CREATE TABLE catalog_store.name_lock (
    class integer,
    id integer,
    name text COLLATE "C",
    PRIMARY KEY (class, id, name)
);
COMMENT ON TABLE catalog_store.name_lock IS 'not dumped: a transaction locks a name by inserting it here, and deletes the row at once';
