-- Cancelling a job, which is long work such as a profile, an import or a requested scan.

CREATE FUNCTION @extschema@.catalog_cancel_job(id bigint) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_cancel_job IS 'for its requester or an administrator: stops a queued or running job, and marks it failed';
