-- The inbox: the events that the caller's watches cover, and the requests and insights that wait for the caller.

CREATE FUNCTION catalog_store.last_read_cursor() RETURNS bigint
LANGUAGE sql STABLE
RETURN (SELECT coalesce(max(cursor), 0) FROM catalog_store.read_mark WHERE principal_id = ANY (catalog.caller_as_author()));
COMMENT ON FUNCTION catalog_store.last_read_cursor IS 'the cursor up to which the caller has marked its inbox as read, or 0';

CREATE FUNCTION catalog_store.why_it_waits(type text, detail jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    wanted CONSTANT bigint := coalesce(detail ->> 'request_id', detail ->> 'insight_id')::bigint;
BEGIN
    IF type = 'access.requested' THEN
        RETURN (SELECT 'to_decide' FROM catalog.access_requests WHERE id = wanted AND status = 'pending' AND can_decide);
    ELSIF type = 'access.decided' THEN
        RETURN (SELECT 'your_request' FROM catalog_store.access_request
                WHERE id = wanted AND principal_id = ANY (catalog.caller_as_author()));
    ELSIF type = 'insight.captured' THEN
        RETURN (SELECT 'to_review' FROM catalog.insights WHERE id = wanted AND status = 'pending' AND may_review);
    END IF;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION catalog_store.why_it_waits IS 'why an event is in the caller''s inbox even without a watch, or NULL if it is not';

-- src/inbox/reader.c relies on the order of these columns.
CREATE FUNCTION catalog.inbox_rows()
RETURNS TABLE (cursor bigint, at timestamptz, type text, ref @extschema@.mcp_ref, actor text, breaking boolean, detail jsonb,
               connection text, subject @extschema@.mcp_ref, why text, read boolean, watch @extschema@.mcp_ref)
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'catalog_inbox_rows';
COMMENT ON FUNCTION catalog.inbox_rows IS 'for the views: the rows of the caller''s inbox';

CREATE VIEW catalog.inbox WITH (security_barrier) AS
SELECT * FROM catalog.inbox_rows() WHERE catalog.takes_unique_order();
COMMENT ON VIEW catalog.inbox IS 'the events that the caller watches, and the requests and insights that wait for the caller';

CREATE FUNCTION @extschema@.catalog_unread() RETURNS jsonb
LANGUAGE c STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_unread IS 'counts the unread events in the caller''s inbox, up to 100';

-- The mark stops at the end of the log, so that an event that is still to come is never marked as read.
CREATE FUNCTION @extschema@.catalog_mark_read(cursor bigint) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    given CONSTANT bigint := catalog_store.required(catalog_mark_read.cursor, 'cursor');
    marked CONSTANT bigint := least(given, catalog_store.last_event_cursor());
BEGIN
    IF given < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = '"cursor" must be 0 or more';
    ELSIF marked > catalog_store.last_read_cursor() THEN
        INSERT INTO catalog_store.read_mark AS m VALUES (catalog_store.principal_of(catalog.caller_name()), marked)
        ON CONFLICT (principal_id) DO UPDATE SET cursor = greatest(m.cursor, marked);
    END IF;
    RETURN @extschema@.catalog_unread();
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_mark_read IS 'marks the events in the caller''s inbox as read, up to and including this cursor';
