-- Curation's part in catalog_purge(), and keeping a rollback from restoring what was purged.  maintenance.sql describes
-- the effects of a changeset, and curation/purged.c deals with the values of aspects.

CREATE FUNCTION catalog_store.connection_in(link text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN link LIKE 'mcp:%(%' THEN @extschema@.mcp_ref_connection(catalog_store.ref_bound(link)) END;
COMMENT ON FUNCTION catalog_store.connection_in IS 'the connection of a stored reference; NULL if it has none, or is a DataHub URN';

-- Each item is a reference, an object with a "ref", a moved grant with "from" and "to", or a step with "before" and
-- "after".  Those two are references or lineage edges, and an edge has "from" and "to".
CREATE FUNCTION catalog_store.refs_in_item(item jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE jsonb_typeof(item) WHEN 'string' THEN ARRAY[item #>> '{}'] ELSE ARRAY[
    item ->> 'ref', item ->> 'from', item ->> 'to', item #>> '{before,from}', item #>> '{before,to}', item #>> '{after,from}',
    item #>> '{after,to}', CASE WHEN item ?| '{use,watch}' THEN item ->> 'before' END,
    CASE WHEN item ?| '{use,watch}' THEN item ->> 'after' END] END;
COMMENT ON FUNCTION catalog_store.refs_in_item IS
    'the references, among other texts and nulls, in an item of a changeset''s effects or of an import''s report';

CREATE FUNCTION catalog_store.without_connections(items jsonb, connections text[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN (SELECT coalesce(jsonb_agg(item ORDER BY n), '[]')
        FROM jsonb_array_elements(items) WITH ORDINALITY AS e (item, n)
        WHERE NOT EXISTS (SELECT FROM unnest(catalog_store.refs_in_item(item)) AS named
                          WHERE catalog_store.connection_in(named) = ANY (connections)));
COMMENT ON FUNCTION catalog_store.without_connections IS 'a JSON array without the items that refer to an entity of these connections';

-- An insight's text may describe anything that it refers to, so only those who may see all of that can read it.  If a
-- purged reference were simply removed, more people could.  It is replaced by one that nobody can see.
CREATE FUNCTION catalog_store.purged_ref() RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 'mcp:dataset:(purged,"(purged)",purged)';
COMMENT ON FUNCTION catalog_store.purged_ref IS 'what an insight or memory refers to in place of an entity that was purged';

CREATE FUNCTION catalog_store.mark_purged_refs(refs jsonb, connections text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT CASE WHEN catalog_store.connection_in(link) = ANY (connections) THEN catalog_store.purged_ref() ELSE link END
             FROM jsonb_array_elements_text(refs) WITH ORDINALITY AS u (link, n) ORDER BY n);
COMMENT ON FUNCTION catalog_store.mark_purged_refs IS 'a JSON array of references, with purged_ref() for those of these connections';

CREATE FUNCTION catalog_store.is_move(changeset bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM catalog_store.changeset s WHERE s.id = (SELECT catalog_store.original_changeset(changeset)) AND s.action IN ('move', 'follow_renames'));
COMMENT ON FUNCTION catalog_store.is_move IS 'whether a changeset is a move, or one of a chain of rollbacks of a move';

CREATE FUNCTION catalog_store.purged_effects() RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN '{"moved": [], "purged": true}'::jsonb;
COMMENT ON FUNCTION catalog_store.purged_effects IS 'the effects of a move that a purge has made impossible to roll back';

-- Undoing a move out of a purged connection would take things away from their new name, and have nowhere to put them.
-- Undoing a move into one would restore what was purged.  Any other changeset only loses its steps that concern the
-- connection, such as an edge from it.
CREATE FUNCTION catalog_store.effects_without(changeset bigint, effects jsonb, connections text[]) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    moved CONSTANT jsonb := catalog_store.without_connections(effects -> 'moved', connections);
BEGIN
    IF moved <> effects -> 'moved' AND catalog_store.is_move(changeset) THEN
        RETURN catalog_store.purged_effects();
    END IF;
    RETURN catalog_store.build_move_effects(
        moved, catalog_store.without_connections(effects -> 'grants', connections),
        catalog_store.without_connections(effects -> 'edges', connections),
        (SELECT coalesce(jsonb_agg(s || jsonb_build_object('before', catalog_store.mark_purged_refs(s -> 'before', connections),
                                                           'after', catalog_store.mark_purged_refs(s -> 'after', connections))), '[]')
         FROM jsonb_array_elements(effects -> 'captures') AS s),
        effects -> 'renames');
END
$$;
COMMENT ON FUNCTION catalog_store.effects_without IS 'the effects of a move or an import, once these connections are purged';

CREATE FUNCTION catalog_store.refs_in_effects(effects jsonb) RETURNS SETOF text
LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    SELECT unnest(catalog_store.refs_in_item(item))
    FROM jsonb_array_elements((effects -> 'moved') || (effects -> 'edges')) AS item
    UNION
    SELECT link #>> '{}' FROM jsonb_path_query(effects, '$.captures[*].before[*]') AS link;
END;
COMMENT ON FUNCTION catalog_store.refs_in_effects IS 'the references in the effects of a move or an import';

-- A purge rewrites the effects that are stored, but one of version 0.1.0 did not, so they are checked here too.  A move
-- of nothing but aspects has no effects, and is recognized by the changes that it has lost.
CREATE FUNCTION catalog_store.effects_to_undo(changeset bigint) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored record;
    purged text[];
BEGIN
    SELECT s.effects, s.written_at, s.change_count INTO stored FROM catalog_store.changeset s WHERE s.id = changeset;
    IF stored.change_count > (SELECT count(*) FROM catalog_store.change WHERE changeset_id = changeset)
       AND catalog_store.is_move(changeset) THEN
        RETURN catalog_store.purged_effects();
    ELSIF stored.effects -> 'edges' IS NULL THEN
        RETURN stored.effects;
    END IF;

    purged := ARRAY(SELECT catalog_store.connection_in(link) FROM catalog_store.refs_in_effects(stored.effects) AS link
                    GROUP BY 1 HAVING catalog_store.was_purged_since(min(link), stored.written_at));
    RETURN CASE purged WHEN '{}' THEN stored.effects ELSE catalog_store.effects_without(changeset, stored.effects, purged) END;
END
$$;
COMMENT ON FUNCTION catalog_store.effects_to_undo IS 'a changeset''s effects, without those on connections that were purged since';

CREATE FUNCTION catalog_store.unlink_connection(connection text, aspects bigint[]) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'catalog_store_unlink_connection';
COMMENT ON FUNCTION catalog_store.unlink_connection IS 'removes the links to a connection''s entities, and the rules on them, from these aspects';

CREATE FUNCTION catalog_store.purge_curation(purged_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    changesets bigint[];
BEGIN
    WITH subjects AS (
        DELETE FROM catalog_store.subject WHERE @extschema@.mcp_ref_connection(ref) = purged_name RETURNING id
    ), aspects AS (
        DELETE FROM catalog_store.aspect WHERE subject_id IN (SELECT id FROM subjects) RETURNING id
    ), links AS (
        DELETE FROM catalog_store.link WHERE aspect_id IN (SELECT id FROM aspects)
    ), changes AS (
        DELETE FROM catalog_store.change WHERE aspect_id IN (SELECT id FROM aspects) RETURNING changeset_id
    )
    SELECT ARRAY(SELECT DISTINCT changeset_id FROM changes) INTO changesets;
    DELETE FROM catalog_store.member_count WHERE connection = purged_name;

    WITH emptied AS (
        DELETE FROM catalog_store.changeset s
        WHERE id IN (SELECT unnest(changesets)) AND NOT EXISTS (SELECT FROM catalog_store.change WHERE changeset_id = s.id)
        RETURNING id
    )
    DELETE FROM catalog_store.feed WHERE changeset_id IN (SELECT id FROM emptied);

    UPDATE catalog_store.changeset SET effects = catalog_store.effects_without(id, effects, ARRAY[purged_name])
    WHERE CASE WHEN effects ? 'edges' THEN EXISTS (
        SELECT FROM catalog_store.refs_in_effects(effects) AS link WHERE catalog_store.connection_in(link) = purged_name) END;
END
$$;
COMMENT ON FUNCTION catalog_store.purge_curation IS 'deletes the curation and history of a connection that is purged';

CREATE FUNCTION catalog_store.purge_references(purged_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- They are locked in the order of their ids, as other writers lock them, to avoid deadlocks.
    captures CONSTANT bigint[] := ARRAY(
        SELECT id FROM catalog_store.capture
        WHERE EXISTS (SELECT FROM unnest(refs) AS link WHERE catalog_store.connection_in(link) = purged_name)
        ORDER BY id FOR UPDATE);
BEGIN
    DELETE FROM catalog_store.capture
    WHERE id IN (SELECT unnest(captures))
      AND catalog_store.purged_ref() = ALL (catalog_store.mark_purged_refs(to_jsonb(refs), ARRAY[purged_name]));
    UPDATE catalog_store.capture
    SET refs = catalog_store.mark_purged_refs(to_jsonb(refs), ARRAY[purged_name]),
        suggested_changes = catalog_store.without_connections(suggested_changes, ARRAY[purged_name])
    WHERE id IN (SELECT unnest(captures));

    PERFORM catalog_store.unlink_connection(purged_name, ARRAY(
        SELECT aspect_id FROM catalog_store.link WHERE catalog_store.connection_in(target) = purged_name
        UNION
        SELECT id FROM catalog_store.aspect
        WHERE CASE WHEN name = 'quality_checks' THEN EXISTS (
            SELECT FROM jsonb_array_elements(value) AS rule WHERE catalog_store.connection_in(rule #>> '{reads,0}') = purged_name) END));
END
$$;
COMMENT ON FUNCTION catalog_store.purge_references IS
    'removes a purged connection from insights, memories, definitions and pages; deletes the insights and memories about it alone';
