-- Saving, reviewing and applying insights, and saving and deleting memories.
--
-- An insight is an observation or a correction that anyone can submit for a curator's review.  A memory is a note that
-- only its author sees.  Both are called "captures", and are rows of the table "capture".

CREATE FUNCTION @extschema@.catalog_capture(record jsonb) RETURNS @extschema@.mcp_ref
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_capture IS
    'saves an insight for curators to review, or a memory that only the caller can see';

CREATE FUNCTION catalog_store.require_provider() RETURNS void
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'catalog_store_require_provider';
COMMENT ON FUNCTION catalog_store.require_provider IS
    'raises an error if curation is switched off, that is, if catalog.semantic_provider is noop';

CREATE FUNCTION catalog_store.capture_id(ref @extschema@.mcp_ref, entity text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF @extschema@.mcp_ref_entity(ref) IS DISTINCT FROM entity THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the reference must have the form mcp:%s:<id>', entity);
    END IF;
    RETURN substring(@extschema@.mcp_ref_name(ref) FROM '^[0-9]{1,18}$')::bigint;
END
$$;
COMMENT ON FUNCTION catalog_store.capture_id IS 'the id in an insight''s or memory''s reference; NULL if it is no number';

-- row_to_json() would print the suggested changes, which may be oversized if 0.1.0 stored them.
CREATE FUNCTION catalog_store.capture_document(ref text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entity CONSTANT text := @extschema@.mcp_ref_entity(ref::@extschema@.mcp_ref);
    wanted CONSTANT bigint := catalog_store.capture_id(ref::@extschema@.mcp_ref, entity);
BEGIN
    IF entity = 'memory' THEN
        RETURN (SELECT to_jsonb(m) || jsonb_build_object('created_at', catalog_store.utc(m.created_at))
                FROM (SELECT * FROM catalog.memories WHERE id = wanted) m);
    END IF;
    RETURN (SELECT to_jsonb(i) || jsonb_build_object('created_at', catalog_store.utc(i.created_at),
                                                     'reviewed_at', catalog_store.utc(i.reviewed_at))
            FROM (SELECT * FROM catalog.insights WHERE id = wanted) i);
END
$$;
COMMENT ON FUNCTION catalog_store.capture_document IS 'an insight or a memory as a fetch shows it, or NULL';

-- "wanted" is the insight's id, "shown" is its name in error messages, and "needed" is the status that it must have.
CREATE FUNCTION catalog_store.require_insight(wanted bigint, shown text, needed text, only_reads boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    insight record;
    status_now text;
BEGIN
    SELECT i.status, i.may_review INTO insight FROM catalog.insights i WHERE i.id = wanted;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('insight "%s" does not exist', shown);
    ELSIF NOT insight.may_review THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied to decide on insight "%s"', shown),
            DETAIL = 'It takes the right to curate all that the insight is about.';
    END IF;

    status_now := insight.status;
    IF NOT only_reads THEN
        SELECT c.status INTO status_now FROM catalog_store.capture c WHERE c.id = wanted FOR NO KEY UPDATE;
        -- The insight may have been deleted while we waited for its lock.
        IF NOT FOUND THEN
            RAISE undefined_object USING MESSAGE = format('insight "%s" does not exist', shown);
        END IF;
    END IF;
    IF status_now <> needed THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('insight "%s" is %s, not %s', shown, status_now, needed),
            HINT = 'An insight is pending, then approved or rejected with catalog_review(), then applied.';
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.require_insight IS
    'raises an error unless the caller may review the insight and it has the needed status; locks it unless only_reads';

CREATE FUNCTION @extschema@.catalog_review(insight @extschema@.mcp_ref, decision text, note text DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted CONSTANT bigint := catalog_store.capture_id(insight, 'insight');
    approves CONSTANT boolean :=
        catalog_store.choose(coalesce(decision, ''), ARRAY['approve', 'reject'], 'decision') = 'approve';
BEGIN
    PERFORM catalog_store.limited(note, 'note');
    PERFORM catalog_store.require_provider();
    PERFORM catalog_store.require_insight(wanted, insight::text, 'pending', false);
    UPDATE catalog_store.capture
    SET status = CASE WHEN approves THEN 'approved' ELSE 'rejected' END,
        reviewed_by = catalog.caller_name(), reviewed_at = clock_timestamp(), review_note = note
    WHERE id = wanted;
    RETURN catalog_store.capture_document(insight::text);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_review IS 'approves or rejects a pending insight';

-- "given" is a JSON array of insight ids.  With only_reads, as in a dry run, the insights are only checked.  The result
-- is stored with the changeset, so that a rollback can make them pending again: see maintenance.sql.
CREATE FUNCTION catalog_store.claim_insights(given jsonb, only_reads boolean) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ids CONSTANT bigint[] := ARRAY(SELECT DISTINCT jsonb_array_elements_text(given)::bigint ORDER BY 1);
BEGIN
    PERFORM catalog_store.require_insight(id, 'mcp:insight:' || id, 'approved', only_reads) FROM unnest(ids) AS id;
    IF NOT only_reads THEN
        UPDATE catalog_store.capture SET status = 'applied' WHERE id = ANY (ids);
    END IF;
    RETURN jsonb_build_object('applied', ids);
END
$$;
COMMENT ON FUNCTION catalog_store.claim_insights IS
    'marks approved insights as applied, and returns the effects for the changeset that applies them';

CREATE FUNCTION @extschema@.catalog_forget(memory @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted CONSTANT bigint := catalog_store.capture_id(memory, 'memory');
BEGIN
    DELETE FROM catalog_store.capture WHERE id = (SELECT m.id FROM catalog.memories m WHERE m.id = wanted);
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('memory "%s" does not exist', memory);
    END IF;
    RETURN jsonb_build_object('ref', memory::text, 'forgotten', true);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_forget IS 'permanently deletes one of the caller''s memories';

-- This reads the table and not catalog.insights, so that it works whatever the insight holds.  For the same reason the
-- audit gets none of its content.
CREATE FUNCTION @extschema@.catalog_delete_insight(insight @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    before jsonb;
BEGIN
    PERFORM catalog_store.require_admin('delete an insight');
    DELETE FROM catalog_store.capture WHERE id = catalog_store.capture_id(insight, 'insight') AND entity = 'insight'
    RETURNING jsonb_build_object('author', author, 'status', status, 'created_at', catalog_store.utc(created_at),
                                 'changeset_id', changeset_id)
    INTO before;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('insight "%s" does not exist', insight);
    END IF;
    PERFORM catalog_store.audit_record('delete_insight', insight::text, before, NULL);
    RETURN jsonb_build_object('ref', insight::text, 'deleted', true);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_delete_insight IS 'for administrators: permanently deletes an insight, whatever its status';
