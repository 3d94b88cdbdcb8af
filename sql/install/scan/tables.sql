-- The tables of datasets (such as tables, routines and dashboards), with their schema history and API documents.  Scans
-- and catalog_register() write them.

CREATE TABLE catalog_store.structure_writer (
    connection_id integer,
    xact xid8 NOT NULL DEFAULT pg_current_xact_id(),
    slot integer DEFAULT 0,               -- see src/scan/write_locks.c
    PRIMARY KEY (connection_id, slot)
);
COMMENT ON TABLE catalog_store.structure_writer IS
    'not dumped: the last transaction that wrote a connection''s datasets in each slot';

CREATE TABLE catalog_store.dataset (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    connection_id integer NOT NULL,
    version integer NOT NULL DEFAULT 1,
    hash bigint NOT NULL,                 -- of what the source last said of it, so that a scan can skip it if unchanged
    created_at timestamptz NOT NULL,
    changed_at timestamptz NOT NULL,
    removed_at timestamptz,
    renamed_to bigint,                    -- for a removed dataset, the one that it became
    scanned boolean NOT NULL,             -- a scan has seen it, so a scan may remove it
    ref @extschema@.mcp_ref NOT NULL UNIQUE,
    path text[] COLLATE "C" NOT NULL,
    type text NOT NULL,
    created_by text NOT NULL,
    removed_reason text CHECK (removed_reason IN ('gone', 'excluded', 'unregistered', 'connection_dropped')),
    error text,                           -- why the last scan could not read all of it
    comment text,
    definition text,                      -- the SQL of a view or a routine
    structure jsonb,                      -- what else the source says, such as keys and partitions
    privileges text,                      -- as the source reports them: see sources/privileges.h
    column_names text[] NOT NULL,
    column_types text[] NOT NULL,
    column_nullable boolean[] NOT NULL,
    column_comments text[] NOT NULL,
    class text NOT NULL DEFAULT 'data',   -- see sources/dataset_class.h
    url text,                             -- where people open it in a browser
    column_numbers smallint[]             -- the source's, by which a renamed column is recognized: see scan/packed.h
);
CREATE INDEX dataset_path ON catalog_store.dataset (connection_id, path);
CREATE INDEX dataset_name ON catalog_store.dataset ((path[cardinality(path)]) COLLATE "default", (path[cardinality(path) - 1]));
CREATE INDEX dataset_changed ON catalog_store.dataset (changed_at DESC, ref);
CREATE INDEX dataset_removed ON catalog_store.dataset (ref) WHERE removed_at IS NOT NULL;
CREATE INDEX dataset_class ON catalog_store.dataset (class, ref) WHERE class <> 'data';
COMMENT ON TABLE catalog_store.dataset IS 'datasets, each with its columns in four parallel arrays';

CREATE TABLE catalog_store.space_count (
    connection_id integer,
    depth integer,                        -- the length of the path; 0 for the whole connection
    part integer,
    direct bigint NOT NULL,               -- the live datasets directly in the space
    datasets bigint NOT NULL,             -- the live datasets at any depth below it
    scanned bigint NOT NULL,              -- those of them that a scan has seen
    operations bigint NOT NULL,           -- those of them that are operations of an API
    registered_at timestamptz,            -- the last change or removal of a dataset that no scan has seen
    path text[] COLLATE "C",
    slot integer DEFAULT 0,
    PRIMARY KEY (connection_id, depth, path, slot, part)
);
CREATE INDEX space_count_name ON catalog_store.space_count ((path[depth]));
CREATE INDEX space_count_part ON catalog_store.space_count (connection_id, slot) WHERE part > 0;
COMMENT ON TABLE catalog_store.space_count IS 'not dumped: the counts of datasets in each database and schema; see scan/counts.sql';

CREATE TABLE catalog_store.dataset_estimate (
    dataset_id bigint PRIMARY KEY,
    source_id bigint,                     -- the source's own id for it, by which a rename is recognized
    row_count bigint,
    size_bytes bigint,
    source_birth bigint                   -- tells apart the datasets to which a restored source gave the same id
);
COMMENT ON TABLE catalog_store.dataset_estimate IS 'row counts and sizes, which are stored apart so that a change in them rewrites no dataset';

CREATE TABLE catalog_store.dataset_detail (
    dataset_id bigint PRIMARY KEY,
    hash bigint NOT NULL,                 -- dataset.hash XOR dataset.version when this was read; stale if that differs
    retry_at timestamptz,                 -- when to ask again, if not all could be read
    structure jsonb
);
COMMENT ON TABLE catalog_store.dataset_detail IS
    'facts for which a scan must query each table separately, such as the location and format of its files';

-- Version 1 has no row here; the dataset's created_at and created_by describe it.
CREATE TABLE catalog_store.dataset_version (
    dataset_id bigint,
    version integer,
    changed_at timestamptz NOT NULL,
    was_removed boolean NOT NULL,         -- until this version, the dataset was marked removed
    changed_by text NOT NULL,
    changes jsonb NOT NULL,               -- [[change_type, column, previous_type, new_type], ...]; see scan/history.h
    previous_names text[],                -- the columns before this version; NULL if it only marks a removal
    previous_types text[],
    previous_nullable boolean[],
    previous_comments text[],
    PRIMARY KEY (dataset_id, version)
);
CREATE INDEX dataset_version_lost_column ON catalog_store.dataset_version (dataset_id) WHERE changes @> '[["COLUMN_REMOVED"]]';
COMMENT ON TABLE catalog_store.dataset_version IS 'the schema history: a row for each change of a dataset''s columns, keys, definition, type or existence';

