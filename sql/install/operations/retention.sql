-- Deleting the records that are older than the setting "retention" allows.  The scheduler calls expire_retained().
--
-- Each expire_ function deletes at most batch_size rows, and returns whether more may be left.  It skips the rows that
-- another transaction has locked, so that it never waits for one.

-- The entries that changed the audit's own retention remain, so that the audit always explains its missing entries.
CREATE FUNCTION catalog_store.expire_audit(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH deleted AS (
        DELETE FROM catalog_store.audit WHERE id = ANY (ARRAY(
            SELECT id FROM catalog_store.audit
            WHERE at < oldest
              AND (action <> 'update_settings' OR before #> '{retention,audit}' IS NOT DISTINCT FROM after #> '{retention,audit}')
            ORDER BY at LIMIT batch_size FOR UPDATE SKIP LOCKED))
        RETURNING id)
    SELECT count(*) = batch_size FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_audit IS 'deletes a batch of old entries of the audit trail';

-- An insight expires once it is rejected or applied, counted from that time.  Two sorts remain.  One about sensitive
-- data keeps the next profile from proposing the same again.  One that was applied without changing any aspect is the
-- only record of what it said, and all that its changeset can roll back.
CREATE FUNCTION catalog_store.expire_insights(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH deleted AS (
        DELETE FROM catalog_store.capture WHERE id = ANY (ARRAY(
            SELECT id FROM catalog_store.capture c
            WHERE status IN ('rejected', 'applied') AND category IS DISTINCT FROM 'sensitive_data' AND reviewed_at < oldest
              AND (status = 'rejected' OR NOT EXISTS (SELECT FROM catalog_store.changeset s
                                                      WHERE s.id = c.changeset_id AND (s.written_at >= oldest OR s.change_count = 0)))
            ORDER BY reviewed_at LIMIT batch_size FOR UPDATE SKIP LOCKED))
        RETURNING id)
    SELECT count(*) = batch_size FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_insights IS 'deletes a batch of insights that were rejected or applied long ago';

CREATE FUNCTION catalog_store.expire_memories(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH deleted AS (
        DELETE FROM catalog_store.capture WHERE id = ANY (ARRAY(
            SELECT id FROM catalog_store.capture WHERE entity = 'memory' AND created_at < oldest
            ORDER BY created_at LIMIT batch_size FOR UPDATE SKIP LOCKED))
        RETURNING id)
    SELECT count(*) = batch_size FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_memories IS 'deletes a batch of old memories';

CREATE FUNCTION catalog_store.expire_access_requests(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH deleted AS (
        DELETE FROM catalog_store.access_request WHERE id = ANY (ARRAY(
            SELECT id FROM catalog_store.access_request WHERE decided_at < oldest
            ORDER BY decided_at LIMIT batch_size FOR UPDATE SKIP LOCKED))
        RETURNING id)
    SELECT count(*) = batch_size FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_access_requests IS 'deletes a batch of access requests that were decided long ago';

-- A token's validity depends on the tokens that it was made from.  So a token remains until those that were made with
-- it are deleted, and any deletion may let another follow.
CREATE FUNCTION catalog_store.expire_tokens(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH deleted AS (
        DELETE FROM catalog_store.token WHERE id = ANY (ARRAY(
            SELECT id FROM catalog_store.token t
            WHERE created_at < oldest AND least(catalog_store.token_revoked_at(id), expires_at) < oldest
              AND NOT EXISTS (SELECT FROM catalog_store.token WHERE parent_id = t.id)
            LIMIT batch_size FOR UPDATE SKIP LOCKED))
        RETURNING id
    ), revocations AS (
        DELETE FROM catalog_store.token_revocation WHERE token_id = ANY (ARRAY(TABLE deleted))
    )
    SELECT count(*) > 0 FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_tokens IS 'deletes a batch of tokens that were revoked or expired long ago';

-- An import that wrote a changeset remains.  Its row tells the next import which values are its own to replace, and
-- catalog_rollback_import() needs it.  An import's job is deleted with it, or catalog.imports would list the job instead.
CREATE FUNCTION catalog_store.expire_imports(oldest timestamptz, batch_size integer) RETURNS boolean
LANGUAGE sql
BEGIN ATOMIC
    WITH deleted AS (
        DELETE FROM catalog_store.import WHERE id = ANY (ARRAY(
            SELECT id FROM catalog_store.import i
            WHERE finished_at < oldest AND NOT EXISTS (SELECT FROM catalog_store.import_changeset WHERE import_id = i.id)
            LIMIT batch_size FOR UPDATE SKIP LOCKED))
        RETURNING id
    ), jobs AS (
        DELETE FROM catalog_store.job WHERE id = ANY (ARRAY(TABLE deleted))
    )
    SELECT count(*) = batch_size FROM deleted;
END;
COMMENT ON FUNCTION catalog_store.expire_imports IS 'deletes a batch of old imports that changed nothing, such as dry runs';

CREATE FUNCTION catalog_store.expire_retained(batch_size integer) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    kind record;
    has_more boolean := catalog_store.expire_watches(batch_size);
BEGIN
    FOR kind IN SELECT name, now() - duration AS oldest FROM catalog_store.retention ORDER BY name LOOP
        IF (CASE kind.name
                WHEN 'audit' THEN catalog_store.expire_audit(kind.oldest, batch_size)
                WHEN 'insights' THEN catalog_store.expire_insights(kind.oldest, batch_size)
                WHEN 'memories' THEN catalog_store.expire_memories(kind.oldest, batch_size)
                WHEN 'access_requests' THEN catalog_store.expire_access_requests(kind.oldest, batch_size)
                WHEN 'deliveries' THEN catalog_store.expire_deliveries(kind.oldest, batch_size)
                WHEN 'tokens' THEN catalog_store.expire_tokens(kind.oldest, batch_size)
                WHEN 'imports' THEN catalog_store.expire_imports(kind.oldest, batch_size)
                WHEN 'events' THEN catalog_store.expire_events(kind.oldest, batch_size)
            END) THEN
            has_more := true;
        END IF;
    END LOOP;
    RETURN has_more;
END
$$;
COMMENT ON FUNCTION catalog_store.expire_retained IS
    'deletes a batch of each kind of record that has a retention setting, and of what inboxes no longer need; true if there may be more';
