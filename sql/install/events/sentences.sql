-- An event as a sentence of plain text.  src/web/events/EventSentence.tsx says the same in the portal, with links.

CREATE FUNCTION catalog_store.event_name(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN CASE
        WHEN ref IS NULL THEN 'something hidden'
        WHEN @extschema@.mcp_ref_entity(ref) IN ('dataset', 'column', 'space')
            THEN catalog_store.path_text(@extschema@.mcp_ref_connection(ref) || @extschema@.mcp_ref_path(ref)
                                         || array_remove(ARRAY[@extschema@.mcp_ref_column(ref)], NULL))
        ELSE coalesce((SELECT format('the %s "%s"', replace(d.entity, '_', ' '), d.name) FROM catalog_store.definition d
                       WHERE catalog_store.same_ref(d.ref, event_name.ref)), ref::text) END;
END
$$;
COMMENT ON FUNCTION catalog_store.event_name IS 'what a sentence calls an entity, such as shop.shop.sales.orders';

CREATE FUNCTION catalog_store.event_sentence(type text, ref @extschema@.mcp_ref, actor text, detail jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name CONSTANT text := CASE WHEN ref IS NULL THEN detail ->> 'connection' ELSE catalog_store.event_name(ref) END;
    datasets CONSTANT text := (detail ->> 'datasets') || CASE detail ->> 'datasets' WHEN '1' THEN ' dataset' ELSE ' datasets' END;
    listed CONSTANT text := array_to_string(ARRAY(SELECT jsonb_array_elements_text(coalesce(detail -> 'columns', detail -> 'aspects'))), ', ');
BEGIN
    RETURN CASE type || CASE WHEN datasets IS NULL THEN '' ELSE ' in bulk' END
        WHEN 'dataset.created in bulk' THEN format('The first scan of %s found %s', name, datasets)
        WHEN 'dataset.removed in bulk' THEN format('%s dropped the connection %s, which had %s', actor, name, datasets)
        WHEN 'dataset.returned in bulk' THEN format('A scan of %s found %s again', name, datasets)
        WHEN 'dataset.created' THEN format('%s was created', name)
        WHEN 'dataset.removed' THEN format('%s was %s', name, CASE detail ->> 'reason' WHEN 'excluded' THEN 'excluded from scans' ELSE 'removed' END)
        WHEN 'dataset.returned' THEN format('%s is back', name)
        WHEN 'dataset.renamed' THEN format('%s was renamed to %s', name, catalog_store.event_name((detail ->> 'to_ref')::@extschema@.mcp_ref))
        WHEN 'dataset.redefined' THEN concat(name, ' was redefined', ', and is now of the type ' || nullif(detail ->> 'type', detail ->> 'previous_type'))
        WHEN 'column.added' THEN format('The column %s was added', name)
        WHEN 'column.removed' THEN format('The column %s was removed', name)
        WHEN 'column.renamed' THEN format('The column %s was renamed to %s', name,
            coalesce(detail ->> 'to', catalog_store.event_name((detail ->> 'to_ref')::@extschema@.mcp_ref)))
        WHEN 'column.changed' THEN format('The column %s %s', name, concat_ws(' and ',
            CASE WHEN detail ? 'type' THEN format('changed from %s to %s', detail ->> 'previous_type', detail ->> 'type') END,
            CASE detail ->> 'nullable' WHEN 'true' THEN 'may now be null' WHEN 'false' THEN 'may no longer be null' END))
        WHEN 'key.changed' THEN concat(
            format('A %s key of %s on (%s)', detail ->> 'key', name, listed),
            CASE WHEN detail ? 'references' THEN ' to ' || catalog_store.event_name((detail ->> 'references')::@extschema@.mcp_ref) END,
            ' was ', detail ->> 'change')
        WHEN 'curation.changed' THEN format('%s changed the %s of %s', actor, replace(listed, '_', ' '), name)
        WHEN 'incident.raised' THEN format('%s raised the incident "%s" on %s', actor, detail ->> 'title', name)
        WHEN 'incident.resolved' THEN format('%s resolved the incident "%s" on %s', actor, detail ->> 'title', name)
        WHEN 'check.failed' THEN format('The rule "%s" %s on %s', detail ->> 'rule',
                                        CASE detail ->> 'status' WHEN 'error' THEN 'could not be checked' ELSE 'failed' END, name)
        WHEN 'check.recovered' THEN format('The rule "%s" passes again on %s', detail ->> 'rule', name)
        WHEN 'scan.failed' THEN format('The scan of %s failed: %s', name, rtrim(detail ->> 'error', '.'))
        WHEN 'scan.recovered' THEN format('Scans of %s work again', name)
        WHEN 'run.failed' THEN format('A run of %s failed', name)
        WHEN 'access.requested' THEN format('%s asked for the level "%s" on %s', detail ->> 'requester', detail ->> 'level', name)
        WHEN 'access.decided' THEN format('%s %s the request of %s for the level "%s" on %s',
                                          actor, detail ->> 'status', detail ->> 'requester', detail ->> 'level', name)
        WHEN 'insight.captured' THEN format('%s submitted insight %s for review', actor, detail ->> 'insight_id')
        ELSE format('%s: %s', type, name) END || '.';
END
$$;
COMMENT ON FUNCTION catalog_store.event_sentence IS 'a row of catalog.events as a sentence; the text in it is not escaped';
