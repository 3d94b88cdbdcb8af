-- Following renames: choosing the renames that one call follows, and pairing their old names with the present ones.
-- src/curation/follow.c moves what belongs to those names.

-- Renames that happened at once may form a circle, as in a swap.  To follow only one of them would put two sets of curation
-- on one name, so this returns the whole circle.  For any other rename it returns only that one.
CREATE FUNCTION catalog_store.rename_circle(rename_id bigint) RETURNS bigint[]
LANGUAGE sql STABLE
RETURN (WITH RECURSIVE chain AS (
            SELECT id, from_id, from_column, to_id, to_column, detected_at FROM catalog_store.rename WHERE id = rename_id
            UNION
            SELECT next.* FROM chain, LATERAL (
                SELECT id, from_id, from_column, to_id, to_column, detected_at FROM catalog_store.rename
                WHERE (from_id, from_column, detected_at) = (chain.to_id, chain.to_column, chain.detected_at) AND NOT followed OFFSET 0) next)
        SELECT CASE WHEN EXISTS (SELECT FROM chain first JOIN chain last ON (last.to_id, last.to_column) = (first.from_id, first.from_column)
                                 WHERE first.id = rename_id)
                    THEN ARRAY(SELECT id FROM chain) ELSE ARRAY[rename_id] END);
COMMENT ON FUNCTION catalog_store.rename_circle IS 'a rename, with the others of its swap if it is part of one';

CREATE VIEW catalog_store.open_rename AS
SELECT * FROM catalog_store.present_rename WHERE NOT followed AND catalog.caller_sees(from_ref) AND catalog.caller_sees(to_ref);
COMMENT ON VIEW catalog_store.open_rename IS 'the renames that the caller may see, and that are not followed';

-- With no reference, this takes the renames whose old names are free, but first those that nobody has passed over yet.
CREATE FUNCTION catalog_store.choose_renames(of_connection integer, old_ref text, new_ref text, max_count integer) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    named record;
BEGIN
    IF old_ref IS NULL AND new_ref IS NULL THEN
        RETURN ARRAY(SELECT id FROM catalog_store.open_rename WHERE connection_id = of_connection AND NOT name_reused
                     ORDER BY is_due DESC, id LIMIT max_count);
    END IF;

    SELECT id, followed INTO named FROM catalog_store.present_rename
    WHERE (old_ref IS NULL OR catalog_store.same_ref(from_ref, old_ref::@extschema@.mcp_ref))
      AND (new_ref IS NULL OR catalog_store.same_ref(to_ref, new_ref::@extschema@.mcp_ref))
      AND connection_id = of_connection AND catalog.caller_sees(from_ref) AND catalog.caller_sees(to_ref)
    ORDER BY detected_at DESC LIMIT 1;
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = concat_ws(' ', 'rename', 'from "' || old_ref || '"', 'to "' || new_ref || '"', 'does not exist'),
            HINT = 'The view catalog.renames lists those that are known.  Use catalog_move() for any other.';
    END IF;
    RETURN CASE WHEN named.followed THEN '{}' ELSE catalog_store.rename_circle(named.id) END;
END
$$;
COMMENT ON FUNCTION catalog_store.choose_renames IS 'the ids of the renames that a call of catalog_follow_renames() asks for';

-- A rename takes along those that happened with it to the same dataset, and the later ones that lead on to the present
-- name.  It also takes the earlier ones that led to its old name, unless it is of a column and they are of its dataset.
-- Of those, a rename whose old name is reused is left alone.
CREATE FUNCTION catalog_store.connected_renames(chosen bigint[]) RETURNS bigint[]
LANGUAGE sql STABLE
RETURN ARRAY(
    WITH RECURSIVE taken AS (
        SELECT r.* FROM unnest(chosen) AS wanted, LATERAL (
            SELECT id, from_id, from_column, to_id, to_column, detected_at FROM catalog_store.rename WHERE id = wanted OFFSET 0) r
        UNION
        SELECT other.* FROM taken t, LATERAL (
            SELECT id, from_id, from_column, to_id, to_column, detected_at FROM catalog_store.open_rename
            WHERE t.from_id <> t.to_id AND (from_id, to_id, detected_at) = (t.from_id, t.to_id, t.detected_at)
              AND '' IN (t.from_column, from_column)
            UNION ALL
            SELECT id, from_id, from_column, to_id, to_column, detected_at FROM catalog_store.open_rename
            WHERE from_id = t.to_id AND detected_at > t.detected_at AND NOT name_reused
              AND (t.to_column = '' OR from_column IN (t.to_column, ''))
            UNION ALL
            SELECT id, from_id, from_column, to_id, to_column, detected_at FROM catalog_store.open_rename
            WHERE to_id = t.from_id AND detected_at < t.detected_at AND NOT name_reused AND t.from_column IN (to_column, '')) other)
    SELECT id FROM taken ORDER BY id);
COMMENT ON FUNCTION catalog_store.connected_renames IS 'these renames, and those that must be followed together with them';

-- "since" is just before the dataset's rename.  A column that has no row here keeps its name.  If another column has
-- taken the name of one that was dropped, the dropped one's curation stays behind: it is paired with itself.
CREATE FUNCTION catalog_store.column_pairs(of_dataset bigint, since timestamptz, chosen bigint[])
RETURNS TABLE (old_name text, new_id bigint, new_name text)
LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    WITH candidate AS (
        SELECT DISTINCT r.from_column COLLATE "default" AS name
        FROM (SELECT of_dataset UNION ALL SELECT catalog_store.renamed_successors(of_dataset)) AS d (id), LATERAL (
            SELECT from_column FROM catalog_store.rename WHERE from_id = d.id AND from_column <> '' AND detected_at > since OFFSET 0) r
    ), renamed AS (
        SELECT c.name AS old_name, l.id, l.name FROM candidate c, catalog_store.later_name(of_dataset, c.name, since, chosen) l
        WHERE l.name <> c.name)
    SELECT * FROM renamed
    UNION
    SELECT name, of_dataset, name FROM renamed WHERE name NOT IN (TABLE candidate);
