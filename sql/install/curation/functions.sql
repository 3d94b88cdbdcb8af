-- The functions that apply, roll back and move curation, and read its history.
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

-- PL/pgSQL does not allow an argument and a result column with the same name.  So catalog_history and
-- catalog_changes_since are SQL wrappers around internal functions.
CREATE FUNCTION catalog_store.history_of(wanted @extschema@.mcp_ref)
RETURNS TABLE (change_id bigint, changeset_id bigint, ref @extschema@.mcp_ref, aspect text, version integer,
               previous jsonb, value jsonb, written_by text, written_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    owner CONSTANT @extschema@.mcp_ref := catalog_store.subject_of(wanted);
BEGIN
    RETURN QUERY
    SELECT c.change_id, c.changeset_id, c.ref, c.aspect, c.version, c.previous, c.value, c.written_by, c.written_at
    FROM catalog.changes c
    WHERE c.subject OPERATOR(@extschema@.=) owner
      AND (owner OPERATOR(@extschema@.=) wanted OR c.ref OPERATOR(@extschema@.=) wanted)
    ORDER BY c.change_id DESC;
END
$$;
COMMENT ON FUNCTION catalog_store.history_of IS 'the rows of catalog_history';

CREATE FUNCTION @extschema@.catalog_history(ref @extschema@.mcp_ref)
RETURNS TABLE (change_id bigint, changeset_id bigint, ref @extschema@.mcp_ref, aspect text, version integer,
               previous jsonb, value jsonb, written_by text, written_at timestamptz)
LANGUAGE sql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM catalog_store.history_of(catalog_store.curated_ref($1, true));
END;
COMMENT ON FUNCTION @extschema@.catalog_history IS 'the changes of an entity, and of a dataset''s columns, newest first';

-- Every change has a cursor, its number in the order of commits.  The table "feed" stores only the cursor of each
-- changeset's last change, so a change's cursor is "base", the cursor before its changeset, plus its position.
--
-- This reads one changeset at a time, so that a page from the middle of a large changeset reads only its own rows.
CREATE FUNCTION catalog_store.feed_after(after_cursor bigint, wanted integer)
RETURNS TABLE (change_id bigint, changeset_id bigint, ref @extschema@.mcp_ref, aspect text, version integer,
               previous jsonb, value jsonb, written_by text, written_at timestamptz, cursor bigint)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off SET enable_sort = off
SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    remaining integer := wanted;
    returned integer;
    next record;
BEGIN
    FOR next IN
        SELECT s.id, s.written_by, s.written_at, f.last_cursor - s.change_count AS base
        FROM catalog_store.feed f JOIN catalog_store.changeset s ON s.id = f.changeset_id
        WHERE f.last_cursor > after_cursor ORDER BY f.last_cursor
    LOOP
        EXIT WHEN remaining = 0;
        RETURN QUERY
        SELECT c.id, c.changeset_id, a.ref, a.name COLLATE "default", c.version,
               catalog.shown_value(a.name, c.previous), catalog.shown_value(a.name, c.value),
               next.written_by, next.written_at, next.base + c.position
        FROM catalog_store.change c JOIN catalog_store.named_aspect a ON a.id = c.aspect_id
        WHERE c.changeset_id = next.id AND c.position > greatest(after_cursor, 0) - next.base AND catalog.caller_sees(a.subject)
        ORDER BY c.position LIMIT remaining;
        GET DIAGNOSTICS returned = ROW_COUNT;
        remaining := remaining - returned;
    END LOOP;
END
$$;
COMMENT ON FUNCTION catalog_store.feed_after IS 'the rows of catalog_changes_since';

CREATE FUNCTION @extschema@.catalog_changes_since(cursor bigint DEFAULT 0, max_rows integer DEFAULT 1000)
RETURNS TABLE (change_id bigint, changeset_id bigint, ref @extschema@.mcp_ref, aspect text, version integer,
               previous jsonb, value jsonb, written_by text, written_at timestamptz, cursor bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM catalog_store.feed_after(coalesce($1, 0), catalog_store.page_size(max_rows, 'max_rows'));
END;
COMMENT ON FUNCTION @extschema@.catalog_changes_since IS 'the changes after a cursor, in the order of their commits';
