-- Reading a page of the event log from a cursor, in either direction.

-- Times follow the order of cursors, except that a large commit is dated before the small ones that overtake it.  So the
-- answer is the first event of one of the next two commits by time.
CREATE FUNCTION catalog_store.first_event_since(since timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp SET enable_sort = off AS $$
BEGIN
    RETURN (SELECT least(one.cursor, (SELECT e.cursor FROM catalog_store.event e
                                      WHERE e.at > one.at AND e.cursor > 0 ORDER BY e.at, e.cursor LIMIT 1))
            FROM (SELECT e.at, e.cursor FROM catalog_store.event e
                  WHERE e.at >= since AND e.cursor > 0 ORDER BY e.at, e.cursor LIMIT 1) one);
END
$$;
COMMENT ON FUNCTION catalog_store.first_event_since IS 'the lowest cursor of the events at or after a time, or NULL';

-- References sort by their bytes, and "/" follows ".".
CREATE FUNCTION catalog_store.is_space_below(space @extschema@.mcp_ref, above @extschema@.mcp_ref) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN space OPERATOR(@extschema@.>) catalog_store.ref_bound(left(above::text, -1) || '.')
   AND space OPERATOR(@extschema@.<) catalog_store.ref_bound(left(above::text, -1) || '/');
COMMENT ON FUNCTION catalog_store.is_space_below IS 'whether a space lies inside another, at any depth';

-- A page is read from the index of the narrowest filter.  If there is no filter, and the caller reaches only a few
-- connections, it is read from those, so that the events of all others are not passed one by one.  "by_column" is NULL
-- for the index of the cursors.
CREATE FUNCTION catalog_store.event_index(filters jsonb, OUT by_column text, OUT keys text[], OUT with_null boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    under CONSTANT @extschema@.mcp_ref := filters ->> 'under';
    reached CONSTANT integer[] := catalog.caller_reaches();
BEGIN
    IF @extschema@.mcp_ref_entity(under) <> 'space' THEN
        SELECT 'subject', ARRAY[catalog.subject_of(under)::text] INTO by_column, keys;
    ELSIF under IS NOT NULL
          AND (SELECT space FROM catalog_store.event WHERE catalog_store.is_space_below(space, under) ORDER BY space LIMIT 1) IS NULL THEN
        SELECT 'space', ARRAY[under::text] INTO by_column, keys;
    ELSIF filters -> 'breaking' = 'true' THEN
        SELECT 'breaking', ARRAY['true'] INTO by_column, keys;
    ELSIF filters ? 'types' THEN
        SELECT 'type', ARRAY(SELECT jsonb_array_elements_text(filters -> 'types')) INTO by_column, keys;
    ELSIF under IS NOT NULL OR filters ? 'connection' THEN
        SELECT 'connection', ARRAY[coalesce(filters ->> 'connection', @extschema@.mcp_ref_connection(under))] INTO by_column, keys;
    ELSIF cardinality(reached) <= 10 AND EXISTS (SELECT FROM catalog_store.connection WHERE id <> ALL (reached)) THEN
        SELECT 'connection', ARRAY(SELECT name FROM catalog_store.connection WHERE id = ANY (reached)), catalog.caller_sees('mcp:tag:any')
        INTO by_column, keys, with_null;
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.event_index IS 'the indexed column by which to read a page of events, and the values to look up';

-- This reads up to a page for each key, checks all filters on the way, and merges the results.  With "= key", the planner
-- could read the whole log by its cursors in search of rows that are all at its far end.  So the query asks for the range
-- from the key to itself, in the order of the chosen index.  A rename is stored under its old name, so those to a dataset's
-- name are read from another index.
CREATE FUNCTION catalog_store.event_query(filters jsonb, is_backward boolean) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    one_page CONSTANT text := $query$
        SELECT cursor, at, type, ref, actor, breaking, detail, connection, subject FROM catalog_store.shown_event
        WHERE %s AND cursor > $1 AND ($2 IS NULL OR cursor < $2)
          AND ($4 IS NULL OR coalesce($4 ? type, false)) AND coalesce(at >= $5, true) AND coalesce(breaking = $6, true)
          AND ($7 IS NULL OR coalesce(connection = $7, false))
          AND ($8 IS NULL OR coalesce(catalog_store.same_ref(ref, $8) OR catalog_store.same_ref(subject, $8)
                                      OR catalog_store.same_ref(space, $8) OR catalog_store.is_space_below(space, $8)
                                      OR (type = 'dataset.renamed' AND detail ->> 'to_ref' = $8::text), false))
        ORDER BY %s LIMIT $3$query$;
    renames_to_it CONSTANT text := $query$
        UNION ALL (
            SELECT page.* FROM (
                SELECT cursor FROM catalog_store.event
                WHERE type = 'dataset.renamed' AND (detail ->> 'to_ref') COLLATE "C" = $8::text
                  AND cursor > $1 AND ($2 IS NULL OR cursor < $2)
                ORDER BY cursor %1$s OFFSET 0) AS rename (place), LATERAL (%2$s) page
            ORDER BY place %1$s LIMIT $3)$query$;
    direction CONSTANT text := CASE WHEN is_backward THEN ' DESC' ELSE '' END;
    chosen record;
    in_range text;
    in_order text;
BEGIN
    SELECT * INTO chosen FROM catalog_store.event_index(filters);
    in_order := concat(chosen.by_column || direction || ', ', 'cursor', direction);
    in_range := CASE
        WHEN chosen.by_column IN ('type', 'connection') THEN format('%1$I >= key AND %1$I <= key', chosen.by_column)
        WHEN chosen.by_column IN ('subject', 'space') THEN format(
            '%1$I OPERATOR(%2$s.>=) catalog_store.ref_bound(key) AND %1$I OPERATOR(%2$s.<=) catalog_store.ref_bound(key)',
            chosen.by_column, (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'catalog'))
        ELSE coalesce(chosen.by_column, 'true') END;
    RETURN format(
        'SELECT page.* FROM unnest(%L::text[]) AS key, LATERAL (%s) page %s ORDER BY cursor %s LIMIT $3',
        coalesce(chosen.keys, '{""}'), format(one_page, in_range, in_order),
        CASE WHEN chosen.with_null THEN format('UNION ALL (%s)', format(one_page, 'connection IS NULL', in_order))
             WHEN chosen.by_column = 'subject' THEN format(renames_to_it, direction, format(one_page, 'cursor = place', 'cursor')) END,
        direction);
END
$$;
COMMENT ON FUNCTION catalog_store.event_query IS 'the query that event_page runs, whose parameters it supplies';

CREATE FUNCTION catalog_store.event_page(from_cursor bigint, is_backward boolean, max_rows integer, filters jsonb)
RETURNS SETOF catalog.events
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off SET enable_seqscan = off SET enable_bitmapscan = off
SET enable_incremental_sort = off AS $$
DECLARE
    checked CONSTANT jsonb := catalog_store.event_filters(filters);
    since CONSTANT timestamptz := (checked ->> 'since')::timestamptz;
    above bigint := CASE WHEN is_backward THEN 0 ELSE from_cursor END;
BEGIN
    IF since IS NOT NULL THEN
        above := greatest(above, coalesce(catalog_store.first_event_since(since) - 1, catalog_store.last_event_cursor()));
    END IF;
    RETURN QUERY EXECUTE catalog_store.event_query(checked, is_backward)
    USING above, CASE WHEN is_backward THEN from_cursor END, catalog_store.page_size(max_rows, 'max_rows'), checked -> 'types', since,
          (checked -> 'breaking')::boolean, checked ->> 'connection', (checked ->> 'under')::@extschema@.mcp_ref;
END
$$;
COMMENT ON FUNCTION catalog_store.event_page IS 'the rows of catalog_events_since and catalog_events_before';

CREATE FUNCTION catalog_store.kept_event_cursor(after_cursor bigint) RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    expired CONSTANT bigint := catalog_store.expired_event_cursor();
BEGIN
    IF after_cursor > 0 AND after_cursor < expired THEN
        RAISE SQLSTATE '72000' USING
            MESSAGE = format('events after the cursor %s are no longer kept', after_cursor),
            DETAIL = 'The retention setting "events" has deleted some that you have not read.',
            HINT = 'Pass the cursor 0 to go on with the oldest event that is kept.';
    END IF;
    RETURN greatest(after_cursor, 0);
END
$$;
COMMENT ON FUNCTION catalog_store.kept_event_cursor IS 'returns a reader''s cursor, or raises an error if events after it have expired';

CREATE FUNCTION @extschema@.catalog_events_since(cursor bigint DEFAULT 0, max_rows integer DEFAULT 1000, filters jsonb DEFAULT '{}')
RETURNS TABLE (cursor bigint, at timestamptz, type text, ref @extschema@.mcp_ref, actor text, breaking boolean, detail jsonb,
               connection text, subject @extschema@.mcp_ref)
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM catalog_store.event_page(catalog_store.kept_event_cursor($1), false, max_rows, filters);
END;
COMMENT ON FUNCTION @extschema@.catalog_events_since IS 'the events after a cursor, in the order of their commits';

CREATE FUNCTION @extschema@.catalog_events_before(cursor bigint DEFAULT NULL, max_rows integer DEFAULT 50, filters jsonb DEFAULT '{}')
RETURNS TABLE (cursor bigint, at timestamptz, type text, ref @extschema@.mcp_ref, actor text, breaking boolean, detail jsonb,
               connection text, subject @extschema@.mcp_ref)
LANGUAGE sql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM catalog_store.event_page($1, true, max_rows, filters);
END;
COMMENT ON FUNCTION @extschema@.catalog_events_before IS 'a page of events, newest first; pass the last cursor to go on';
