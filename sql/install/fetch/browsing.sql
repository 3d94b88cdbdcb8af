-- catalog_browse, which lists one level of the tree of connections, spaces (databases and schemas), datasets and columns.
--
-- A "tally" has the counts that scan/counts.sql describes, for one space or dataset, of only what the caller may see.
-- For a caller who sees a whole space, it is the kept one.  For another, it is added up from that caller's grants.
--
-- The queries here must read only ranges of indexes, even while the tables have no statistics.

-- scan.unread lists the parts of the source that a scan could not read, and a scan does not count if it lists this path
-- or one above it.  It lists them by dotted name, except that an API's operations are listed by URL path, such as
-- /orders.  So pass url_path for an operation.
CREATE FUNCTION catalog_store.last_read_at(connection integer, path text[], url_path text DEFAULT NULL)
RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT s.finished_at FROM catalog_store.scan s
    WHERE s.connection_id = connection AND s.finished_at IS NOT NULL AND s.error IS NULL
      AND NOT s.unread @> jsonb_build_array(jsonb_build_object('path', url_path))
      AND (s.status = 'ok' OR NOT EXISTS (
          SELECT FROM generate_series(0, cardinality(path)) AS depth
          WHERE s.unread @> jsonb_build_array(jsonb_build_object('path', catalog_store.path_text(path[:depth])))))
    ORDER BY s.finished_at DESC LIMIT 1);
COMMENT ON FUNCTION catalog_store.last_read_at IS 'when the last scan that succeeded in reading this path ended';

-- The prefix ends in the comma after the connection's name, or in the dot after the space's last part.
CREATE FUNCTION catalog_store.prefix_below(c catalog_store.connection, space text[]) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN space = '{}' THEN format('mcp:dataset:(%s,%s,', c.kind, catalog_store.path_text(ARRAY[c.name]))
            ELSE format('mcp:dataset:(%s,%s,%s.', c.kind, catalog_store.path_text(ARRAY[c.name]), catalog_store.path_text(space)) END;
COMMENT ON FUNCTION catalog_store.prefix_below IS 'the text with which the references of all datasets below a path begin';

