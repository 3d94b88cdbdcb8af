-- Reading the renames that scans have found.  src/scan/rename_finder.c finds them, and curation/follow.sql moves what
-- belongs to the old names.

CREATE FUNCTION catalog_store.ref_at(of_dataset bigint, column_name text) RETURNS @extschema@.mcp_ref
LANGUAGE sql STABLE
RETURN (SELECT CASE column_name WHEN '' THEN ref ELSE @extschema@.mcp_column(ref, column_name) END
        FROM catalog_store.dataset WHERE id = of_dataset);
COMMENT ON FUNCTION catalog_store.ref_at IS 'the reference of a dataset''s column, or of the dataset if the name is empty';

-- A recorded rename may be stored while another transaction writes the dataset, so locked rows are skipped.
CREATE FUNCTION catalog_store.link_old_names(of_connection integer, at timestamptz) RETURNS void
LANGUAGE sql SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
    UPDATE catalog_store.dataset d
    SET renamed_to = (SELECT min(to_id) FROM catalog_store.rename WHERE (from_id, from_column, detected_at) = (d.id, '', at))
    WHERE d.id = ANY (ARRAY(
        SELECT old.id FROM catalog_store.rename r, LATERAL (
            SELECT id FROM catalog_store.dataset WHERE id = r.from_id AND removed_at IS NOT NULL FOR NO KEY UPDATE SKIP LOCKED) old
        WHERE (r.connection_id, r.detected_at, r.from_column) = (of_connection, at, '')));
END;
COMMENT ON FUNCTION catalog_store.link_old_names IS 'sets renamed_to of the removed datasets whose renames were stored with this time';

-- The stored name_reused says that the old name has been seen in use since the rename.  After a recorded rename, the old
-- name may also be listed still, because nobody has unregistered it yet.  It counts as in use for that long.
CREATE VIEW catalog_store.present_rename AS
SELECT r.id, r.connection_id, r.from_id, r.from_column, r.from_ref, r.to_id, r.to_column, r.to_ref, r.detected_at,
       r.name_reused OR (SELECT CASE WHEN r.from_id = r.to_id THEN r.from_column = ANY (d.column_names) ELSE d.removed_at IS NULL END
                         FROM catalog_store.dataset d WHERE d.id = r.from_id) AS name_reused,
       r.followed, r.is_due, CASE WHEN r.followed THEN r.changeset_id END AS changeset_id
FROM catalog_store.rename r;
COMMENT ON VIEW catalog_store.present_rename IS 'the renames, each with whether its old name is or has been in use again';

-- base/planning.sql explains takes_order().
CREATE VIEW catalog.renames WITH (security_barrier) AS
SELECT r.from_ref, r.to_ref, r.detected_at, r.name_reused, r.followed, c.name AS connection,
       old.ref AS from_dataset, new.ref AS to_dataset, r.changeset_id
FROM catalog_store.present_rename r
JOIN catalog_store.connection c ON c.id = r.connection_id
JOIN catalog_store.dataset old ON old.id = r.from_id
JOIN catalog_store.dataset new ON new.id = r.to_id
WHERE catalog.caller_sees(r.from_ref) AND catalog.caller_sees(r.to_ref) AND catalog.takes_order();
COMMENT ON VIEW catalog.renames IS 'the datasets and columns that were renamed at their source, if the caller may see both names';

-- An empty name stands for the dataset itself.  Each step takes the first rename away from the name after the last step.
-- If a column and its dataset were renamed at once, the column's row says more.
--
-- If "chosen" is NULL, this finds where the name's curation is now, and so takes only the followed renames of datasets.
-- Otherwise it finds where the curation belongs.  It stays with a reused name, unless that rename is followed or chosen.
CREATE FUNCTION catalog_store.later_name(of_dataset bigint, column_name text, after timestamptz, chosen bigint[])
RETURNS TABLE (id bigint, name text)
LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    WITH RECURSIVE later (id, name, at) AS (
        SELECT of_dataset, column_name COLLATE "C", after
        UNION ALL
        SELECT r.to_id, CASE r.from_column WHEN '' THEN l.name ELSE r.to_column END, r.detected_at
        FROM later l, LATERAL (
            SELECT first.* FROM unnest(ARRAY[l.name, '']) AS wanted, LATERAL (
                SELECT p.to_id, p.from_column, p.to_column, p.detected_at FROM catalog_store.present_rename p
                WHERE p.from_id = l.id AND p.from_column = wanted AND p.detected_at > l.at
                  AND CASE WHEN chosen IS NULL THEN p.followed AND p.from_id <> p.to_id
                           ELSE p.followed OR NOT p.name_reused OR p.id = ANY (chosen) END
                ORDER BY p.detected_at LIMIT 1) first
            ORDER BY detected_at, from_column DESC LIMIT 1) r)
    SELECT l.id, l.name COLLATE "default" FROM later l ORDER BY l.at DESC LIMIT 1;