-- Rows with the same detected_at happened at once, as in a swap.  A renamed dataset has one row, and one more for each
-- column that got a new name at the same time.
CREATE TABLE catalog_store.rename (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    from_id bigint NOT NULL,              -- the dataset with the old name
    to_id bigint NOT NULL,                -- the one with the new name; the same if only a column was renamed
    detected_at timestamptz NOT NULL,
    changeset_id bigint,                  -- of the catalog_follow_renames() that last followed it
    connection_id integer NOT NULL,
    name_reused boolean NOT NULL,         -- the old name has been in use again
    followed boolean NOT NULL DEFAULT false,
    is_due boolean NOT NULL DEFAULT true, -- neither a person nor the option follow_renames has dealt with it
    from_column text COLLATE "C" NOT NULL, -- this and the next are '' if the row is about the dataset itself
    to_column text COLLATE "C" NOT NULL,
    from_ref @extschema@.mcp_ref NOT NULL,
    to_ref @extschema@.mcp_ref NOT NULL
);
CREATE INDEX rename_from ON catalog_store.rename (from_id, from_column, detected_at);
CREATE INDEX rename_to ON catalog_store.rename (to_id, to_column, detected_at);
CREATE INDEX rename_from_ref ON catalog_store.rename (from_ref);
CREATE INDEX rename_to_ref ON catalog_store.rename (to_ref);
CREATE INDEX rename_time ON catalog_store.rename (detected_at);
CREATE INDEX rename_connection ON catalog_store.rename (connection_id, detected_at);
CREATE INDEX rename_pending ON catalog_store.rename (connection_id, is_due, id) WHERE NOT followed AND NOT name_reused;
COMMENT ON TABLE catalog_store.rename IS 'the datasets and columns that were renamed at their source';

CREATE TABLE catalog_store.recorded_rename (
    dataset_id bigint,
    noted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    connection_id integer NOT NULL,
    from_column text COLLATE "C",         -- '' if the row is about the dataset itself
    to_ref text COLLATE "C",              -- the dataset's new reference; NULL for a column
    to_column text COLLATE "C",           -- the column's new name; NULL for a dataset
    PRIMARY KEY (dataset_id, from_column)
);
CREATE INDEX recorded_rename_target ON catalog_store.recorded_rename (to_ref);
CREATE INDEX recorded_rename_time ON catalog_store.recorded_rename (connection_id, noted_at);
COMMENT ON TABLE catalog_store.recorded_rename IS
    'not dumped: the renames in recorded statements whose new names are not cataloged yet; see scan/recorded_renames.sql';

CREATE TABLE catalog_store.key_target (
    dataset_id bigint,                    -- the dataset that has a foreign key
    target text COLLATE "C",              -- the reference of the one that the key points at, which need not be cataloged
    PRIMARY KEY (target, dataset_id)
);
COMMENT ON TABLE catalog_store.key_target IS 'not dumped: which datasets have foreign keys to which; see scan/keys.sql';

-- A row is one object, such as a view or a trigger, and one dataset that it uses.  src/lineage/dependencies.h explains
-- the columns.
CREATE TABLE catalog_store.dependency (
    hash bigint,                          -- of all other columns
    object_id bigint NOT NULL,
    connection_id integer NOT NULL,
    blocks_drop boolean NOT NULL,
    uses_rows boolean NOT NULL,
    used text COLLATE "C",                -- the reference of the used dataset
    kind text NOT NULL,
    name text,
    dataset text COLLATE "C",
    blocking_columns text[] NOT NULL,
    dropping_columns text[] NOT NULL,
    named_columns text[] NOT NULL,
    used_parts text[] NOT NULL,
    PRIMARY KEY (used, hash)
);
CREATE INDEX dependency_index ON catalog_store.dependency (name, dataset) WHERE kind = 'index';
CREATE INDEX dependency_part ON catalog_store.dependency (dataset) WHERE kind IN ('partition', 'chunk');
COMMENT ON TABLE catalog_store.dependency IS 'what each source knows to depend on its datasets';

CREATE TABLE catalog_store.dependency_reading (
    connection_id integer PRIMARY KEY,
    hash bigint NOT NULL,                 -- of all its rows in "dependency", so that a scan can skip them if unchanged
    unread_routines bigint NOT NULL       -- how many routines are excluded, or in schemas that the scan may not read
);
COMMENT ON TABLE catalog_store.dependency_reading IS 'the connections whose dependencies were read by their last successful scan';

CREATE TABLE catalog_store.space_comment (
    connection_id integer NOT NULL,
    ref text COLLATE "C" PRIMARY KEY,
    comment text NOT NULL
);
CREATE INDEX space_comment_connection ON catalog_store.space_comment (connection_id);
COMMENT ON TABLE catalog_store.space_comment IS 'the comments that sources have on their databases and schemas';

CREATE TABLE catalog_store.document (
    connection_id integer PRIMARY KEY,
    version integer NOT NULL DEFAULT 1,
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ref @extschema@.mcp_ref NOT NULL UNIQUE,
    media_type text NOT NULL,
    body text NOT NULL
);
COMMENT ON TABLE catalog_store.document IS 'the OpenAPI or GraphQL document of each connection that has one';

-- Compress with lz4 where the server has it.  The default, pglz, would take a third of the time of an API's scan.
DO $$
BEGIN
    IF (SELECT 'lz4' = ANY (enumvals) FROM pg_settings WHERE name = 'default_toast_compression') THEN
        ALTER TABLE catalog_store.dataset
            ALTER definition SET COMPRESSION lz4, ALTER structure SET COMPRESSION lz4,
            ALTER column_names SET COMPRESSION lz4, ALTER column_types SET COMPRESSION lz4,
            ALTER column_comments SET COMPRESSION lz4;
        ALTER TABLE catalog_store.document ALTER body SET COMPRESSION lz4;
    END IF;
END
$$;
