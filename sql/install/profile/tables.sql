-- The tables of profiles (statistics of a table's data), of runs of quality rules, and of quality scores.

CREATE TABLE catalog_store.dataset_quality (
    dataset_id bigint PRIMARY KEY,
    score double precision NOT NULL CHECK (score BETWEEN 0 AND 1)
);
COMMENT ON TABLE catalog_store.dataset_quality IS 'the quality score of each dataset that was profiled or checked';

-- One row has all that catalog_fetch() shows of a dataset's profile and checks. It also has the table's "status", which
-- is what its source last reported about changes to its rows.
CREATE TABLE catalog_store.dataset_health (
    dataset_id bigint PRIMARY KEY,
    looked_at timestamptz NOT NULL,       -- when the status was last read from the source
    changed_after timestamptz,            -- the last change lies between these two; equal if its time is known
    changed_before timestamptz,
    writes numeric,                       -- PostgreSQL's count of the rows written
    fingerprint text,                     -- changes whenever the rows do
    profile jsonb,                        -- {"profiled_at", "row_count", "sampled"}
    completeness numeric,                 -- the share of cells that are not null
    checks jsonb NOT NULL DEFAULT '[]',   -- the last result of each rule
    quality jsonb                         -- {"score", "validity", "completeness", "checks"}
);
COMMENT ON TABLE catalog_store.dataset_health IS 'the status, profile summary and check results of each dataset that was profiled or checked';

CREATE TABLE catalog_store.profile (
    dataset_id bigint PRIMARY KEY,
    version integer NOT NULL,             -- dataset.version when it was profiled
    fingerprint text,
    figures jsonb NOT NULL
);
COMMENT ON TABLE catalog_store.profile IS 'the table-level part of each dataset''s last profile';

CREATE TABLE catalog_store.profile_column (
    dataset_id bigint,
    position integer,
    name text NOT NULL,
    figures jsonb NOT NULL,
    data jsonb,                           -- the figures that reveal values; NULL if they may not be stored
    PRIMARY KEY (dataset_id, position)
);
-- Collect no statistics: values copied to pg_statistic would remain after we erase them here.
ALTER TABLE catalog_store.profile_column ALTER data SET STATISTICS 0;
COMMENT ON TABLE catalog_store.profile_column IS 'the columns of each dataset''s last profile';

CREATE TABLE catalog_store.profile_history (
    dataset_id bigint,
    profiled_at timestamptz,
    row_count bigint NOT NULL,
    size_bytes bigint,
    is_estimate boolean NOT NULL,
    PRIMARY KEY (dataset_id, profiled_at)
);
CREATE INDEX profile_history_time ON catalog_store.profile_history (profiled_at);
COMMENT ON TABLE catalog_store.profile_history IS 'the size of a dataset at each of its profiles';

CREATE TABLE catalog_store.check_run (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    dataset_id bigint NOT NULL,
    ran_at timestamptz NOT NULL,
    reached boolean NOT NULL,             -- the source answered
    error text,
    results jsonb NOT NULL
);
CREATE INDEX check_run_dataset ON catalog_store.check_run (dataset_id, ran_at);
CREATE INDEX check_run_time ON catalog_store.check_run (ran_at);
COMMENT ON TABLE catalog_store.check_run IS 'one row for each run of the rules on a dataset';

-- For earlier_datasets() and propose_sensitivity().
CREATE INDEX dataset_renamed ON catalog_store.dataset (renamed_to) WHERE renamed_to IS NOT NULL;
CREATE INDEX capture_sensitive ON catalog_store.capture USING hash ((refs[1])) WHERE category = 'sensitive_data';
