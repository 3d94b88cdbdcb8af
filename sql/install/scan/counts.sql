-- The counts of datasets in each space (a database or schema), which let browsing list a space without reading all that
-- is below it.  src/scan/space_counts.c keeps them in the table space_count as it writes datasets.  Only
-- datasets of the class "data" are counted.
--
-- A connection's counts are "kept" if it has a row for the empty path in slot 0.  After a restore it has none, until
-- catalog_resume() or its next scan.  Until then, reads count the datasets themselves.
--
-- A space's counts are the sum of its rows, which differ in "slot" and "part".  Concurrent writers have different slots
-- (see src/scan/write_locks.c), and slot 0 is that of a writer of the whole connection.  PostgreSQL cannot prune the old
-- versions of a row that one transaction keeps updating, so each update would be slower than the last.  A transaction
-- therefore moves on to a new part after every 50 registrations or scans, and a later one in its slot merges the parts.
--
-- registered_at goes back only when the connection is counted again.  So it may be that of a dataset that has since got
-- another class, or that an executed statement has created.

CREATE FUNCTION catalog_store.is_operation(type text) RETURNS boolean
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_is_operation';
COMMENT ON FUNCTION catalog_store.is_operation IS 'whether datasets of this type are operations of an API';

CREATE VIEW catalog_store.dataset_tally AS
SELECT connection_id, ref, path, (removed_at IS NULL)::integer::bigint AS datasets,
       (removed_at IS NULL AND scanned)::integer::bigint AS scanned,
       (removed_at IS NULL AND catalog_store.is_operation(type))::integer::bigint AS operations,
       CASE WHEN NOT scanned THEN greatest(changed_at, removed_at) END AS registered_at
FROM catalog_store.dataset
WHERE class = 'data';
COMMENT ON VIEW catalog_store.dataset_tally IS 'what each dataset adds to the counts of the spaces above it';

CREATE VIEW catalog_store.kept_space AS
SELECT connection_id, depth, path, sum(direct)::bigint AS direct, sum(datasets)::bigint AS datasets, sum(scanned)::bigint AS scanned,
       sum(operations)::bigint AS operations, max(registered_at) AS registered_at
FROM catalog_store.space_count
GROUP BY connection_id, depth, path;
COMMENT ON VIEW catalog_store.kept_space IS 'the kept counts of each space';

-- Grouping by the parent first leaves few rows to repeat for each level above.
CREATE VIEW catalog_store.recounted_space AS
SELECT connection_id, depth, parent[:depth] AS path, coalesce(sum(datasets) FILTER (WHERE cardinality(parent) = depth), 0)::bigint AS direct,
       sum(datasets)::bigint AS datasets, sum(scanned)::bigint AS scanned, sum(operations)::bigint AS operations,
       max(registered_at) AS registered_at
FROM (SELECT connection_id, path[:cardinality(path) - 1] AS parent, sum(datasets) AS datasets, sum(scanned) AS scanned,
             sum(operations) AS operations, max(registered_at) AS registered_at
      FROM catalog_store.dataset_tally GROUP BY 1, 2) p,
     generate_series(0, cardinality(parent)) AS depth
GROUP BY 1, 2, 3;
COMMENT ON VIEW catalog_store.recounted_space IS 'the counts of each space, as its datasets give them';

CREATE FUNCTION catalog_store.keeps_counts(connection integer) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    RETURN EXISTS (SELECT FROM catalog_store.space_count WHERE (connection_id, depth, path, slot, part) = (connection, 0, '{}', 0, 0));
END
$$;
COMMENT ON FUNCTION catalog_store.keeps_counts IS 'whether the table space_count has the counts of a connection';

CREATE FUNCTION catalog_store.begin_space_counts(connection integer) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO catalog_store.space_count VALUES (connection, 0, 0, 0, 0, 0, 0, NULL, '{}');
END;
COMMENT ON FUNCTION catalog_store.begin_space_counts IS 'makes the counts of a connection that has no datasets';

CREATE FUNCTION catalog_store.lock_all_datasets(connection integer) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_lock_all_datasets';
COMMENT ON FUNCTION catalog_store.lock_all_datasets IS 'waits for the writers of a connection''s datasets, and keeps others out';

CREATE FUNCTION catalog_store.recount_spaces(connection integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    DELETE FROM catalog_store.space_count WHERE connection_id = connection;
    INSERT INTO catalog_store.space_count
    SELECT connection, depth, 0, direct, datasets, scanned, operations, registered_at, path
    FROM catalog_store.recounted_space WHERE connection_id = connection;
    IF NOT FOUND THEN
        PERFORM catalog_store.begin_space_counts(connection);
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.recount_spaces IS 'replaces a connection''s counts; the caller has locked all its datasets';

CREATE FUNCTION catalog_store.prepare_space_counts(connection integer, own_slot integer, merges_parts boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    IF NOT catalog_store.keeps_counts(connection) THEN
        IF own_slot <> 0 THEN
            RETURN false;
        END IF;
        PERFORM catalog_store.recount_spaces(connection);
    ELSIF merges_parts AND EXISTS (SELECT FROM catalog_store.space_count WHERE connection_id = connection AND slot = own_slot AND part > 0) THEN
        WITH merged AS (DELETE FROM catalog_store.space_count WHERE connection_id = connection AND slot = own_slot AND part > 0 RETURNING *)
        INSERT INTO catalog_store.space_count AS s
        SELECT connection, depth, 0, sum(direct), sum(datasets), sum(scanned), sum(operations), max(registered_at), path, own_slot
        FROM merged GROUP BY depth, path
        ON CONFLICT (connection_id, depth, path, slot, part) DO UPDATE
        SET direct = s.direct + excluded.direct, datasets = s.datasets + excluded.datasets, scanned = s.scanned + excluded.scanned,
            operations = s.operations + excluded.operations, registered_at = greatest(s.registered_at, excluded.registered_at);
    END IF;
    RETURN true;
END
$$;
COMMENT ON FUNCTION catalog_store.prepare_space_counts IS
    'before a write of a connection''s datasets: makes its counts or merges their parts, and returns whether they are kept';

CREATE VIEW catalog_store.miscounted_space AS
SELECT connection_id, path
FROM catalog_store.kept_space kept
FULL JOIN catalog_store.recounted_space recounted USING (connection_id, depth, path)
WHERE ((coalesce(kept.direct, 0), coalesce(kept.datasets, 0), coalesce(kept.scanned, 0), coalesce(kept.operations, 0))
       <> (coalesce(recounted.direct, 0), coalesce(recounted.datasets, 0), coalesce(recounted.scanned, 0), coalesce(recounted.operations, 0))
       OR coalesce(kept.registered_at, '-infinity') < recounted.registered_at)
  AND catalog_store.keeps_counts(connection_id);
COMMENT ON VIEW catalog_store.miscounted_space IS 'the spaces whose kept counts are wrong';

CREATE FUNCTION catalog_store.count_all_spaces() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    connection integer;
BEGIN
    FOR connection IN
        SELECT id FROM catalog_store.connection WHERE NOT catalog_store.keeps_counts(id)
        UNION SELECT connection_id FROM catalog_store.miscounted_space
        ORDER BY 1
    LOOP
        PERFORM catalog_store.lock_all_datasets(connection);
        PERFORM catalog_store.recount_spaces(connection);
    END LOOP;
END
$$;
COMMENT ON FUNCTION catalog_store.count_all_spaces IS 'after an update or a restore: makes the counts of each connection that has none, or wrong ones';
