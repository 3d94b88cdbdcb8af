-- References and paths, as the rest of this script needs them.

CREATE FUNCTION catalog_store.stored_form(ref @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_stored_form';
COMMENT ON FUNCTION catalog_store.stored_form IS 'a reference in the letter case that its source uses';

CREATE FUNCTION catalog_store.subject_of(ref @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN @extschema@.mcp_ref_entity(ref) <> 'column' THEN ref
            ELSE @extschema@.mcp_dataset(@extschema@.mcp_ref_kind(ref), @extschema@.mcp_ref_connection(ref),
                                         @extschema@.mcp_ref_path(ref)) END;
COMMENT ON FUNCTION catalog_store.subject_of IS 'a column''s dataset, or any other reference as it is';

-- References sort as their bytes do, so the start of one bounds a range of an index.
CREATE FUNCTION catalog_store.ref_bound(start text) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_ref_bound';
COMMENT ON FUNCTION catalog_store.ref_bound IS 'unchecked text as a reference, only to compare with';

CREATE FUNCTION catalog_store.path_text(path text[]) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_path_text';
COMMENT ON FUNCTION catalog_store.path_text IS 'a path as a dotted name';

CREATE FUNCTION catalog_store.path_parts(dotted text) RETURNS text[]
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_path_parts';
COMMENT ON FUNCTION catalog_store.path_parts IS 'the parts of a dotted name';

-- A range, so that the index on path serves it: no name sorts between "a" and "a" || chr(1).
-- A function's body does not take the collation of its arguments.
CREATE FUNCTION catalog_store.is_under(path text[], space text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN path COLLATE "C" > space
   AND path COLLATE "C" < space[:cardinality(space) - 1] || (space[cardinality(space)] || chr(1));
COMMENT ON FUNCTION catalog_store.is_under IS 'whether a path lies below a space';
