-- Tables: long work of any kind.

CREATE TABLE catalog_store.job (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz,
    finished_at timestamptz,
    done bigint NOT NULL DEFAULT 0,       -- while it runs, these two are in its process's progress slots
    total bigint,
    principal_id integer,                 -- NULL: the catalog asked for it itself
    requested_by text NOT NULL,
    kind text NOT NULL CHECK (octet_length(kind) <= 8),
    status text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'succeeded', 'failed')),
    target text,
    options jsonb,
    error text,
    result jsonb
);
CREATE INDEX job_open ON catalog_store.job (target) WHERE finished_at IS NULL;
CREATE INDEX job_finished ON catalog_store.job (finished_at) WHERE finished_at IS NOT NULL;
COMMENT ON TABLE catalog_store.job IS 'every job, from its request on';
