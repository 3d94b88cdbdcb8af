-- The public functions that administer connections.  A connection is one system that the catalog describes.

CREATE FUNCTION @extschema@.catalog_add_connection(
    name text, kind text, options jsonb DEFAULT '{}', secrets jsonb DEFAULT '{}')
RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_add_connection IS 'adds a connection, or restores a dropped one of the same name';

CREATE FUNCTION @extschema@.catalog_alter_connection(name text, options jsonb DEFAULT NULL, secrets jsonb DEFAULT NULL)
RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_alter_connection IS 'changes a connection''s options and secrets; a JSON null deletes a key';

CREATE FUNCTION @extschema@.catalog_test_connection(name text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_test_connection IS 'tries to reach a connection''s source, and writes nothing';

CREATE FUNCTION @extschema@.catalog_drop_connection(name text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_drop_connection IS 'marks a connection''s datasets as removed, and deletes its secrets';

CREATE FUNCTION @extschema@.catalog_purge(connection text) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_purge IS 'permanently deletes a dropped connection and all that belongs to it';
