-- Labels that follow the data: the view of sensitive columns, proposals for computed ones, and the upkeep of the marks
-- that tables.sql describes.

-- The arguments are the fields of LabelChanges in src/sensitivity/spread.h.
CREATE FUNCTION catalog_store.follow_labels(curated text[] DEFAULT '{}', changed text[] DEFAULT '{}', all_marked boolean DEFAULT false)
RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_follow_labels';
COMMENT ON FUNCTION catalog_store.follow_labels IS
    'marks the columns that get a label from or through these datasets, erases their withheld values, and proposes labels';

CREATE FUNCTION catalog_store.fill_label_marks() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM catalog_store.follow_labels(all_marked => true, curated => ARRAY(
        SELECT s.ref::text FROM catalog_store.subject s
        WHERE @extschema@.mcp_ref_entity(s.ref) = 'dataset' AND EXISTS (
            SELECT FROM catalog_store.aspect a
            WHERE a.subject_id = s.id AND a.value IS NOT NULL AND (a.name = 'classification' OR a.name = 'tags' AND a.column_name <> ''))));
END
$$;
COMMENT ON FUNCTION catalog_store.fill_label_marks IS 'lets all stored classifications and sensitive tags follow the data';

CREATE FUNCTION catalog_store.follow_label_backlog() RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    WITH taken AS (
        DELETE FROM catalog_store.label_backlog WHERE id = ANY (ARRAY(SELECT id FROM catalog_store.label_backlog FOR UPDATE SKIP LOCKED))
        RETURNING dataset::text)
    SELECT catalog_store.follow_labels(changed => array_remove(array_agg(DISTINCT dataset), NULL), all_marked => bool_or(dataset IS NULL))
    FROM taken HAVING count(*) > 0;
END;
COMMENT ON FUNCTION catalog_store.follow_label_backlog IS 'does what earlier transactions have left in label_backlog';

CREATE FUNCTION catalog_store.may_drop_copy(source text, target text) RETURNS boolean
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_may_drop_copy';
COMMENT ON FUNCTION catalog_store.may_drop_copy IS 'whether lineage that the caller reports may delete a copy edge between these columns, or change its kind';

CREATE FUNCTION catalog_store.withheld_columns(dataset @extschema@.mcp_ref, names text[]) RETURNS text[]
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'catalog_store_withheld_columns';
COMMENT ON FUNCTION catalog_store.withheld_columns IS 'those of these columns that are RESTRICTED, or come from one that is';

