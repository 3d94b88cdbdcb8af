-- The table of jobs.  A job is long work that can be followed and cancelled, such as a profile, an import or a
-- requested scan.  src/worker/job_kinds.c lists the kinds.

CREATE TABLE catalog_store.job (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz,
    finished_at timestamptz,
    done bigint NOT NULL DEFAULT 0,       -- progress, out of "total"; catalog.jobs has the live figures of a running job
    total bigint,
    principal_id integer,                 -- the requester, who may see and cancel the job
    requested_by text NOT NULL,           -- the requester's name
    kind text NOT NULL,
    status text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'succeeded', 'failed')),
    target text,                          -- a reference, a connection's name, or an import's URL
    options jsonb,                        -- a requested profile's options, or a scan job's connection ids
    error text,
    result jsonb
);
CREATE INDEX job_open ON catalog_store.job (target) WHERE finished_at IS NULL;
CREATE INDEX job_finished ON catalog_store.job (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX job_target ON catalog_store.job USING hash (target);
CREATE INDEX job_kind ON catalog_store.job (kind, id);
CREATE INDEX job_requester ON catalog_store.job (principal_id);
COMMENT ON TABLE catalog_store.job IS 'jobs, from their request until catalog.history_retention after their end';
