-- The tables that record imports from DataHub and dbt, and OpenLineage runs.

CREATE TABLE catalog_store.openlineage_run (
    author text,                          -- who sent the events; each sender has its own run ids
    run_id text,
    touched_at timestamptz NOT NULL DEFAULT now(),   -- when the latest event arrived; old rows expire
    failed boolean NOT NULL DEFAULT false,
    inputs text[] COLLATE "C" NOT NULL DEFAULT '{}',    -- references, and the keys of unmatched names (lineage/unmatched.h)
    outputs text[] COLLATE "C" NOT NULL DEFAULT '{}',
    explained text[] COLLATE "C" NOT NULL DEFAULT '{}', -- the outputs whose use of input columns is fully known
    declares_lineage boolean NOT NULL DEFAULT false, -- an event had the facet "lineage", so inputs do not feed all outputs
    PRIMARY KEY (author, run_id)
);
CREATE INDEX openlineage_run_time ON catalog_store.openlineage_run (touched_at);
COMMENT ON TABLE catalog_store.openlineage_run IS 'the datasets that the events of each OpenLineage run have named so far';

CREATE TABLE catalog_store.pipeline_run (
    seen_at timestamptz NOT NULL,         -- the time of its latest event
    started_at timestamptz,
    finished_at timestamptz,
    connection_id integer NOT NULL,
    is_pending boolean NOT NULL,          -- the pipeline is still to be registered; see import/pipelines.c
    pipeline @extschema@.mcp_ref,
    author text,
    run_id text,
    status text NOT NULL CHECK (status IN ('running', 'succeeded', 'failed', 'aborted')),
    script @extschema@.mcp_ref NOT NULL,  -- what the job's edges are credited to
    PRIMARY KEY (pipeline, author, run_id)
);
CREATE INDEX pipeline_run_pending ON catalog_store.pipeline_run (connection_id) WHERE is_pending;
COMMENT ON TABLE catalog_store.pipeline_run IS 'the last runs of each OpenLineage job';

CREATE TABLE catalog_store.import (
    id bigint PRIMARY KEY,                -- the id of its job
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz,
    dry_run boolean NOT NULL,
    source text NOT NULL CHECK (source IN ('datahub', 'dbt')),
    scope text NOT NULL,                  -- DataHub's platform, or dbt's project_id
    url text,
    started_by text NOT NULL,
    report jsonb
);
COMMENT ON TABLE catalog_store.import IS 'every import that succeeded, dry runs included';

CREATE TABLE catalog_store.import_changeset (
    changeset_id bigint PRIMARY KEY,
    import_id bigint NOT NULL
);
COMMENT ON TABLE catalog_store.import_changeset IS 'the changesets that each import wrote, which tell imported aspects from edits by people';

CREATE TABLE catalog_store.import_target (
    dataset_id bigint,
    source text,
    scope text,
    PRIMARY KEY (dataset_id, source, scope)
);
COMMENT ON TABLE catalog_store.import_target IS 'the datasets that imports of each source and scope have matched; the next import checks them for aspects and edges to remove';

CREATE TABLE catalog_store.import_definition (
    key text COLLATE "C" PRIMARY KEY,
    ref @extschema@.mcp_ref NOT NULL
);
COMMENT ON TABLE catalog_store.import_definition IS 'the definition that each DataHub URN was imported as, so that it keeps its reference';