-- The insight does not name the column's inputs, which its reviewer may not be allowed to see.  Its author is no role,
-- because whoever caused it may not be allowed to see the column.  "level" is NULL if only tags are proposed.
--
-- A column gets at most one such insight: "earlier" is its id, or NULL.  If nobody has decided on that one yet, it is
-- brought up to date.
CREATE FUNCTION catalog_store.propose_label(target text, level text, tags text[], earlier bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target_column CONSTANT text := @extschema@.mcp_ref_column(target::@extschema@.mcp_ref);
    changes jsonb[] := ARRAY(SELECT jsonb_build_object('change_type', 'add_tag', 'ref', target, 'detail', tag) FROM unnest(tags) AS tag);
    reason CONSTANT text := format('Column "%s" is computed from sensitive data (%s), and may reveal it.',
                                   target_column, array_to_string(level || tags, ', '));
    captured bigint;
BEGIN
    -- As in detection, no level is proposed if someone has removed one.
    IF level IS NOT NULL AND NOT EXISTS (
        SELECT FROM catalog_store.subject s JOIN catalog_store.aspect a ON a.subject_id = s.id
        WHERE catalog_store.same_ref(s.ref, catalog_store.subject_of(target::@extschema@.mcp_ref))
          AND a.column_name = target_column AND a.name = 'classification')
    THEN
        changes := changes || jsonb_build_object('change_type', 'set_classification', 'ref', target, 'detail', level, 'expected_version', 0);
    END IF;
    IF cardinality(changes) = 0 THEN
        RETURN;
    ELSIF earlier IS NULL THEN
        INSERT INTO catalog_store.capture (entity, status, principal_id, author, category, refs, suggested_changes, text)
        VALUES ('insight', 'pending', 0, 'lineage', 'sensitive_data', ARRAY[target], to_jsonb(changes), reason)
        RETURNING id INTO captured;
        PERFORM catalog_store.append_event('insight.captured', ('mcp:insight:' || captured)::@extschema@.mcp_ref,
                                           jsonb_build_object('insight_id', captured, 'category', 'sensitive_data'), actor => 'lineage');
    ELSE
        UPDATE catalog_store.capture SET suggested_changes = to_jsonb(changes), text = reason
        WHERE id = (SELECT id FROM catalog_store.capture
                    WHERE id = earlier AND status = 'pending' AND suggested_changes <> to_jsonb(changes)
                    FOR NO KEY UPDATE SKIP LOCKED);
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.propose_label IS 'captures an insight that proposes the label of its inputs for a computed column';

CREATE FUNCTION catalog.sensitive_label(
    ref @extschema@.mcp_ref, OUT classification text, OUT tags text[], OUT inherited_from @extschema@.mcp_ref, OUT inherited boolean)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'catalog_sensitive_label';
COMMENT ON FUNCTION catalog.sensitive_label IS 'for the views: the label of a visible, live and sensitive column; NULL for any other';

CREATE FUNCTION catalog.is_near_columns_of(ref @extschema@.mcp_ref, name text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN ref OPERATOR(@extschema@.>) @extschema@.mcp_column(@extschema@.mcp_dataset(catalog.connection_kind(name), name || chr(1) || name, '{x}'), 'x')
   AND ref OPERATOR(@extschema@.<) @extschema@.mcp_column(@extschema@.mcp_dataset(catalog.connection_kind(name), name || '-' || name, '{x}'), 'x');
COMMENT ON FUNCTION catalog.is_near_columns_of IS 'for the views: is_near_connection, for the references of columns';

-- lineage/tables.sql explains the form of the condition that leaves out duplicates.
CREATE VIEW catalog.sensitive_columns WITH (security_barrier) AS
SELECT m.ref, l.classification, l.tags, l.inherited_from, l.inherited,
       @extschema@.mcp_ref_connection(m.ref) AS connection
FROM catalog_store.label_mark m, catalog.sensitive_label(m.ref) l
WHERE m.is_listed AND l.inherited IS NOT NULL AND catalog.caller_sees(m.ref) AND catalog.takes_unique_order()
  AND nullif(EXISTS (SELECT FROM catalog_store.label_mark later
                     WHERE later.node_id = m.node_id AND later.serial > m.serial AND later.is_listed), true) IS NOT NULL
  AND catalog.implied(@extschema@.mcp_ref_connection(m.ref), catalog.is_near_columns_of(m.ref, @extschema@.mcp_ref_connection(m.ref)));
COMMENT ON VIEW catalog.sensitive_columns IS
    'the columns that are CONFIDENTIAL or RESTRICTED or have a sensitive tag, whether that is their own or inherited';

CREATE VIEW catalog_store.label_problem (problem, object) AS
SELECT 'classification without a mark', a.ref::text
FROM catalog_store.named_aspect a
WHERE a.name = 'classification' AND a.value IS NOT NULL AND @extschema@.mcp_ref_entity(a.subject) = 'dataset'
  AND NOT EXISTS (SELECT FROM catalog_store.label_mark WHERE node_id = catalog_store.node_id(a.ref))
UNION ALL
SELECT DISTINCT 'sensitive copy without a mark', n.ref::text
FROM catalog_store.label_mark m
JOIN catalog_store.lineage_edge e ON e.from_id = m.node_id AND e.kind = 'copy'
JOIN catalog_store.lineage_node n ON n.id = e.to_id
WHERE CASE WHEN NOT EXISTS (SELECT FROM catalog_store.label_mark WHERE node_id = n.id AND is_listed)
           THEN (catalog.sensitive_label(n.ref)).inherited IS NOT NULL END;
COMMENT ON VIEW catalog_store.label_problem IS 'the marks that are missing, for catalog_verify()';
