-- The type mcp_ref, its casts, and the functions that take a reference apart or build one.
--
-- A reference is the text that names an entity of the catalog.  For example,
-- mcp:dataset:(postgres,shop,db.sales.orders) has the entity "dataset", the kind "postgres", the connection "shop" and
-- the path {db,sales,orders}.

CREATE TYPE @extschema@.mcp_ref;

CREATE FUNCTION @extschema@.mcp_ref_in(cstring) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_in IS 'text input';

CREATE FUNCTION @extschema@.mcp_ref_out(@extschema@.mcp_ref) RETURNS cstring
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_out IS 'text output';

CREATE FUNCTION @extschema@.mcp_ref_recv(internal) RETURNS @extschema@.mcp_ref
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_recv IS 'binary input: a version byte, then the text';

CREATE FUNCTION @extschema@.mcp_ref_send(@extschema@.mcp_ref) RETURNS bytea
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_send IS 'binary output: a version byte, then the text';

CREATE TYPE @extschema@.mcp_ref (
    INPUT = @extschema@.mcp_ref_in, OUTPUT = @extschema@.mcp_ref_out,
    RECEIVE = @extschema@.mcp_ref_recv, SEND = @extschema@.mcp_ref_send,
    INTERNALLENGTH = VARIABLE, STORAGE = extended
);
COMMENT ON TYPE @extschema@.mcp_ref IS 'a reference to a catalog entity, such as mcp:dataset:(kind,connection,path)';

CREATE FUNCTION @extschema@.mcp_ref_from_text(text) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_from_text IS 'cast from text';

-- The casts from text are implicit, so that a driver's text parameter works wherever a reference is
-- expected. The cast to text is not: if it were, comparisons would be made on text and could not use an
-- index.
CREATE CAST (text AS @extschema@.mcp_ref) WITH FUNCTION @extschema@.mcp_ref_from_text(text) AS IMPLICIT;
CREATE CAST (varchar AS @extschema@.mcp_ref) WITH FUNCTION @extschema@.mcp_ref_from_text(text) AS IMPLICIT;
CREATE CAST (@extschema@.mcp_ref AS text) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (text AS @extschema@.mcp_ref) IS 'parses a reference';
COMMENT ON CAST (varchar AS @extschema@.mcp_ref) IS 'parses a reference';
COMMENT ON CAST (@extschema@.mcp_ref AS text) IS 'the canonical text';

CREATE FUNCTION @extschema@.mcp_ref_entity(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_entity IS
    'the kind of entity that a reference names: dataset, column, tag and so on';

CREATE FUNCTION @extschema@.mcp_ref_kind(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_kind IS 'the connection''s kind, or NULL';

CREATE FUNCTION @extschema@.mcp_ref_connection(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_connection IS 'the connection''s name, or NULL';

CREATE FUNCTION @extschema@.mcp_ref_path(ref @extschema@.mcp_ref) RETURNS text[]
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_path IS 'the parts of the path, or NULL';

CREATE FUNCTION @extschema@.mcp_ref_column(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_column IS 'the column''s name, or NULL';

CREATE FUNCTION @extschema@.mcp_ref_name(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_name IS 'the last part: a column, table, filename, tag or id';

CREATE FUNCTION @extschema@.mcp_dataset(kind text, connection text, path text[]) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_dataset IS 'a dataset''s reference';

CREATE FUNCTION @extschema@.mcp_space(kind text, connection text, path text[]) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_space IS 'the reference of a catalog, database or schema';

CREATE FUNCTION @extschema@.mcp_schema_document(kind text, connection text, filename text) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_schema_document IS 'a schema document''s reference';

CREATE FUNCTION @extschema@.mcp_column(dataset @extschema@.mcp_ref, name text) RETURNS @extschema@.mcp_ref
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_column IS 'a column''s reference';
