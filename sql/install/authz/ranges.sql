-- Where the caller's datasets lie in the order of references, so that a read need not check each dataset.

-- "low" and "high" are not well-formed references, so only our own functions may get them.  "granted" is the granted
-- space or dataset, and is NULL for a connection that needs no grants.
CREATE FUNCTION catalog_store.caller_ranges(prefix text DEFAULT '')
RETURNS TABLE (low @extschema@.mcp_ref, high @extschema@.mcp_ref, is_space boolean, granted @extschema@.mcp_ref)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED ROWS 10 AS 'MODULE_PATHNAME', 'catalog_store_caller_ranges';
COMMENT ON FUNCTION catalog_store.caller_ranges IS
    'the sorted ranges of references of datasets that the caller may see, of those that begin with a prefix';

CREATE FUNCTION catalog.connection_kind(name text) RETURNS text
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_connection_kind';
COMMENT ON FUNCTION catalog.connection_kind IS 'for the views: the kind of a connection that the caller''s personas allow, else NULL';

CREATE FUNCTION catalog.connection_id(name text) RETURNS integer
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_connection_id';
COMMENT ON FUNCTION catalog.connection_id IS 'for the views: the id of a connection that the caller''s personas allow, else NULL';

-- The bounds are datasets of made-up connections that sort just before and just after this one.  Their names end as
-- this one's does, so that they are quoted if it is.
CREATE FUNCTION catalog.is_near_connection(dataset @extschema@.mcp_ref, name text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN dataset OPERATOR(@extschema@.>) @extschema@.mcp_dataset(catalog.connection_kind(name), name || chr(1) || name, '{x}')
   AND dataset OPERATOR(@extschema@.<) @extschema@.mcp_dataset(catalog.connection_kind(name), name || '-' || name, '{x}');
COMMENT ON FUNCTION catalog.is_near_connection IS
    'for the views: a range of an index on references that has all of a connection''s datasets, and few others';
