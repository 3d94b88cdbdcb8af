-- The public functions that administer notifiers.

CREATE FUNCTION @extschema@.catalog_add_notifier(name text, url text, options jsonb DEFAULT '{}', secrets jsonb DEFAULT '{}')
RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_add_notifier IS 'adds a notifier, which posts events to a webhook or to Slack';

CREATE FUNCTION @extschema@.catalog_drop_notifier(name text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_drop_notifier IS 'deletes a notifier, with its secrets and its deliveries';

CREATE FUNCTION @extschema@.catalog_test_notifier(name text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_test_notifier IS 'posts a test message, and ends the notifier''s backoff if it is accepted';
