-- Keeping a purge and the writers of the same connection apart.  connections/holds.h explains how.

CREATE FUNCTION catalog_store.hold_connection(id integer) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_hold_connection';
COMMENT ON FUNCTION catalog_store.hold_connection IS
    'keeps a connection from being purged until the transaction ends; raises an error if it is being purged';

CREATE FUNCTION catalog_store.was_purged_since(ref text, at timestamptz) RETURNS boolean
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_was_purged_since';
COMMENT ON FUNCTION catalog_store.was_purged_since IS 'whether the connection that a reference named at that time has been purged since';
