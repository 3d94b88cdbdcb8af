-- Reading the history of curation: the view catalog.changes, an entity's history, and the change feed.
--
-- A row of catalog_store.change holds either its values or a delta from the version before it, as
-- src/curation/versions.c explains.  So read values through whole_change or shown_change, and not from that table.

CREATE FUNCTION catalog_store.chained_value(aspect_id bigint, version integer) RETURNS jsonb
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 100 AS 'MODULE_PATHNAME', 'catalog_store_chained_value';
COMMENT ON FUNCTION catalog_store.chained_value IS 'the value of a version that is stored as a delta, or that a delta follows';

CREATE FUNCTION catalog_store.chain_gives(aspect_id bigint, version integer, expected jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN catalog_store.chained_value(aspect_id, version) IS NOT DISTINCT FROM expected;
EXCEPTION WHEN data_corrupted THEN
    RETURN false;
END
$$;
COMMENT ON FUNCTION catalog_store.chain_gives IS 'for catalog_verify(): whether the deltas up to a version are intact and give this value';

CREATE VIEW catalog_store.whole_change AS
SELECT id, changeset_id, aspect_id, position, version, previous_standing, standing,
       CASE WHEN delta IS NULL THEN previous ELSE catalog_store.chained_value(aspect_id, version - 1) END AS previous,
       CASE WHEN delta IS NULL THEN value ELSE catalog_store.chained_value(aspect_id, version) END AS value,
       delta IS NULL AND value IS NULL AS removes
FROM catalog_store.change;
COMMENT ON VIEW catalog_store.whole_change IS 'changes with their values before and after, however those are stored';

CREATE FUNCTION catalog.shown_delta(change_id bigint, after boolean) RETURNS jsonb
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 20 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'catalog_shown_delta';
COMMENT ON FUNCTION catalog.shown_delta IS
    'for the views: the value before or after a change that is stored as a delta, as the caller may see it';

CREATE VIEW catalog_store.shown_change AS
SELECT c.id AS change_id, c.changeset_id, a.ref, a.name COLLATE "default" AS aspect, c.version,
       CASE WHEN c.delta IS NULL THEN catalog.shown_value(a.name, c.previous) ELSE catalog.shown_delta(c.id, false) END AS previous,
       CASE WHEN c.delta IS NULL THEN catalog.shown_value(a.name, c.value) ELSE catalog.shown_delta(c.id, true) END AS value,
       a.subject, c.position
FROM catalog_store.change c JOIN catalog_store.named_aspect a ON a.id = c.aspect_id
WHERE catalog.caller_sees(a.subject);
COMMENT ON VIEW catalog_store.shown_change IS 'the changes that the caller may see, with their values as the caller may see them';

-- base/planning.sql explains takes_unique_order() and implied().
CREATE VIEW catalog.changes WITH (security_barrier) AS
SELECT c.change_id, c.changeset_id, c.ref, c.aspect, c.version, c.previous, c.value, s.written_by, s.written_at,
       c.subject, c.position
FROM catalog_store.shown_change c JOIN catalog_store.changeset s ON s.id = c.changeset_id
WHERE catalog.takes_unique_order() AND catalog.implied(c.ref, c.subject OPERATOR(@extschema@.=) catalog.subject_of(c.ref));
COMMENT ON VIEW catalog.changes IS 'every version of each aspect that the caller may see';

-- In both functions, "newest" is the aspect's present version.
CREATE FUNCTION catalog_store.version_at(aspect_id bigint, newest integer, at timestamptz) RETURNS integer
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_version_at';
COMMENT ON FUNCTION catalog_store.version_at IS 'the version that an aspect had at a time, or 0';

CREATE FUNCTION catalog_store.version_before(aspect_id bigint, newest integer, change_id bigint) RETURNS integer
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'catalog_store_version_before';
COMMENT ON FUNCTION catalog_store.version_before IS 'an aspect''s last version whose change has a lower id than this, or 0';

CREATE FUNCTION catalog_store.differing_items(aspect text, value jsonb, other jsonb) RETURNS jsonb
LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_differing_items';
COMMENT ON FUNCTION catalog_store.differing_items IS
    'the items of a list or map that another version lacks or has in another form; any other value whole';

-- The history of a name includes that of its earlier names, up to the changeset that followed each rename.
CREATE FUNCTION catalog_store.history_places(wanted @extschema@.mcp_ref)
RETURNS TABLE (subject @extschema@.mcp_ref, only_column text, end_change bigint)
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    renamed bigint;
BEGIN
    subject := catalog_store.subject_of(wanted);
    only_column := @extschema@.mcp_ref_column(wanted);
    RETURN NEXT;

    SELECT d.id INTO renamed FROM catalog_store.dataset d
    WHERE catalog_store.same_ref(d.ref, subject) AND EXISTS (SELECT FROM catalog_store.rename WHERE to_id = d.id AND followed OFFSET 0);
    IF FOUND THEN
        RETURN QUERY
        SELECT earlier.ref, nullif(f.former_column, ''), last.id + 1
        FROM catalog_store.former_columns(renamed, coalesce(only_column, '')) f,
             LATERAL (SELECT ref FROM catalog_store.dataset WHERE id = f.former_id AND catalog.caller_sees(ref) OFFSET 0) earlier,
             LATERAL (SELECT id FROM catalog_store.change WHERE changeset_id = f.changeset_id ORDER BY position DESC LIMIT 1) last;
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.history_places IS
    'the subjects and columns whose changes are in an entity''s history, each with the id at which they end, if they do';

-- PL/pgSQL does not allow an argument and a result column with the same name.  So the public functions below are SQL
-- wrappers around internal ones.
--
-- This first picks the page's changes from the last versions of each of the entity's aspects, and only then reads their
-- values.  A NULL before_change begins with the newest change, and a NULL max_rows gives all.
--
-- The rows are collected in a temporary file, and whole values can be far larger than their stored deltas.  So over HTTP,
-- where any token could fill the disk that way, this stops with an error once the values exceed most_bytes.
CREATE FUNCTION catalog_store.history_of(
    wanted @extschema@.mcp_ref, before_change bigint, max_rows integer, only_differences boolean)
RETURNS TABLE (change_id bigint, changeset_id bigint, ref @extschema@.mcp_ref, aspect text, version integer,
               previous jsonb, value jsonb, written_by text, written_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    most_bytes CONSTANT integer := CASE WHEN catalog_store.acting_token() IS NOT NULL THEN 512 * 1024 * 1024 END;
    bytes bigint := 0;
BEGIN
    FOR change_id, changeset_id, ref, aspect, version, previous, value, written_by, written_at IN
        SELECT c.*
        FROM (SELECT DISTINCT v.id
              FROM catalog_store.history_places(wanted) place,
                   LATERAL (SELECT n.id, n.version FROM catalog_store.named_aspect n
                            WHERE n.subject OPERATOR(@extschema@.=) place.subject
                              AND (place.only_column IS NULL OR n.column_name = place.only_column) OFFSET 0) a,
                   coalesce(catalog_store.version_before(a.id, a.version, least(before_change, place.end_change)), a.version) AS newest,
                   LATERAL (SELECT k.id FROM catalog_store.change k
                            WHERE k.aspect_id = a.id AND k.version <= newest AND k.version > coalesce(newest - max_rows, 0) OFFSET 0) v
              ORDER BY v.id DESC LIMIT max_rows) page,
             LATERAL (SELECT k.change_id, k.changeset_id, k.ref, k.aspect, k.version, k.previous, k.value, k.written_by, k.written_at
                      FROM catalog.changes k WHERE k.change_id = page.id OFFSET 0) c
        ORDER BY page.id DESC
    LOOP
        IF only_differences THEN
            SELECT catalog_store.differing_items(aspect, previous, value), catalog_store.differing_items(aspect, value, previous)
            INTO previous, value;
        END IF;
        bytes := bytes + coalesce(pg_column_size(previous), 0) + coalesce(pg_column_size(value), 0);
        IF bytes > most_bytes THEN
            RAISE program_limit_exceeded USING
                MESSAGE = format('this history has more than %s MiB of values', most_bytes / 1024 / 1024),
                HINT = 'Read it in smaller pages with history_page, or ask that for only_differences.';
        END IF;
        RETURN NEXT;
    END LOOP;
END
$$;
COMMENT ON FUNCTION catalog_store.history_of IS 'the rows of catalog_history and catalog_history_page';

CREATE FUNCTION @extschema@.catalog_history(ref @extschema@.mcp_ref)
RETURNS TABLE (change_id bigint, changeset_id bigint, ref @extschema@.mcp_ref, aspect text, version integer,
               previous jsonb, value jsonb, written_by text, written_at timestamptz)
LANGUAGE sql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM catalog_store.history_of(catalog_store.curated_ref($1, true), NULL, NULL, false);
END;
COMMENT ON FUNCTION @extschema@.catalog_history IS 'the changes of an entity, and of a dataset''s columns, newest first';

CREATE FUNCTION @extschema@.catalog_history_page(
    ref @extschema@.mcp_ref, cursor bigint DEFAULT NULL, max_rows integer DEFAULT 20, only_differences boolean DEFAULT false)
RETURNS TABLE (change_id bigint, changeset_id bigint, ref @extschema@.mcp_ref, aspect text, version integer,
               previous jsonb, value jsonb, written_by text, written_at timestamptz)
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM catalog_store.history_of(
        catalog_store.curated_ref($1, true), $2, catalog_store.page_size(max_rows, 'max_rows'), only_differences);
END;
COMMENT ON FUNCTION @extschema@.catalog_history_page IS
    'a page of an entity''s changes, newest first; pass the last change_id as the cursor to go on';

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
        SELECT c.change_id, c.changeset_id, c.ref, c.aspect, c.version, c.previous, c.value,
               next.written_by, next.written_at, next.base + c.position
        FROM catalog_store.shown_change c
        WHERE c.changeset_id = next.id AND c.position > greatest(after_cursor, 0) - next.base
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
