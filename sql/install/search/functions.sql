-- The search functions, and what catalog_health() and catalog_verify() report about the index.

CREATE FUNCTION @extschema@.catalog_search(
    query text, filters jsonb DEFAULT '{}', max_results integer DEFAULT 20, skip integer DEFAULT 0)
RETURNS jsonb
LANGUAGE c STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_search IS
    'searches datasets, definitions and pages, and returns ranked hits, a total and facets';

CREATE FUNCTION @extschema@.catalog_find(query text, max_results integer DEFAULT 20)
RETURNS TABLE (ref @extschema@.mcp_ref, name text, type text, score numeric, description text, tags text[], fallback text)
LANGUAGE sql STABLE PARALLEL RESTRICTED ROWS 20
BEGIN ATOMIC
    SELECT hit.ref, hit.name, hit.type, hit.score, hit.description, hit.tags, answer ->> 'fallback'
    FROM @extschema@.catalog_search(query, '{}', max_results) AS answer,
         ROWS FROM (jsonb_to_recordset(answer -> 'results')
                    AS (ref @extschema@.mcp_ref, name text, type text, score numeric, description text, tags text[]))
             WITH ORDINALITY AS hit
    ORDER BY hit.ordinality;
END;
COMMENT ON FUNCTION @extschema@.catalog_find IS 'returns the hits of catalog_search as rows';

CREATE FUNCTION @extschema@.catalog_reindex() RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_reindex IS 'rebuilds the search index at once; for administrators';

CREATE FUNCTION catalog_store.search_health() RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT jsonb_build_object(
        'built', state.rebuilt_at IS NOT NULL, 'entries', stored.entries, 'segments', stored.segments,
        'bytes', stored.bytes, 'queued', queue.size,
        'lag_seconds', round(greatest(extract(epoch FROM statement_timestamp() - queue.oldest), 0), 1),
        'folded_at', catalog_store.utc(state.folded_at), 'rebuilt_at', catalog_store.utc(state.rebuilt_at))
    FROM (SELECT coalesce(sum(live), 0) AS entries, count(*) AS segments, coalesce(sum(bytes), 0) AS bytes
          FROM catalog_store.search_segment) stored
    CROSS JOIN (SELECT coalesce(sum(size), 0) AS size, min(queued_at) AS oldest FROM catalog_store.search_queue) queue
    LEFT JOIN catalog_store.search_state state ON true;
END;
COMMENT ON FUNCTION catalog_store.search_health IS 'returns the size of the search index, and how far it lags behind the queue';

CREATE VIEW catalog_store.search_problem (problem, object) AS
SELECT 'segment of the search index differs from its pages', id::text
FROM catalog_store.search_segment s
FULL JOIN (SELECT segment_id AS id, sum(octet_length(bytes)) AS bytes FROM catalog_store.search_page GROUP BY 1) p USING (id)
WHERE s.bytes IS DISTINCT FROM p.bytes;
COMMENT ON VIEW catalog_store.search_problem IS 'integrity problems of the search index, which catalog_reindex() repairs';