END;
COMMENT ON FUNCTION catalog_store.later_name IS 'the name that a dataset or column has come to by the renames after a time';

-- Each step goes back to the last rename that led to the name.  A column that took the name of one that was renamed at
-- that moment has no earlier self.  If a column's rename is not followed but a later one of its dataset is, then its
-- curation is under the old column name in the new dataset, and that place is returned.
CREATE FUNCTION catalog_store.former_columns(of_dataset bigint, only_column text DEFAULT NULL)
RETURNS TABLE (column_name text, former_id bigint, former_column text, renamed_at timestamptz, followed boolean, changeset_id bigint)
LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    WITH RECURSIVE former (column_name, id, name, at, followed, changeset_id) AS (
        SELECT present COLLATE "default", d.id, present COLLATE "C", timestamptz 'infinity', false, NULL::bigint
        FROM catalog_store.dataset d, unnest(CASE WHEN only_column IS NULL THEN d.column_names || text '' ELSE ARRAY[only_column] END) AS present
        WHERE d.id = of_dataset AND EXISTS (SELECT FROM catalog_store.rename WHERE to_id = of_dataset)
        UNION ALL
        SELECT f.column_name, r.from_id, CASE r.to_column WHEN '' THEN f.name ELSE r.from_column END, r.detected_at, r.followed, r.changeset_id
        FROM former f, LATERAL (
            SELECT last.* FROM unnest(ARRAY[f.name, '']) AS wanted, LATERAL (
                SELECT p.from_id, p.from_column, p.to_column, p.detected_at, p.followed, p.changeset_id FROM catalog_store.present_rename p
                WHERE p.to_id = f.id AND p.to_column = wanted AND p.detected_at < f.at ORDER BY p.detected_at DESC LIMIT 1) last
            ORDER BY detected_at DESC, to_column DESC LIMIT 1) r
        WHERE r.to_column = f.name OR NOT EXISTS (
            SELECT FROM catalog_store.rename WHERE (from_id, from_column, detected_at) = (r.from_id, f.name, r.detected_at)))
    SELECT f.column_name, place.id, place.name, f.at, f.followed, f.changeset_id
    FROM former f, catalog_store.later_name(
        f.id, f.name, CASE WHEN f.followed OR f.name = '' THEN 'infinity' ELSE f.at - interval '1 microsecond' END, NULL) place
    WHERE f.at < 'infinity';
END;
COMMENT ON FUNCTION catalog_store.former_columns IS
    'every earlier dataset and name of each of a dataset''s columns; an empty name stands for the dataset itself';

CREATE FUNCTION catalog_store.renamed_successors(of_dataset bigint) RETURNS SETOF bigint
LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    WITH RECURSIVE later (id) AS (
        SELECT of_dataset
        UNION
        SELECT r.to_id FROM later, LATERAL (SELECT to_id FROM catalog_store.rename WHERE from_id = later.id AND from_column = '' OFFSET 0) r)
    SELECT id FROM later WHERE id <> of_dataset;
END;
COMMENT ON FUNCTION catalog_store.renamed_successors IS 'the other datasets that a dataset may have become, through any number of renames';

-- Version 0.1.0 stored a rename only in renamed_to.  One whose old name has lost all its curation counts as followed.
CREATE FUNCTION catalog_store.fill_renames() RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO catalog_store.rename
        (connection_id, detected_at, from_id, from_column, from_ref, to_id, to_column, to_ref, name_reused, is_due, followed)
    SELECT old.connection_id, old.removed_at, old.id, '', old.ref, new.id, '', new.ref, false, false,
           coalesce((SELECT bool_and(a.value IS NULL) FROM catalog_store.subject s JOIN catalog_store.aspect a ON a.subject_id = s.id
                     WHERE catalog_store.same_ref(s.ref, old.ref)), false)
    FROM catalog_store.dataset old JOIN catalog_store.dataset new ON new.id = old.renamed_to
    WHERE old.removed_at IS NOT NULL AND NOT EXISTS (SELECT FROM catalog_store.rename WHERE from_id = old.id AND to_id = new.id)
    ORDER BY old.removed_at, old.id;
END;
COMMENT ON FUNCTION catalog_store.fill_renames IS 'lists the renames that an earlier release has found';
