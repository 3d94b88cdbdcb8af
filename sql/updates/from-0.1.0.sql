-- The changes to tables since 0.1.0.  Changes to their rows are in catalog_store.migrate_rows().

-- A job kind's name may have any length.
ALTER TABLE catalog_store.job DROP CONSTRAINT job_kind_check;

-- Indexes for the filters and orders of catalog.datasets and catalog.jobs.
CREATE INDEX dataset_name ON catalog_store.dataset ((path[cardinality(path)]) COLLATE "default", (path[cardinality(path) - 1]));
CREATE INDEX dataset_changed ON catalog_store.dataset (changed_at DESC, ref);
CREATE INDEX dataset_removed ON catalog_store.dataset (ref) WHERE removed_at IS NOT NULL;
CREATE INDEX job_target ON catalog_store.job USING hash (target);
CREATE INDEX job_kind ON catalog_store.job (kind, id);
CREATE INDEX job_requester ON catalog_store.job (principal_id);

-- A change may be stored as a delta.  The rows that exist stay whole.
ALTER TABLE catalog_store.change ADD delta jsonb, ADD chain_bytes integer;
