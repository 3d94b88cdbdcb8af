-- Tables: what sources and registrations declare.

CREATE TABLE catalog_store.structure_writer (
    connection_id integer PRIMARY KEY,
    xact xid8 NOT NULL DEFAULT pg_current_xact_id()
);
COMMENT ON TABLE catalog_store.structure_writer IS
    'not dumped: whoever writes a connection''s datasets updates its row here first';

CREATE TABLE catalog_store.dataset (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    connection_id integer NOT NULL,
    version integer NOT NULL DEFAULT 1,
    hash bigint NOT NULL,                 -- of the last declaration: an equal one is skipped
    created_at timestamptz NOT NULL,
    changed_at timestamptz NOT NULL,
    removed_at timestamptz,
    renamed_to bigint,
    scanned boolean NOT NULL,             -- a scan has seen it, so a scan may remove it
    ref @extschema@.mcp_ref NOT NULL UNIQUE,
    path text[] COLLATE "C" NOT NULL,
    type text NOT NULL,
    created_by text NOT NULL,
    removed_reason text CHECK (removed_reason IN ('gone', 'excluded', 'unregistered', 'connection_dropped')),
    error text,                           -- why the last scan could not read all of it
    comment text,
    definition text,
    structure jsonb,
    privileges text,                      -- as the source reports them: see sources/privileges.h
    column_names text[] NOT NULL,
    column_types text[] NOT NULL,
    column_nullable boolean[] NOT NULL,
    column_comments text[] NOT NULL
);
CREATE INDEX dataset_path ON catalog_store.dataset (connection_id, path);
COMMENT ON TABLE catalog_store.dataset IS 'datasets, each with its columns packed in its row';

CREATE TABLE catalog_store.dataset_estimate (
    dataset_id bigint PRIMARY KEY,
    source_id bigint,                     -- the same after a rename at the source
    row_count bigint,
    size_bytes bigint
);
CREATE INDEX dataset_estimate_source ON catalog_store.dataset_estimate (source_id);
COMMENT ON TABLE catalog_store.dataset_estimate IS 'what drifts, kept apart so that it rewrites no dataset';

CREATE TABLE catalog_store.dataset_detail (
    dataset_id bigint PRIMARY KEY,
    hash bigint NOT NULL,                 -- the dataset's hash # version, when this was read
    retry_at timestamptz,                 -- set when not all could be read
    structure jsonb
);
COMMENT ON TABLE catalog_store.dataset_detail IS 'the part of a structure that costs a query for each table';

-- Version 1 has no row: it is the dataset's created_at and created_by.
CREATE TABLE catalog_store.dataset_version (
    dataset_id bigint,
    version integer,
    changed_at timestamptz NOT NULL,
    was_removed boolean NOT NULL,
    changed_by text NOT NULL,
    changes jsonb NOT NULL,               -- [[change_type, column, previous_type, new_type], ...]
    previous_names text[],                -- the columns that this version replaced, if it did
    previous_types text[],
    previous_nullable boolean[],
    previous_comments text[],
    PRIMARY KEY (dataset_id, version)
);
COMMENT ON TABLE catalog_store.dataset_version IS 'schema history';

CREATE TABLE catalog_store.document (
    connection_id integer PRIMARY KEY,
    version integer NOT NULL DEFAULT 1,
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ref @extschema@.mcp_ref NOT NULL UNIQUE,
    media_type text NOT NULL,
    body text NOT NULL
);
COMMENT ON TABLE catalog_store.document IS 'each connection''s schema document';

-- The default method, pglz, would take a third of a schema document's scan.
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
