-- The public view of the event log, and who may see each event.

CREATE FUNCTION catalog.caller_sees_request(request_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM catalog.access_requests WHERE id = request_id);
END
$$;
COMMENT ON FUNCTION catalog.caller_sees_request IS 'for the views: whether catalog.access_requests has a row with this id';

CREATE FUNCTION catalog.caller_sees_insight(insight_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN EXISTS (SELECT FROM catalog.insights WHERE id = insight_id);
END
$$;
COMMENT ON FUNCTION catalog.caller_sees_insight IS 'for the views: whether catalog.insights has a row with this id';

CREATE FUNCTION catalog.shown_detail(detail jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text;
BEGIN
    FOREACH key IN ARRAY '{from_ref, to_ref, references}'::text[] LOOP
        IF NOT catalog.caller_sees((detail ->> key)::@extschema@.mcp_ref) THEN
            detail := detail || jsonb_build_object(key, NULL);
        END IF;
    END LOOP;
    RETURN detail;
END
$$;
COMMENT ON FUNCTION catalog.shown_detail IS 'for the views: an event''s detail, with null for each reference that is hidden from the caller';

-- This is no security barrier, so the planner merges it into the queries that read it.  Only administrators see scans.
-- Any other event about a whole connection counts its datasets, so it takes sight of them all.
CREATE VIEW catalog_store.shown_event AS
SELECT e.cursor, e.at, e.type, e.ref, e.actor, e.breaking,
       CASE WHEN e.detail ?| '{from_ref, to_ref, references}' THEN catalog.shown_detail(e.detail) ELSE e.detail END AS detail,
       e.connection, e.subject, e.space
FROM catalog_store.event e
WHERE e.cursor > 0
  AND CASE WHEN (SELECT catalog.caller_is_admin()) THEN true
           WHEN e.type IN ('scan.failed', 'scan.recovered') THEN false
           WHEN e.ref IS NULL THEN EXISTS (SELECT FROM catalog_store.connection c
                                           WHERE c.name = e.connection AND c.id = ANY ((SELECT catalog.caller_discovers())::integer[]))
           WHEN NOT catalog.caller_sees(e.subject) THEN false
           WHEN e.type = 'column.changed' AND e.detail ? 'to_ref' THEN catalog.caller_sees((e.detail ->> 'to_ref')::@extschema@.mcp_ref)
           WHEN e.type IN ('access.requested', 'access.decided') THEN catalog.caller_sees_request((e.detail -> 'request_id')::bigint)
           WHEN e.type = 'insight.captured' THEN catalog.caller_sees_insight((e.detail -> 'insight_id')::bigint)
           ELSE true END;
COMMENT ON VIEW catalog_store.shown_event IS 'the events that the caller may see, with their details as the caller may see them';

-- base/planning.sql explains takes_unique_order() and implied().
CREATE VIEW catalog.events WITH (security_barrier) AS
SELECT cursor, at, type, ref, actor, breaking, detail, connection, subject
FROM catalog_store.shown_event
WHERE catalog.takes_unique_order() AND catalog.implied(ref, subject OPERATOR(@extschema@.=) catalog.subject_of(ref));
COMMENT ON VIEW catalog.events IS 'what has happened, as far as the caller may see it';
