-- The changes to tables since 0.1.0.  Changes to their rows are in catalog_store.migrate_rows().

-- A job kind's name may have any length.
ALTER TABLE catalog_store.job DROP CONSTRAINT job_kind_check;
