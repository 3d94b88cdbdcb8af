-- Watching datasets, spaces and data products.

CREATE VIEW catalog_store.own_watch AS
SELECT * FROM catalog_store.watch WHERE principal_id = ANY ((SELECT catalog.caller_as_author())::integer[]);
COMMENT ON VIEW catalog_store.own_watch IS 'the rows of the caller''s watches, whether or not the caller may still see their entities';

CREATE VIEW catalog.watches WITH (security_barrier) AS
SELECT w.ref, CASE WHEN bool_and(w.types IS NOT NULL) THEN array_agg(DISTINCT type ORDER BY type) END AS types,
       bool_or(w.upstream) AS upstream, min(w.created_at) AS created_at
FROM catalog_store.own_watch w LEFT JOIN unnest(w.types) AS type ON true
WHERE catalog.caller_sees(w.ref)
GROUP BY w.ref;
COMMENT ON VIEW catalog.watches IS 'what the caller watches';

CREATE FUNCTION catalog_store.watch_target(given @extschema@.mcp_ref) RETURNS @extschema@.mcp_ref
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.stored_form(catalog_store.required(given, 'ref'));
BEGIN
    IF @extschema@.mcp_ref_entity(target) NOT IN ('dataset', 'space', 'data_product') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'only a dataset, a space or a data product can be watched';
    ELSIF @extschema@.mcp_ref_entity(target) = 'data_product' AND catalog.caller_sees(target) THEN
        RETURN coalesce((SELECT ref FROM catalog_store.definition WHERE catalog_store.same_ref(ref, target)),
                        (SELECT ref FROM catalog_store.definition
                         WHERE entity = 'data_product' AND slug = lower(@extschema@.mcp_ref_name(target)) AND NOT deleted),
                        target);
    END IF;
    RETURN target;
END
$$;
COMMENT ON FUNCTION catalog_store.watch_target IS
    'the stored form of a reference, with a data product''s id for its slug; raises an error if its kind cannot be watched';

-- The caller can neither list nor name the watches on what is hidden from it, so those must not use up its limit.
CREATE FUNCTION catalog_store.require_room_for_watch() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    most CONSTANT integer := 1000;
BEGIN
    IF (SELECT count(*) FROM catalog_store.own_watch) < most THEN
        RETURN;
    ELSIF (SELECT count(*) FROM catalog.watches) >= most THEN
        RAISE program_limit_exceeded USING MESSAGE = format('a role can have at most %s watches', most),
            HINT = 'Watch a schema or a data product in place of its datasets.';
    END IF;
    DELETE FROM catalog_store.own_watch WHERE NOT catalog.caller_sees(ref);
END
$$;
COMMENT ON FUNCTION catalog_store.require_room_for_watch IS 'raises an error if the caller may have no further watch';

CREATE FUNCTION @extschema@.catalog_watch(ref @extschema@.mcp_ref, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    given CONSTANT jsonb := coalesce(catalog_store.limited(options, 'options'), '{}');
    target CONSTANT @extschema@.mcp_ref := catalog_store.watch_target(ref);
    chosen_types text[];
    is_upstream boolean;
BEGIN
    IF jsonb_typeof(given) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = '"options" must be a JSON object';
    END IF;
    PERFORM catalog_store.choose(key, ARRAY['types', 'upstream'], 'option') FROM jsonb_object_keys(given) AS key;
    IF jsonb_typeof(given -> 'upstream') NOT IN ('boolean', 'null') THEN
        RAISE invalid_parameter_value USING MESSAGE = '"upstream" must be true or false';
    END IF;
    chosen_types := catalog_store.event_type_list(nullif(given -> 'types', 'null'));
    is_upstream := coalesce((given ->> 'upstream')::boolean, false);

    IF NOT catalog_store.is_grantable(target) AND NOT EXISTS (
        SELECT FROM catalog_store.definition d WHERE catalog_store.same_ref(d.ref, target) AND NOT d.deleted AND catalog.caller_sees(d.ref))
    THEN
        RAISE undefined_object USING MESSAGE = format('%s "%s" does not exist', replace(@extschema@.mcp_ref_entity(target), '_', ' '), target);
    END IF;
    PERFORM catalog_store.hold_connection(c.id) FROM catalog_store.connection c WHERE c.name = @extschema@.mcp_ref_connection(target);

    UPDATE catalog_store.own_watch w SET types = chosen_types, upstream = is_upstream WHERE catalog_store.same_ref(w.ref, target);
    IF NOT FOUND THEN
        PERFORM catalog_store.require_room_for_watch();
        INSERT INTO catalog_store.watch (principal_id, ref, types, upstream, first_cursor)
        VALUES (catalog_store.principal_of(catalog.caller_name()), target, chosen_types, is_upstream,
                catalog_store.last_event_cursor() + 1);
    END IF;
    RETURN (SELECT jsonb_build_object('ref', w.ref::text, 'types', w.types, 'upstream', w.upstream)
            FROM catalog.watches w WHERE catalog_store.same_ref(w.ref, target));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_watch IS
    'brings the events of a dataset, a space or a data product to the caller''s inbox, or replaces the options of that watch';

-- A watch on something hidden is left alone.  The result must not reveal that a watch has moved there, and a lock on its
-- row would let the caller hold up the purge of a connection that it may not see.
CREATE FUNCTION @extschema@.catalog_unwatch(ref @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target CONSTANT @extschema@.mcp_ref := catalog_store.watch_target(ref);
BEGIN
    DELETE FROM catalog_store.own_watch w WHERE catalog_store.same_ref(w.ref, target) AND catalog.caller_sees(target);
    RETURN jsonb_build_object('ref', target::text, 'was_watched', FOUND);
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_unwatch IS 'ends one of the caller''s watches';
