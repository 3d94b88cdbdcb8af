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

-- The page is read in order from the index of the narrowest filter, once for each of its "keys", and the other filters
-- are checked on the way.  With "= key", the planner could read the whole log by its cursors in search of rows that are
-- all at its far end.  So the query asks for the range from the key to itself, in the order of that index.
CREATE FUNCTION catalog_store.event_page(from_cursor bigint, is_backward boolean, max_rows integer, filters jsonb)
RETURNS SETOF catalog.events
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off SET enable_seqscan = off SET enable_bitmapscan = off
SET enable_incremental_sort = off AS $$
DECLARE
    checked CONSTANT jsonb := catalog_store.event_filters(filters);
    under CONSTANT @extschema@.mcp_ref := checked ->> 'under';
    is_space CONSTANT boolean := @extschema@.mcp_ref_entity(under) = 'space';
    types CONSTANT text[] := nullif(ARRAY(SELECT jsonb_array_elements_text(checked -> 'types')), '{}');
    since CONSTANT timestamptz := checked ->> 'since';
    direction CONSTANT text := CASE WHEN is_backward THEN 'DESC' ELSE 'ASC' END;
    above bigint := CASE WHEN is_backward THEN 0 ELSE from_cursor END;
    indexed text;
    keys text[];
BEGIN
    IF since IS NOT NULL THEN
        above := greatest(above, coalesce(catalog_store.first_event_since(since) - 1, catalog_store.last_event_cursor()));
    END IF;
    IF NOT is_space THEN
        SELECT 'subject', ARRAY[catalog.subject_of(under)::text] INTO indexed, keys;
    ELSIF is_space AND (SELECT space FROM catalog_store.event WHERE catalog_store.is_space_below(space, under) ORDER BY space LIMIT 1) IS NULL THEN
        SELECT 'space', ARRAY[under::text] INTO indexed, keys;
    ELSIF checked -> 'breaking' = 'true' THEN
        SELECT 'breaking', '{true}' INTO indexed, keys;
    ELSIF types IS NOT NULL THEN
        SELECT 'type', types INTO indexed, keys;
    ELSIF is_space OR checked ? 'connection' THEN
        SELECT 'connection', ARRAY[coalesce(checked ->> 'connection', @extschema@.mcp_ref_connection(under))] INTO indexed, keys;
    END IF;

    RETURN QUERY EXECUTE format($query$
        SELECT page.* FROM unnest($1) AS key, LATERAL (
            SELECT cursor, at, type, ref, actor, breaking, detail, connection, subject FROM catalog_store.shown_event
            WHERE cursor > $2 AND ($3 IS NULL OR cursor < $3) AND %1$s
              AND coalesce(type = ANY ($5), true) AND coalesce(at >= $6, true) AND coalesce(breaking = $7, true)
              AND ($8 IS NULL OR coalesce(connection = $8, false))
              AND ($9 IS NULL OR coalesce(catalog_store.same_ref(ref, $9) OR catalog_store.same_ref(subject, $9)
                                          OR ($10 AND (catalog_store.same_ref(space, $9) OR catalog_store.is_space_below(space, $9))), false))
            ORDER BY %2$s cursor %3$s LIMIT $4) page
        ORDER BY page.cursor %3$s LIMIT $4$query$,
        CASE WHEN indexed IS NULL THEN 'true'
             WHEN indexed = 'breaking' THEN 'breaking'
             WHEN indexed IN ('type', 'connection') THEN format('%1$I >= key AND %1$I <= key', indexed)
             ELSE format('%1$I OPERATOR(%2$s.>=) catalog_store.ref_bound(key) AND %1$I OPERATOR(%2$s.<=) catalog_store.ref_bound(key)',
                         indexed, (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'catalog')) END,
        indexed || ' ' || direction || ',', direction)
    USING coalesce(keys, '{""}'), above, CASE WHEN is_backward THEN from_cursor END, catalog_store.page_size(max_rows, 'max_rows'),
          types, since, (checked -> 'breaking')::boolean, checked ->> 'connection', under, is_space;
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
