-- The functions that apply, roll back and move curation.  history.sql reads its history.
--
-- Curation is what people add to the scanned facts, such as descriptions and tags.  Each such value is an "aspect", and
-- a "changeset" is all the changes of aspects that one call wrote.

CREATE FUNCTION @extschema@.catalog_apply(ref @extschema@.mcp_ref, changes jsonb, options jsonb DEFAULT '{}')
RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_apply IS 'writes changes to any number of entities, as one changeset';

CREATE FUNCTION @extschema@.catalog_rollback(changeset_id bigint, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_rollback IS 'restores what a changeset replaced, as a changeset of its own';

CREATE FUNCTION @extschema@.catalog_rollback_change(change_id bigint, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_rollback_change IS 'restores what one change replaced, as a changeset of its own';

CREATE FUNCTION @extschema@.catalog_move(
    from_ref @extschema@.mcp_ref, to_ref @extschema@.mcp_ref, options jsonb DEFAULT '{}')
RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_move IS
    'moves curation, lineage and grants from the old name of a column, dataset or space to its new name';

-- With past_too, a dropped column or a deleted definition is accepted too.
CREATE FUNCTION catalog_store.curated_ref(ref @extschema@.mcp_ref, past_too boolean) RETURNS @extschema@.mcp_ref
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_curated_ref';
COMMENT ON FUNCTION catalog_store.curated_ref IS
    'the stored form of a reference that can have aspects; an error if the entity is missing or hidden';
