-- Renames that are known from recorded statements, for sources whose scans cannot see a rename.
--
-- A row of recorded_rename, a "note", says what a cataloged dataset or column is now called at its source.  Later
-- statements change the note, so a swap by way of a third name leaves two notes, and a table that is renamed and then
-- dropped leaves none.  A note becomes a row of "rename" once the catalog has the new name.

-- A name that a note has moved away from belongs to another table, of which the catalog knows nothing.  A statement may
-- be recorded after the scan that removed its table.
CREATE FUNCTION catalog_store.dataset_now_named(of_connection integer, name text) RETURNS bigint
LANGUAGE sql STABLE
RETURN coalesce(
    (SELECT min(dataset_id) FROM catalog_store.recorded_rename WHERE to_ref = name AND connection_id = of_connection),
    (SELECT d.id FROM catalog_store.dataset d
     WHERE catalog_store.same_ref(d.ref, catalog_store.ref_bound(name))
       AND NOT EXISTS (SELECT FROM catalog_store.recorded_rename WHERE dataset_id = d.id AND from_column = '')
       AND (d.removed_at IS NULL OR d.removed_at > now() - interval '7 days' AND NOT EXISTS (
           SELECT FROM catalog_store.rename WHERE from_id = d.id AND from_column = '' AND detected_at >= d.changed_at))));
COMMENT ON FUNCTION catalog_store.dataset_now_named IS 'the cataloged dataset that has this reference at its source, by the recorded statements';

CREATE FUNCTION catalog_store.present_tables(of_connection integer, space text[]) RETURNS SETOF text
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT ref::text FROM catalog_store.dataset WHERE connection_id = of_connection AND catalog_store.is_under(path, space) AND class = 'data'
    UNION
    SELECT to_ref COLLATE "default" FROM catalog_store.recorded_rename
    WHERE connection_id = of_connection AND (@extschema@.mcp_ref_path(catalog_store.ref_bound(to_ref)))[:cardinality(space)] = space;
END;
COMMENT ON FUNCTION catalog_store.present_tables IS 'the references in a schema that dataset_now_named may know';

-- A statement that ran before its table was cataloged is from an old log, if the catalog has the new name too.
CREATE FUNCTION catalog_store.note_table_rename(of_connection integer, old_name text, new_name text, ran_at timestamptz) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    renamed record;
BEGIN
    SELECT id, ref::text, created_at INTO renamed FROM catalog_store.dataset WHERE id = catalog_store.dataset_now_named(of_connection, old_name);
    IF new_name IS NULL OR old_name = new_name THEN
        DELETE FROM catalog_store.recorded_rename WHERE dataset_id = renamed.id AND new_name IS NULL;
        RETURN NULL;
    END IF;

    -- Whatever had the new name must have been dropped.
    DELETE FROM catalog_store.recorded_rename WHERE to_ref = new_name;
    IF renamed.id IS NULL OR (ran_at < renamed.created_at AND EXISTS (
        SELECT FROM catalog_store.dataset WHERE catalog_store.same_ref(ref, catalog_store.ref_bound(new_name)) AND created_at <= renamed.created_at))
    THEN
        RETURN NULL;
    ELSIF new_name = renamed.ref THEN
        DELETE FROM catalog_store.recorded_rename WHERE dataset_id = renamed.id AND from_column = '';
    ELSE
        INSERT INTO catalog_store.recorded_rename (dataset_id, connection_id, from_column, to_ref) VALUES (renamed.id, of_connection, '', new_name)
        ON CONFLICT (dataset_id, from_column) DO UPDATE SET to_ref = excluded.to_ref, noted_at = excluded.noted_at;
    END IF;
    RETURN renamed.id;
END
$$;
COMMENT ON FUNCTION catalog_store.note_table_rename IS 'notes that a table was renamed, or dropped if the new name is NULL; returns the dataset that was renamed';

CREATE FUNCTION catalog_store.note_column_rename(of_connection integer, table_name text, old_name text, new_name text, ran_at timestamptz)
RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    d record;
    first_name text;
