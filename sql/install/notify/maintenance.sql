-- What the worker, the retention and catalog_verify() need of notifiers.

-- The text depends on no setting of the session, so that a batch which is sent again has the same body.
CREATE FUNCTION catalog_store.notifier_items(after bigint, max_rows integer, filters jsonb, as_sentences boolean)
RETURNS TABLE (cursor bigint, at timestamptz, item text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET jit = off
BEGIN ATOMIC
    SELECT e.cursor, e.at,
           CASE WHEN as_sentences
                THEN concat(CASE WHEN e.breaking THEN 'Breaking: ' END, catalog_store.event_sentence(e.type, e.ref, e.actor, e.detail))
                ELSE row_to_json(e)::text END
    FROM @extschema@.catalog_events_since(after, max_rows, filters) AS e
    ORDER BY e.cursor;
END;
COMMENT ON FUNCTION catalog_store.notifier_items IS 'the caller''s next events, each as JSON or as a sentence';

CREATE FUNCTION catalog_store.expire_deliveries(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH deleted AS (
        DELETE FROM catalog_store.delivery WHERE id = ANY (ARRAY(
            SELECT id FROM catalog_store.delivery WHERE at < oldest ORDER BY at LIMIT batch_size FOR UPDATE SKIP LOCKED))
        RETURNING id)
    SELECT count(*) = batch_size FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_deliveries IS 'deletes a batch of old deliveries';

-- A notifier without secrets is not reported.  That is normal after the restore of a dump that left them out.
CREATE VIEW catalog_store.notifier_problem (problem, object) AS
SELECT DISTINCT 'secret of a missing notifier', (-connection_id)::text
FROM catalog_store.secret s
WHERE connection_id < 0 AND NOT EXISTS (SELECT FROM catalog_store.notifier WHERE id = -s.connection_id)
UNION ALL
SELECT DISTINCT 'delivery of a missing notifier', notifier
FROM catalog_store.delivery d WHERE NOT EXISTS (SELECT FROM catalog_store.notifier WHERE name = d.notifier);
COMMENT ON VIEW catalog_store.notifier_problem IS 'integrity problems in the tables of notifiers, for catalog_verify()';
