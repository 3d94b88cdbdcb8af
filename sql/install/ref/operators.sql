-- Comparing and indexing mcp_ref.  The order is that of the canonical text's bytes.

CREATE FUNCTION @extschema@.mcp_ref_eq(@extschema@.mcp_ref, @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_eq IS 'equal';
CREATE OPERATOR @extschema@.= (
    LEFTARG = @extschema@.mcp_ref, RIGHTARG = @extschema@.mcp_ref, FUNCTION = @extschema@.mcp_ref_eq,
    COMMUTATOR = OPERATOR(@extschema@.=), NEGATOR = OPERATOR(@extschema@.<>),
    RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR @extschema@.= (@extschema@.mcp_ref, @extschema@.mcp_ref) IS 'equal';

CREATE FUNCTION @extschema@.mcp_ref_ne(@extschema@.mcp_ref, @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_ne IS 'not equal';
CREATE OPERATOR @extschema@.<> (
    LEFTARG = @extschema@.mcp_ref, RIGHTARG = @extschema@.mcp_ref, FUNCTION = @extschema@.mcp_ref_ne,
    COMMUTATOR = OPERATOR(@extschema@.<>), NEGATOR = OPERATOR(@extschema@.=),
    RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR @extschema@.<> (@extschema@.mcp_ref, @extschema@.mcp_ref) IS 'not equal';

CREATE FUNCTION @extschema@.mcp_ref_lt(@extschema@.mcp_ref, @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_lt IS 'less than';
CREATE OPERATOR @extschema@.< (
    LEFTARG = @extschema@.mcp_ref, RIGHTARG = @extschema@.mcp_ref, FUNCTION = @extschema@.mcp_ref_lt,
    COMMUTATOR = OPERATOR(@extschema@.>), NEGATOR = OPERATOR(@extschema@.>=),
    RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR @extschema@.< (@extschema@.mcp_ref, @extschema@.mcp_ref) IS 'less than';

CREATE FUNCTION @extschema@.mcp_ref_le(@extschema@.mcp_ref, @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_le IS 'less than or equal';
CREATE OPERATOR @extschema@.<= (
    LEFTARG = @extschema@.mcp_ref, RIGHTARG = @extschema@.mcp_ref, FUNCTION = @extschema@.mcp_ref_le,
    COMMUTATOR = OPERATOR(@extschema@.>=), NEGATOR = OPERATOR(@extschema@.>),
    RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR @extschema@.<= (@extschema@.mcp_ref, @extschema@.mcp_ref) IS 'less than or equal';

CREATE FUNCTION @extschema@.mcp_ref_gt(@extschema@.mcp_ref, @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_gt IS 'greater than';
CREATE OPERATOR @extschema@.> (
    LEFTARG = @extschema@.mcp_ref, RIGHTARG = @extschema@.mcp_ref, FUNCTION = @extschema@.mcp_ref_gt,
    COMMUTATOR = OPERATOR(@extschema@.<), NEGATOR = OPERATOR(@extschema@.<=),
    RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR @extschema@.> (@extschema@.mcp_ref, @extschema@.mcp_ref) IS 'greater than';

CREATE FUNCTION @extschema@.mcp_ref_ge(@extschema@.mcp_ref, @extschema@.mcp_ref) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_ge IS 'greater than or equal';
CREATE OPERATOR @extschema@.>= (
    LEFTARG = @extschema@.mcp_ref, RIGHTARG = @extschema@.mcp_ref, FUNCTION = @extschema@.mcp_ref_ge,
    COMMUTATOR = OPERATOR(@extschema@.<=), NEGATOR = OPERATOR(@extschema@.<),
    RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR @extschema@.>= (@extschema@.mcp_ref, @extschema@.mcp_ref) IS 'greater than or equal';

CREATE FUNCTION @extschema@.mcp_ref_cmp(@extschema@.mcp_ref, @extschema@.mcp_ref) RETURNS integer
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_cmp IS 'btree support';

CREATE FUNCTION @extschema@.mcp_ref_hash(@extschema@.mcp_ref) RETURNS integer
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_hash IS 'hash support';

CREATE FUNCTION @extschema@.mcp_ref_hash_extended(@extschema@.mcp_ref, bigint) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.mcp_ref_hash_extended IS 'hash support';

CREATE OPERATOR CLASS @extschema@.mcp_ref_ops DEFAULT FOR TYPE @extschema@.mcp_ref USING btree AS
    OPERATOR 1 @extschema@.<, OPERATOR 2 @extschema@.<=, OPERATOR 3 @extschema@.=,
    OPERATOR 4 @extschema@.>=, OPERATOR 5 @extschema@.>,
    FUNCTION 1 @extschema@.mcp_ref_cmp(@extschema@.mcp_ref, @extschema@.mcp_ref),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS @extschema@.mcp_ref_ops USING btree IS 'orders references by their bytes';

CREATE OPERATOR CLASS @extschema@.mcp_ref_ops DEFAULT FOR TYPE @extschema@.mcp_ref USING hash AS
    OPERATOR 1 @extschema@.=,
    FUNCTION 1 @extschema@.mcp_ref_hash(@extschema@.mcp_ref),
    FUNCTION 2 @extschema@.mcp_ref_hash_extended(@extschema@.mcp_ref, bigint);
COMMENT ON OPERATOR CLASS @extschema@.mcp_ref_ops USING hash IS 'hashes references';

-- Our functions run with search_path set to pg_catalog, where a bare = does not find the operator above.  Queries in
-- the C code cannot qualify it either, because the extension's schema is chosen at install time.  They call this
-- function instead.  The planner inlines it, so it can use an index.
CREATE FUNCTION catalog_store.same_ref(a @extschema@.mcp_ref, b @extschema@.mcp_ref) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN a OPERATOR(@extschema@.=) b;
COMMENT ON FUNCTION catalog_store.same_ref IS 'whether two references are equal; works under any search_path';

CREATE FUNCTION catalog_store.ref_among(a @extschema@.mcp_ref, refs text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN a OPERATOR(@extschema@.=) ANY (refs::@extschema@.mcp_ref[]);
COMMENT ON FUNCTION catalog_store.ref_among IS 'whether a reference equals any in a list; works under any search_path';
