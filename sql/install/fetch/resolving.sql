-- catalog_resolve: finds a dataset's reference from a dotted name, as a person would write it.

-- The name is first tried as connection.path, such as shop.db.sales.orders, and then as the ending of a path, such as
-- sales.orders.  Only visible datasets count, so a hidden one never makes a name ambiguous.  Datasets of the class "data"
-- count before those of other classes, and within each, removed ones count only if no other matches.
CREATE FUNCTION @extschema@.catalog_resolve(name text) RETURNS @extschema@.mcp_ref
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    parts text[];
    whole @extschema@.mcp_ref;
    candidates text[];
BEGIN
    PERFORM catalog_store.limited(name, 'name');
    IF starts_with(name, 'mcp:dataset:') THEN
        whole := name;
    ELSE
        parts := catalog_store.path_parts(name);
        SELECT @extschema@.mcp_dataset(c.kind, c.name, parts[2:]) INTO whole
        FROM catalog_store.connection c
        WHERE c.name = parts[1] AND cardinality(parts) > 1 AND c.id = ANY (catalog.caller_reaches());
    END IF;
    whole := catalog_store.stored_form(whole);
    IF catalog.caller_sees(whole) AND EXISTS (SELECT FROM catalog_store.dataset d WHERE catalog_store.same_ref(d.ref, whole)) THEN
        RETURN whole;
    END IF;

    -- Some kinds of source ignore letter case, so the ending is converted for each connection by stored_form().  That
    -- function takes a whole reference, and 'c' is only a placeholder for the connection's name in it.
    WITH wanted AS MATERIALIZED (
        SELECT c.id, @extschema@.mcp_ref_path(catalog_store.stored_form(@extschema@.mcp_dataset(c.kind, 'c', parts))) AS ending
        FROM catalog_store.connection c WHERE parts IS NOT NULL AND c.id = ANY (catalog.caller_reaches())
    ), named AS MATERIALIZED (
        -- The index dataset_name has the last two parts of each path.
        SELECT d.*
        FROM (SELECT DISTINCT ending[cardinality(ending)] AS last_part, ending[cardinality(ending) - 1] AS parent FROM wanted) w,
             LATERAL (SELECT ref, connection_id, path, class, removed_at FROM catalog_store.dataset
                      WHERE path[cardinality(path)] COLLATE "default" = w.last_part
                        AND (cardinality(parts) = 1 OR path[cardinality(path) - 1] = w.parent) OFFSET 0) d
    ), matching AS (
        SELECT d.ref, ARRAY[d.class <> 'data', d.removed_at IS NOT NULL] AS precedence
        FROM named d JOIN wanted w ON w.id = d.connection_id
        WHERE d.path[cardinality(d.path) - cardinality(parts) + 1:] = w.ending
    ), visible AS (SELECT * FROM matching WHERE catalog.caller_sees(ref))
    SELECT ARRAY(SELECT ref::text FROM visible WHERE precedence = (SELECT min(precedence) FROM visible) ORDER BY ref LIMIT 10)
    INTO candidates;

    IF candidates = '{}' THEN
        RAISE undefined_object USING MESSAGE = format('dataset "%s" does not exist', name);
    ELSIF cardinality(candidates) > 1 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the name "%s" is ambiguous', name),
            DETAIL = format('Among those that it fits are %s.', array_to_string(candidates, ' and ')),
            HINT = 'Give more of its parts, up to the connection''s name.';
    END IF;
    RETURN candidates[1];
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_resolve IS
    'the dataset that has this dotted name, connection.path, or the only one whose name ends so';