BEGIN
    SELECT id, version, column_names, created_at INTO d FROM catalog_store.dataset WHERE id = catalog_store.dataset_now_named(of_connection, table_name);
    IF NOT FOUND OR old_name = new_name OR (ran_at < d.created_at AND new_name = ANY (d.column_names) AND old_name = ANY (d.column_names)) THEN
        RETURN NULL;
    END IF;

    SELECT from_column INTO first_name FROM catalog_store.recorded_rename WHERE dataset_id = d.id AND to_column = old_name;
    IF NOT FOUND AND NOT EXISTS (SELECT FROM catalog_store.recorded_rename WHERE dataset_id = d.id AND from_column = old_name)
       -- The statement may be recorded after the scan that removed the column.
       AND (old_name = ANY (d.column_names) OR EXISTS (
           SELECT FROM catalog_store.dataset_version v
           WHERE v.dataset_id = d.id AND v.version = d.version AND old_name = ANY (v.previous_names) AND NOT EXISTS (
               SELECT FROM catalog_store.rename WHERE from_id = d.id AND from_column = old_name AND detected_at >= v.changed_at)))
    THEN
        first_name := old_name;
    END IF;

    DELETE FROM catalog_store.recorded_rename WHERE dataset_id = d.id AND (to_column = new_name OR from_column = first_name);
    IF first_name <> new_name THEN
        INSERT INTO catalog_store.recorded_rename (dataset_id, connection_id, from_column, to_column) VALUES (d.id, of_connection, first_name, new_name)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN d.id;
END
$$;
COMMENT ON FUNCTION catalog_store.note_column_rename IS 'notes that a column was renamed, and returns its dataset';

-- "datasets" are those that were written or noted, or NULL after a scan.  A note is due if the catalog has its new name,
-- and either has lost the old one, or was told of the source by a write that began after the note.
--
-- After a registration, an old name that is still listed may only be waiting to be unregistered.  So it is stored as
-- reused only if another note leads to it.  Locked notes are skipped: no writer waits for one who records a statement.
CREATE FUNCTION catalog_store.list_recorded_renames(of_connection integer, at timestamptz, write_began timestamptz, datasets bigint[])
RETURNS boolean LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    origins CONSTANT bigint[] := CASE WHEN datasets IS NULL
        THEN ARRAY(SELECT dataset_id FROM catalog_store.recorded_rename WHERE connection_id = of_connection)
        ELSE datasets || ARRAY(SELECT n.dataset_id FROM unnest(datasets) AS written, LATERAL (
            SELECT dataset_id FROM catalog_store.recorded_rename WHERE to_ref = catalog_store.ref_at(written, '')::text OFFSET 0) n) END;
BEGIN
    WITH note AS (
        SELECT * FROM catalog_store.recorded_rename WHERE dataset_id = ANY (origins) FOR UPDATE SKIP LOCKED
    ), due AS (
        SELECT n.dataset_id, n.from_column, new.id AS to_id, coalesce(n.to_column, '') AS to_column,
               CASE WHEN moved.to_ref IS NOT NULL
                    THEN old.removed_at IS NULL AND (datasets IS NULL OR EXISTS (SELECT FROM catalog_store.recorded_rename WHERE to_ref = old.ref::text))
                    ELSE n.from_column = ANY (old.column_names) END AS name_reused
        FROM note n
        CROSS JOIN LATERAL (SELECT ref, removed_at, column_names FROM catalog_store.dataset WHERE id = n.dataset_id OFFSET 0) old
        LEFT JOIN LATERAL (SELECT to_ref, noted_at FROM catalog_store.recorded_rename
                           WHERE dataset_id = n.dataset_id AND from_column = '' OFFSET 0) moved ON true
        CROSS JOIN LATERAL (SELECT id, column_names FROM catalog_store.dataset
                            WHERE catalog_store.same_ref(ref, coalesce(catalog_store.ref_bound(moved.to_ref), old.ref)) AND removed_at IS NULL OFFSET 0) new
        WHERE CASE WHEN moved.to_ref IS NOT NULL THEN old.removed_at IS NOT NULL OR moved.noted_at < write_began
                   ELSE n.to_column = ANY (new.column_names) AND (n.from_column <> ALL (old.column_names) OR n.noted_at < write_began) END
    ), deleted AS (
        DELETE FROM catalog_store.recorded_rename n USING due WHERE (n.dataset_id, n.from_column) = (due.dataset_id, due.from_column)
    )
    INSERT INTO catalog_store.rename (connection_id, detected_at, from_id, from_column, from_ref, to_id, to_column, to_ref, name_reused)
    SELECT of_connection, at, dataset_id, from_column, catalog_store.ref_at(dataset_id, from_column),
           to_id, to_column, catalog_store.ref_at(to_id, to_column), name_reused
    FROM due ORDER BY dataset_id, from_column;
    RETURN FOUND;
END
$$;
COMMENT ON FUNCTION catalog_store.list_recorded_renames IS 'turns the notes that are due into renames, and returns whether there were any';

CREATE FUNCTION catalog_store.forget_recorded_renames(of_connection integer, noted_before timestamptz) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM catalog_store.recorded_rename WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM catalog_store.recorded_rename
        WHERE connection_id = of_connection AND noted_at < greatest(noted_before, now() - interval '7 days') FOR UPDATE SKIP LOCKED));
END;
COMMENT ON FUNCTION catalog_store.forget_recorded_renames IS 'deletes the notes that are older than this time, or than 7 days';
