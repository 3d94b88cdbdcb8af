-- Internal functions on references and paths.  A reference, such as mcp:dataset:(postgres,shop,db.sales.orders), names
-- an entity, and its path is the array {db,sales,orders}.  A space is a path that contains datasets, such as
-- {db,sales}.

CREATE FUNCTION catalog_store.stored_form(ref @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_stored_form';
COMMENT ON FUNCTION catalog_store.stored_form IS
    'a reference as it is stored: with path and column in lower case if its kind of source ignores letter case';

CREATE FUNCTION catalog.subject_of(ref @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN @extschema@.mcp_ref_entity(ref) <> 'column' THEN ref
            ELSE @extschema@.mcp_dataset(@extschema@.mcp_ref_kind(ref), @extschema@.mcp_ref_connection(ref),
                                         @extschema@.mcp_ref_path(ref)) END;
COMMENT ON FUNCTION catalog.subject_of IS
    'for the views: the dataset of a column''s reference; any other reference is returned unchanged';

CREATE FUNCTION catalog_store.subject_of(ref @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN catalog.subject_of(ref);
COMMENT ON FUNCTION catalog_store.subject_of IS 'catalog.subject_of, for internal functions';

-- References sort by their bytes, so a prefix of one can bound an index range scan.
CREATE FUNCTION catalog_store.ref_bound(start text) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_ref_bound';
COMMENT ON FUNCTION catalog_store.ref_bound IS 'any text as an mcp_ref, without parsing it; only for use in comparisons';

CREATE FUNCTION catalog_store.path_text(path text[]) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_path_text';
COMMENT ON FUNCTION catalog_store.path_text IS 'a path as a dotted name';

CREATE FUNCTION catalog_store.path_parts(dotted text) RETURNS text[]
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_path_parts';
COMMENT ON FUNCTION catalog_store.path_parts IS 'the parts of a dotted name';

-- This is written as a range so that it can use the index on path.  The paths below {db,sales} are exactly those that
-- sort after it and before {db,sales || chr(1)}, since no name sorts between "sales" and "sales" followed by chr(1).
-- COLLATE is explicit because a function's body does not inherit its arguments' collation.
CREATE FUNCTION catalog_store.is_under(path text[], space text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN path COLLATE "C" > space
   AND path COLLATE "C" < space[:cardinality(space) - 1] || (space[cardinality(space)] || chr(1));
COMMENT ON FUNCTION catalog_store.is_under IS 'whether a path lies below a space';