END;
COMMENT ON FUNCTION catalog_store.column_pairs IS 'the present names of those columns of a renamed dataset that were renamed too';

-- Each rename has a row with is_rename, in which move_from is where the curation of its old name is now, and move_to is
-- the present name.  move_to is NULL if that is gone, or if the caller may not see one of the two.  The other rows pair the
-- columns of renamed datasets.  If two rows have the same move_from, the first counts.
CREATE FUNCTION catalog_store.plan_following(chosen bigint[])
RETURNS TABLE (id bigint, is_rename boolean, from_ref text, to_ref text, name_reused boolean, move_from text, move_to text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    taken CONSTANT bigint[] := catalog_store.connected_renames(chosen);
    insisted CONSTANT bigint[] := ARRAY(SELECT p.id FROM catalog_store.present_rename p WHERE p.id = ANY (taken) AND p.name_reused);
BEGIN
    RETURN QUERY
    WITH placed AS MATERIALIZED (
        SELECT r.*, since, catalog_store.ref_at(source.id, source.name) AS source_ref,
               (SELECT catalog_store.ref_at(d.id, target.name) FROM catalog_store.dataset d
                WHERE d.id = target.id AND d.removed_at IS NULL AND catalog.caller_sees(d.ref)
                  AND (target.name = '' OR r.from_id <> r.to_id OR target.name = ANY (d.column_names))) AS target_ref
        FROM catalog_store.present_rename r,
             LATERAL (SELECT r.detected_at - interval '1 microsecond') AS just_before (since),
             catalog_store.later_name(r.from_id, r.from_column, CASE r.from_column WHEN '' THEN 'infinity' ELSE since END, NULL) source,
             catalog_store.later_name(r.to_id, r.to_column, r.detected_at, insisted) target
        WHERE r.id = ANY (taken)
    ), planned AS (
        SELECT p.id, true AS is_rename, p.from_ref::text, p.to_ref::text, p.name_reused, p.source_ref::text,
               CASE WHEN catalog.caller_sees(p.source_ref) THEN p.target_ref::text END, p.from_column <> '' AS is_column
        FROM placed p
        UNION ALL
        SELECT p.id, false, NULL, NULL, p.name_reused, catalog_store.ref_at(p.from_id, c.old_name)::text,
               catalog_store.ref_at(c.new_id, c.new_name)::text, true
        FROM placed p, catalog_store.column_pairs(p.from_id, p.since, insisted) c
        WHERE p.from_column = '' AND p.target_ref IS NOT NULL
          AND catalog_store.ref_at(c.new_id, '')::text IN (p.from_ref::text, p.target_ref::text))
    SELECT p.id, p.is_rename, p.from_ref, p.to_ref, p.name_reused, p.source_ref, p.target_ref
    FROM planned AS p (id, is_rename, from_ref, to_ref, name_reused, source_ref, target_ref, is_column)
    ORDER BY p.is_column, p.is_rename DESC, p.id;
END
$$;
COMMENT ON FUNCTION catalog_store.plan_following IS 'pairs the old names of these renames, and of those connected to them, with the present names';

CREATE FUNCTION @extschema@.catalog_follow_renames(connection text, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_follow_renames IS
    'moves what belongs to the old names of a connection''s renames to the new names, as one changeset';

CREATE FUNCTION catalog_store.follow_after_scan(chosen bigint[]) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_follow_after_scan';
COMMENT ON FUNCTION catalog_store.follow_after_scan IS 'follows these renames as one changeset, but moves no grant';

-- Each rename is tried once, so one that a person has rolled back, or that has a conflict, is left to people.  If a batch
-- fails, its renames are tried one by one.  No scan waits long for a curator: what is locked is left to the next scan.
CREATE FUNCTION catalog_store.follow_due_renames(of_connection integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s' SET jit = off AS $$
DECLARE
    batch bigint[];
    done_up_to bigint := 0;
    single bigint;
BEGIN
    LOOP
        batch := ARRAY(SELECT id FROM catalog_store.rename
                       WHERE connection_id = of_connection AND is_due AND NOT followed AND NOT name_reused AND id > done_up_to
                       ORDER BY id LIMIT 500);
        EXIT WHEN batch = '{}';
        done_up_to := batch[cardinality(batch)];
        batch := ARRAY(SELECT id FROM catalog_store.open_rename WHERE id = ANY (batch) AND NOT name_reused ORDER BY id);
        BEGIN
            PERFORM catalog_store.follow_after_scan(batch);
            CONTINUE;
        EXCEPTION WHEN object_not_in_prerequisite_state OR program_limit_exceeded OR lock_not_available THEN
            NULL;
        END;
        FOREACH single IN ARRAY batch LOOP
            BEGIN
                PERFORM catalog_store.follow_after_scan(ARRAY[id]) FROM catalog_store.rename WHERE id = single AND NOT followed;
            EXCEPTION WHEN lock_not_available THEN
                RETURN;
            WHEN object_not_in_prerequisite_state OR program_limit_exceeded THEN
                UPDATE catalog_store.rename SET is_due = false WHERE id = single;
                RAISE WARNING 'a rename was not followed: %', SQLERRM USING HINT = 'Follow it with catalog_follow_renames().';
            END;
        END LOOP;
    END LOOP;
END
$$;
COMMENT ON FUNCTION catalog_store.follow_due_renames IS 'for the option follow_renames: follows the renames whose old names are free';