CREATE FUNCTION catalog_store.has_prefix(ref @extschema@.mcp_ref, prefix text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ref OPERATOR(@extschema@.>) catalog_store.ref_bound(prefix)
   AND ref OPERATOR(@extschema@.<) catalog_store.ref_bound(left(prefix, -1) || chr(ascii(right(prefix, 1)) + 1));
COMMENT ON FUNCTION catalog_store.has_prefix IS 'whether a reference begins with a result of prefix_below, as a range of an index';

CREATE FUNCTION catalog_store.sees_kept_counts(c catalog_store.connection, space text[]) RETURNS boolean
LANGUAGE sql STABLE
RETURN catalog_store.keeps_counts(c.id)
   AND CASE WHEN space = '{}' THEN c.id = ANY (catalog.caller_discovers())
            ELSE catalog.caller_holds('discover', @extschema@.mcp_space(c.kind, c.name, space)) END;
COMMENT ON FUNCTION catalog_store.sees_kept_counts IS 'whether a space''s counts are kept, and the caller may see all that they count';

-- Each element is [name, is_dataset, datasets, scanned, operations, registered_at].  With a depth of 0, there is one for
-- the whole space.  A range that contains the whole space is read dataset by dataset, which happens only if the counts
-- are not kept.
CREATE FUNCTION catalog_store.count_visible(connection integer, space text[], listed_depth integer) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    prefix CONSTANT text := (SELECT catalog_store.prefix_below(c, space) FROM catalog_store.connection c WHERE c.id = connection);
    is_kept CONSTANT boolean := catalog_store.keeps_counts(connection);
BEGIN
    RETURN (
        SELECT coalesce(jsonb_agg(entry), '[]')
        FROM (SELECT jsonb_build_array(t.path[listed_depth], t.is_dataset AND cardinality(t.path) = listed_depth, sum(t.datasets),
                                       sum(t.scanned), sum(t.operations), max(t.registered_at)) AS entry
              FROM catalog_store.caller_ranges(prefix) r,
                   LATERAL (SELECT d.path, true AS is_dataset, d.datasets, d.scanned, d.operations, d.registered_at
                            FROM catalog_store.dataset_tally d
                            WHERE NOT (r.is_space AND is_kept) AND catalog_store.has_prefix(d.ref, prefix)
                              AND d.ref OPERATOR(@extschema@.>=) r.low AND d.ref OPERATOR(@extschema@.<=) r.high
                            UNION ALL
                            SELECT s.path, false, s.datasets, s.scanned, s.operations, s.registered_at
                            FROM catalog_store.space_count s
                            WHERE r.is_space AND is_kept AND s.connection_id = connection
                              AND s.depth = cardinality(@extschema@.mcp_ref_path(r.granted)) AND s.path = @extschema@.mcp_ref_path(r.granted)
                            OFFSET 0) t
              GROUP BY t.path[listed_depth], t.is_dataset AND cardinality(t.path) = listed_depth) entries);
END
$$;
COMMENT ON FUNCTION catalog_store.count_visible IS 'the tallies of what the caller is granted below a space, grouped by one part of the path';

CREATE FUNCTION catalog_store.cached_count_visible(connection integer, space text[], listed_depth integer) RETURNS jsonb
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_cached_count_visible';
COMMENT ON FUNCTION catalog_store.cached_count_visible IS 'count_visible, remembered until the rights or the datasets change';

CREATE FUNCTION catalog_store.granted_tallies(connection integer, space text[], listed_depth integer)
RETURNS TABLE (name text, is_dataset boolean, datasets bigint, scanned bigint, operations bigint, registered_at timestamptz)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT e ->> 0, (e -> 1)::boolean, (e -> 2)::bigint, (e -> 3)::bigint, (e -> 4)::bigint, (e ->> 5)::timestamptz
    FROM jsonb_array_elements(catalog_store.cached_count_visible(connection, space, listed_depth)) AS e;
END;
COMMENT ON FUNCTION catalog_store.granted_tallies IS 'the result of count_visible, as rows';

CREATE FUNCTION catalog_store.space_tally(c catalog_store.connection, space text[], OUT datasets bigint, OUT registered_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    IF catalog_store.sees_kept_counts(c, space) THEN
        SELECT s.datasets, s.registered_at INTO datasets, registered_at FROM catalog_store.kept_space s
        WHERE (s.connection_id, s.depth, s.path) = (c.id, cardinality(space), space);
    ELSE
        SELECT t.datasets, t.registered_at INTO datasets, registered_at FROM catalog_store.granted_tallies(c.id, space, 0) t;
    END IF;
    datasets := coalesce(datasets, 0);
END
$$;
COMMENT ON FUNCTION catalog_store.space_tally IS 'how many live datasets the caller sees below a path, and when a registration last changed one';

CREATE FUNCTION catalog_store.holds_other_classes(c catalog_store.connection, space text[], as_of timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    prefix CONSTANT text := catalog_store.prefix_below(c, space);
BEGIN
    RETURN EXISTS (SELECT FROM catalog_store.dataset d
                   WHERE catalog_store.has_prefix(d.ref, prefix) AND catalog.caller_sees(d.ref) AND d.class <> 'data'
                     AND d.created_at <= as_of AND (d.removed_at IS NULL OR d.removed_at > as_of));
END
$$;
COMMENT ON FUNCTION catalog_store.holds_other_classes IS 'whether the caller sees a dataset below a path that is not of the class "data"';

-- The datasets directly in a space lie in the gaps that its child spaces leave in the index on paths.  A gap ends with
-- the path of a child, since a dataset may have the same path as a space.  "last_name" sorts after any part of a path.
CREATE FUNCTION catalog_store.kept_tallies(connection integer, space text[], space_name text, dataset_name text)
RETURNS TABLE (name text, is_dataset boolean, datasets bigint, scanned bigint, operations bigint, registered_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    child_depth CONSTANT integer := cardinality(space) + 1;
    last_name CONSTANT text := repeat(chr(1114111), 500);
BEGIN
    RETURN QUERY
    SELECT s.path[child_depth] COLLATE "default", false, s.datasets, s.scanned, s.operations, s.registered_at
    FROM catalog_store.kept_space s
    WHERE s.connection_id = connection AND s.depth = child_depth
      AND s.path BETWEEN space || coalesce(space_name, '') AND space || coalesce(space_name, last_name);

    IF EXISTS (SELECT FROM catalog_store.kept_space s WHERE (s.connection_id, s.depth, s.path) = (connection, child_depth - 1, space) AND s.direct > 0)
    THEN
        RETURN QUERY
        WITH child AS (
            SELECT s.path[child_depth] AS name FROM catalog_store.space_count s
            WHERE dataset_name IS NULL AND s.connection_id = connection AND s.depth = child_depth AND s.path BETWEEN space AND space || last_name
            UNION SELECT coalesce(dataset_name, last_name)
        ), gap AS (
            SELECT coalesce(dataset_name, lag(child.name) OVER (ORDER BY child.name) || chr(1), '') AS first, child.name AS last FROM child
        )
        SELECT d.path[child_depth] COLLATE "default", true, d.datasets, d.scanned, d.operations, d.registered_at
        FROM gap, LATERAL (SELECT * FROM catalog_store.dataset_tally t
                           WHERE t.connection_id = connection AND t.path BETWEEN space || gap.first AND space || gap.last
                             AND cardinality(t.path) = child_depth OFFSET 0) d;
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.kept_tallies IS 'the kept tallies of the spaces and datasets directly in a space, or of those with these names';

CREATE FUNCTION catalog_store.tallies_below(c catalog_store.connection, space text[], space_name text, dataset_name text)
RETURNS TABLE (name text, is_dataset boolean, datasets bigint, scanned bigint, operations bigint, registered_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF catalog_store.sees_kept_counts(c, space) THEN
        RETURN QUERY SELECT * FROM catalog_store.kept_tallies(c.id, space, space_name, dataset_name);
    ELSIF space_name IS NOT NULL AND catalog_store.keeps_counts(c.id) THEN
        -- Counting all that is granted below this space would be wasted on the other child spaces.
        RETURN QUERY
        SELECT k.* FROM catalog_store.kept_tallies(c.id, space, space_name, dataset_name) k
        WHERE CASE WHEN k.is_dataset THEN catalog.caller_sees(@extschema@.mcp_dataset(c.kind, c.name, space || k.name))
                   ELSE catalog_store.sees_kept_counts(c, space || k.name) END
        UNION ALL
        SELECT g.* FROM catalog_store.kept_tallies(c.id, space, space_name, '') k,
                        catalog_store.granted_tallies(c.id, space || k.name, cardinality(space) + 1) g
        WHERE NOT catalog_store.sees_kept_counts(c, space || k.name);
    ELSE
        RETURN QUERY
        SELECT g.* FROM catalog_store.granted_tallies(c.id, space, cardinality(space) + 1) g
        WHERE coalesce(g.name = CASE WHEN g.is_dataset THEN dataset_name ELSE space_name END, true);
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.tallies_below IS 'the caller''s tallies of the spaces and datasets directly in a space, or of those with these names';

CREATE FUNCTION catalog_store.first_url_path(connection integer, entry text[], is_dataset boolean) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT min(d.structure ->> 'path') FROM catalog_store.dataset d
        WHERE d.connection_id = connection AND d.path >= entry AND d.path < entry[:cardinality(entry) - 1] || (entry[cardinality(entry)] || chr(1))
          AND (d.path = entry) = is_dataset AND d.type = 'operation' AND catalog.caller_sees(d.ref));
COMMENT ON FUNCTION catalog_store.first_url_path IS 'the URL path of an operation, or the first one in a namespace';

-- "space" is the path to list, and is empty for the top of the connection.
CREATE FUNCTION catalog_store.browse_below(c catalog_store.connection, space text[], space_name text, dataset_name text)
RETURNS TABLE (name text, level text, ref @extschema@.mcp_ref, dataset_count bigint, last_synced_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    last_scan CONSTANT timestamptz := catalog_store.last_read_at(c.id, space);
    all_was_read CONSTANT boolean := EXISTS (
        SELECT FROM catalog_store.scan s WHERE s.connection_id = c.id AND s.finished_at = last_scan AND s.status = 'ok');
BEGIN
    RETURN QUERY
    -- An entry was last synced by the last scan that read it, or when one of its registered (not scanned) datasets last
    -- changed, whichever is later.
    SELECT e.name,
           CASE WHEN e.is_dataset THEN CASE WHEN e.operations > 0 THEN 'operation' ELSE 'table' END
                WHEN e.operations = e.datasets THEN 'namespace'
                WHEN space = '{}' THEN 'database'
                ELSE 'schema' END,
           CASE WHEN e.is_dataset THEN @extschema@.mcp_dataset(c.kind, c.name, space || e.name)
                ELSE @extschema@.mcp_space(c.kind, c.name, space || e.name) END,
           e.datasets,
           greatest(e.registered_at,
                    CASE WHEN e.scanned = 0 THEN NULL
                         WHEN all_was_read THEN last_scan
                         ELSE catalog_store.last_read_at(c.id, space || e.name, CASE WHEN e.operations > 0
                                  THEN catalog_store.first_url_path(c.id, space || e.name, e.is_dataset) END) END)
    FROM catalog_store.tallies_below(c, space, space_name, dataset_name) e
    WHERE e.datasets > 0
    ORDER BY e.name COLLATE "C", e.is_dataset;

    RETURN QUERY
    -- If the path is that of a dataset, list its columns.
    SELECT u.name, 'column', @extschema@.mcp_column(d.ref, u.name), NULL::bigint,
           CASE WHEN d.scanned THEN last_scan ELSE d.changed_at END
    FROM (SELECT * FROM catalog_store.dataset WHERE connection_id = c.id AND path = space OFFSET 0) d,
         unnest(d.column_names) WITH ORDINALITY AS u (name, position)
    WHERE d.removed_at IS NULL AND d.class = 'data' AND CASE WHEN space <> '{}' THEN catalog.caller_sees(d.ref) END
    ORDER BY u.position;
END
$$;
COMMENT ON FUNCTION catalog_store.browse_below IS
    'the rows of catalog_browse for one path: the spaces and datasets directly in it, or a dataset''s columns';

CREATE FUNCTION catalog.browse_named(connection text, path text[], space_name text, dataset_name text)
RETURNS TABLE (name text, level text, ref @extschema@.mcp_ref, dataset_count bigint, last_synced_at timestamptz)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    space text[] := ARRAY[]::text[];
    c catalog_store.connection;
BEGIN
    SELECT * INTO c FROM catalog_store.connection s
    WHERE s.name = connection AND s.id = ANY (catalog.caller_reaches()) AND s.dropped_at IS NULL;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('connection "%s" does not exist', connection);
    END IF;
    IF cardinality(path) > 0 THEN
        space := @extschema@.mcp_ref_path(catalog_store.stored_form(@extschema@.mcp_space(c.kind, c.name, path)));
    END IF;
    RETURN QUERY SELECT * FROM catalog_store.browse_below(c, space, space_name, dataset_name);
END
$$;
COMMENT ON FUNCTION catalog.browse_named IS
    'for the routes: catalog_browse of a connection, with only the space and the dataset that have these names; NULL is any name';

CREATE FUNCTION @extschema@.catalog_browse(connection text DEFAULT NULL, path text[] DEFAULT '{}')
RETURNS TABLE (name text, level text, ref @extschema@.mcp_ref, dataset_count bigint, last_synced_at timestamptz)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET jit = off AS $$
DECLARE
    reached CONSTANT integer[] := catalog.caller_reaches();
BEGIN
    PERFORM catalog_store.limited(connection, 'connection'), catalog_store.limited(path, 'path');
    IF connection IS NOT NULL THEN
        RETURN QUERY SELECT * FROM catalog.browse_named(connection, path, NULL, NULL);
    ELSIF cardinality(path) > 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a path needs a connection';
    ELSE
        RETURN QUERY
        SELECT c.name, 'source', NULL::@extschema@.mcp_ref, t.datasets, greatest(t.registered_at, catalog_store.last_read_at(c.id, '{}'))
        FROM catalog_store.connection c, catalog_store.space_tally(c, '{}') t
        WHERE c.id = ANY (reached) AND c.dropped_at IS NULL
        ORDER BY c.name COLLATE "C";
    END IF;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_browse IS
    'lists one level of the tree of connections, databases, schemas, tables and columns';

-- A dataset's schema is the part of its path before its name, and its database the part before that.  The first
-- part of a table's two-part path is both.  The query finds the spaces of the wanted name, and reads the start of each in
-- the order of references.  A connection without kept counts is read from its top instead.
CREATE FUNCTION catalog.datasets_within(connection text, database text, schema text, after @extschema@.mcp_ref, wanted bigint)
RETURNS SETOF @extschema@.mcp_ref
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    reached CONSTANT integer[] := catalog.caller_reaches();
    levels_below CONSTANT integer := CASE WHEN schema IS NULL THEN 2 ELSE 1 END;
BEGIN
    RETURN QUERY
    WITH source AS MATERIALIZED (
        SELECT c.id, c AS whole FROM catalog_store.connection c
        WHERE c.id = ANY (reached) AND (connection IS NULL OR c.name = connection)
    ), start AS MATERIALIZED (
        SELECT s.connection_id, s.path FROM catalog_store.space_count s
        WHERE s.path[s.depth] = coalesce(schema, database) AND (schema IS NULL OR database IS NULL OR s.path[greatest(s.depth - 1, 1)] = database)
        GROUP BY 1, 2 HAVING sum(CASE WHEN schema IS NOT NULL THEN s.direct WHEN s.depth = 1 THEN s.datasets ELSE s.datasets - s.direct END) > 0
        UNION ALL
        SELECT id, '{}' FROM source WHERE NOT catalog_store.keeps_counts(id)
    )
    SELECT found.ref
    FROM start JOIN source ON source.id = start.connection_id,
         catalog_store.prefix_below(source.whole, start.path) AS prefix,
         LATERAL (SELECT d.ref FROM catalog_store.dataset d
                  WHERE catalog_store.has_prefix(d.ref, prefix) AND (after IS NULL OR d.ref OPERATOR(@extschema@.>) after)
                    AND catalog.caller_sees(d.ref)
                    -- The planner must not see these tests.  It would expect few rows, and prefer to sort them all.
                    AND CASE WHEN d.removed_at IS NOT NULL OR d.class <> 'data' THEN false
                             WHEN start.path <> '{}' AND cardinality(d.path) NOT IN (2, cardinality(start.path) + levels_below) THEN false
                             ELSE (database IS NULL OR database = CASE WHEN cardinality(d.path) = 2 AND NOT catalog_store.is_operation(d.type)
                                                                       THEN d.path[1] ELSE d.path[cardinality(d.path) - 2] END)
                                  AND (schema IS NULL OR d.path[cardinality(d.path) - 1] = schema) END
                  ORDER BY d.ref LIMIT wanted) found
    ORDER BY found.ref LIMIT wanted;
END
$$;
COMMENT ON FUNCTION catalog.datasets_within IS
    'for the routes: the first live, visible datasets after a reference that are in a database or a schema of this name';
