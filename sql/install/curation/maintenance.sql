-- Doing and undoing the side effects of changesets, and curation's part in catalog_verify().
--
-- A changeset is a group of changes to aspects (descriptions, tags and so on) that is rolled back as a unit.  Its
-- column "effects" records what else it did, so that a rollback can undo that too.  It has one of three forms:
--   {"applied": [ids]}    It marked these insights as applied.
--   {"returned": [ids]}   It is a rollback, and made these insights pending again.
--   {"moved", "grants", "edges", "captures"}
--                         It is a catalog_move(), an import, a correction of lineage, or a rollback of one.  "moved" has
--                         the references that the caller must be able to curate to roll it back.  The others list the
--                         changes to grants, to lineage edges, and to the references of insights and memories ("captures").
--                         If it follows listed renames, or undoes that, it also has "renames": see mark_renames().
--                         "edges" also has the steps that moved read counts and watches.
--                         A move that a purge has made impossible to roll back has "purged" instead: see purging.sql.

-- Each element of the argument is {"id": a capture's id, "before": [references], "after": [references]}, and before[i]
-- is replaced by after[i].  The "ref" of each suggested change is one of those references, and is replaced too.
--
-- The first statement only locks the rows.  It does so in the order of their ids, as claim_insights does, to avoid
-- deadlocks.  In the second, "= ANY" and "IS TRUE" rule out a hash join, which would read the whole table.
CREATE FUNCTION catalog_store.replace_capture_refs(replacements jsonb) RETURNS jsonb
LANGUAGE sql
BEGIN ATOMIC
    SELECT count(*) FROM (SELECT FROM catalog_store.capture
                          WHERE id = ANY (ARRAY(SELECT (jsonb_array_elements(replacements) ->> 'id')::bigint))
                          ORDER BY id FOR NO KEY UPDATE) AS locked;
    WITH replacement AS MATERIALIZED (
        -- "names" maps each old reference to its new one.  If an old one is repeated, its first position counts.
        SELECT s, (SELECT jsonb_object_agg(before, after ORDER BY n DESC)
                   FROM ROWS FROM (jsonb_array_elements_text(s -> 'before'), jsonb_array_elements_text(s -> 'after'))
                        WITH ORDINALITY AS pair (before, after, n)) AS names
        FROM jsonb_array_elements(replacements) AS s
    ), replaced AS (
        UPDATE catalog_store.capture c
        SET refs = ARRAY(SELECT jsonb_array_elements_text(s -> 'after')),
            suggested_changes = to_jsonb(ARRAY(
                SELECT coalesce(jsonb_set(change, '{ref}', names -> (change ->> 'ref')), change)
                FROM jsonb_array_elements(c.suggested_changes) AS change))
        FROM replacement
        WHERE c.id = ANY (ARRAY[(s ->> 'id')::bigint]) AND (to_jsonb(c.refs) = s -> 'before') IS TRUE
        RETURNING s)
    SELECT coalesce(jsonb_agg(s), '[]') FROM replaced;
END;
COMMENT ON FUNCTION catalog_store.replace_capture_refs IS
    'replaces the references of each row that still has the "before" ones, and returns the replacements made';

-- from_refs[i] moves to to_refs[i].  When datasets move, a reference to one of their columns moves with them.  A
-- capture may also refer to DataHub URNs, which stay as they are.
CREATE FUNCTION catalog_store.move_captures(from_refs text[], to_refs text[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    names CONSTANT jsonb := jsonb_object(from_refs, to_refs);
    ids CONSTANT bigint[] := ARRAY(
        SELECT DISTINCT c.id FROM unnest(catalog.keys_of_refs(from_refs)) AS key,
        LATERAL (SELECT id FROM catalog_store.capture WHERE catalog.keys_of_refs(refs) @> ARRAY[key] OFFSET 0) c);
BEGIN
    IF ids = '{}' THEN
        RETURN jsonb_build_array();
    END IF;
    RETURN catalog_store.replace_capture_refs((
        SELECT jsonb_agg(jsonb_build_object('id', id, 'before', refs, 'after', after) ORDER BY id)
        FROM catalog_store.capture, LATERAL (
            SELECT array_agg(CASE
                WHEN names ? link THEN names ->> link
                WHEN names ? dataset THEN catalog_store.stored_form(@extschema@.mcp_column(
                    (names ->> dataset)::@extschema@.mcp_ref, @extschema@.mcp_ref_column(link::@extschema@.mcp_ref)))::text
                ELSE link END ORDER BY n) AS after
            FROM unnest(refs, catalog.keys_of_refs(refs)) WITH ORDINALITY AS u (link, dataset, n)) renamed
        WHERE id = ANY (ids) AND refs <> after));
END
$$;
COMMENT ON FUNCTION catalog_store.move_captures IS
    'replaces the old names of a move in the references of insights and memories';

-- Curated queries and quality rules are stored as arrays of items, and each item lists what its SQL uses under "reads".
CREATE FUNCTION catalog_store.aspects_reading(refs text[], aspect text) RETURNS SETOF bigint
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT a.id
    FROM unnest(refs, catalog.keys_of_refs(refs)) AS wanted (ref, dataset), LATERAL (
        SELECT id, name, value FROM catalog_store.aspect
        WHERE name IN ('curated_queries', 'quality_checks')
          AND catalog.keys_of_json_refs(jsonb_path_query_array(value, '$[*].reads[*]')) COLLATE "C" @> ARRAY[wanted.dataset]
        OFFSET 0) a
    -- A quality rule lists only its dataset and no columns, so it counts for each of that dataset's columns.
    WHERE a.name = aspect AND (aspect = 'quality_checks' OR wanted.ref = wanted.dataset
                               OR jsonb_path_query_array(a.value, '$[*].reads[*]') ? wanted.ref);
END;
COMMENT ON FUNCTION catalog_store.aspects_reading IS
    'the ids of the aspects with this name in which an item reads one of these references, or a column of one';

CREATE FUNCTION catalog_store.build_move_effects(moved jsonb, grants jsonb, edges jsonb, captures jsonb, renames jsonb DEFAULT NULL)
RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN CASE WHEN grants <> '[]' OR edges <> '[]' OR captures <> '[]' OR renames IS NOT NULL
            THEN jsonb_build_object('moved', moved, 'grants', grants, 'edges', edges, 'captures', captures) ||
                 jsonb_strip_nulls(jsonb_build_object('renames', renames)) END;
COMMENT ON FUNCTION catalog_store.build_move_effects IS
    'builds the effects of a move or its rollback; NULL if there are none';

CREATE FUNCTION catalog_store.mark_renames(ids bigint[], is_followed boolean) RETURNS jsonb
LANGUAGE sql SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
    WITH marked AS (
        UPDATE catalog_store.rename SET followed = is_followed, is_due = false
        WHERE id = ANY (ARRAY(SELECT id FROM catalog_store.rename WHERE id = ANY (ids) AND followed <> is_followed
                              ORDER BY id FOR NO KEY UPDATE))
        RETURNING id)
    SELECT jsonb_build_object('followed', is_followed, 'ids', jsonb_agg(id ORDER BY id)) FROM marked HAVING count(*) > 0;
END;
COMMENT ON FUNCTION catalog_store.mark_renames IS
    'marks renames as followed or not, and returns {"followed", "ids"} for those that this changes, or NULL';

-- Grants move last, because the other steps check the caller's rights, and moving the grants may take those away.
--
-- A move between the two names of a listed rename follows it.  But that alone makes no changeset.
CREATE FUNCTION catalog_store.move_effects(from_texts text[], to_texts text[], moves_aspects boolean) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    from_refs CONSTANT @extschema@.mcp_ref[] := from_texts::@extschema@.mcp_ref[];
    to_refs CONSTANT @extschema@.mcp_ref[] := to_texts::@extschema@.mcp_ref[];
    renames CONSTANT jsonb := catalog_store.mark_renames(ARRAY(
        SELECT r.id FROM unnest(from_refs, to_refs) AS pair (old_ref, new_ref), LATERAL (
            SELECT id, to_ref FROM catalog_store.rename WHERE catalog_store.same_ref(from_ref, old_ref) OFFSET 0) r
        WHERE catalog_store.same_ref(r.to_ref, new_ref)), true);
    captures CONSTANT jsonb := catalog_store.move_captures(from_texts, to_texts);
    edges CONSTANT jsonb := catalog_store.move_edges(from_refs, to_refs) || catalog_store.move_watches(from_texts, to_texts);
    grants CONSTANT jsonb := catalog_store.move_grants(from_refs, to_refs);
BEGIN
    RETURN catalog_store.build_move_effects(
        to_jsonb(ARRAY(SELECT r FROM unnest(from_texts || to_texts) AS r WHERE r NOT LIKE 'mcp:space:%')), grants, edges, captures,
        CASE WHEN moves_aspects OR grants || edges || captures <> '[]' THEN renames END);
END
$$;
COMMENT ON FUNCTION catalog_store.move_effects IS
    'moves insights, lineage, watches and grants to their new names, and returns the effects';

-- Lineage, watches and grants move only for the "freed" pairs, whose old names are not in use again.
CREATE FUNCTION catalog_store.follow_effects(
    ids bigint[], from_texts text[], to_texts text[], freed_from text[], freed_to text[], moves_grants boolean) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    from_refs CONSTANT @extschema@.mcp_ref[] := freed_from::@extschema@.mcp_ref[];
    to_refs CONSTANT @extschema@.mcp_ref[] := freed_to::@extschema@.mcp_ref[];
    renames CONSTANT jsonb := catalog_store.mark_renames(ids, true);
    captures jsonb;
    edges jsonb;
BEGIN
    -- The renames were chosen before the names were locked.  To follow a swap twice would undo it.
    IF jsonb_array_length(renames -> 'ids') IS DISTINCT FROM cardinality(ids) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'another transaction has just followed one of these renames', HINT = 'Call again to follow the others.';
    END IF;
    captures := catalog_store.move_captures(from_texts, to_texts);
    edges := catalog_store.move_edges(from_refs, to_refs) || catalog_store.move_watches(freed_from, freed_to);
    RETURN catalog_store.build_move_effects(
        to_jsonb(from_texts || to_texts), CASE WHEN moves_grants THEN catalog_store.move_grants(from_refs, to_refs) ELSE '[]' END,
        edges, captures, renames);
END
$$;
COMMENT ON FUNCTION catalog_store.follow_effects IS 'move_effects, for catalog_follow_renames()';

CREATE FUNCTION catalog_store.original_changeset(changeset bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN (WITH RECURSIVE chain (id) AS (
            SELECT changeset UNION ALL SELECT s.reverts FROM chain JOIN catalog_store.changeset s USING (id))
        SELECT min(id) FROM chain);
COMMENT ON FUNCTION catalog_store.original_changeset IS
    'follows a chain of rollbacks back to the changeset that it began with';

CREATE FUNCTION catalog_store.undo_effects(changeset bigint, effects jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    was_applied CONSTANT boolean := effects ? 'applied';
    ids bigint[] := ARRAY(SELECT jsonb_array_elements_text(coalesce(effects -> 'applied', effects -> 'returned'))::bigint);
    captures jsonb;
    edges jsonb;
BEGIN
    IF effects ? 'moved' THEN
        captures := catalog_store.replace_capture_refs((
            SELECT jsonb_agg(s || jsonb_build_object('before', s -> 'after', 'after', s -> 'before'))
            FROM jsonb_array_elements(effects -> 'captures') AS s));
        edges := catalog_store.undo_move_edges(jsonb_path_query_array(effects, '$.edges[*] ? (!exists(@.watch))')) ||
                 catalog_store.unmove_watches(jsonb_path_query_array(effects, '$.edges[*] ? (exists(@.watch))'));
        RETURN catalog_store.build_move_effects(
            effects -> 'moved', catalog_store.unmove_grants(effects -> 'grants'), edges, captures,
            catalog_store.mark_renames(ARRAY(SELECT jsonb_array_elements_text(effects #> '{renames,ids}')::bigint),
                                       effects #> '{renames,followed}' = 'false'));
    END IF;

    -- Undoing "applied" makes the insights pending, and undoing "returned" makes them applied again.  Leave an insight
    -- as it is if it has since been rejected, or applied by a changeset outside this chain of rollbacks.
    ids := ARRAY(SELECT c.id FROM catalog_store.capture c
                 WHERE c.id = ANY (ids) AND c.status <> 'rejected' AND (c.status = 'applied') = was_applied
                   AND (NOT was_applied OR catalog_store.original_changeset(c.changeset_id) = catalog_store.original_changeset(changeset))
                 ORDER BY c.id FOR NO KEY UPDATE);
    UPDATE catalog_store.capture
    SET status = CASE WHEN was_applied THEN 'pending' ELSE 'applied' END, changeset_id = NULL WHERE id = ANY (ids);
    RETURN CASE WHEN cardinality(ids) > 0
                THEN jsonb_build_object(CASE WHEN was_applied THEN 'returned' ELSE 'applied' END, ids) END;
END
$$;
COMMENT ON FUNCTION catalog_store.undo_effects IS
    'undoes a changeset''s effects, and returns the effects of the rollback';

CREATE VIEW catalog_store.curation_problem (problem, object) AS
SELECT 'curation of a missing entity', s.ref::text
FROM catalog_store.subject s
WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE catalog_store.same_ref(ref, s.ref))
  AND NOT EXISTS (SELECT FROM catalog_store.definition WHERE catalog_store.same_ref(ref, s.ref))
UNION ALL
SELECT 'aspect of a missing subject', id::text
FROM catalog_store.aspect a WHERE NOT EXISTS (SELECT FROM catalog_store.subject WHERE id = a.subject_id)
UNION ALL
SELECT 'change of a missing aspect or changeset', id::text
FROM catalog_store.change c
WHERE NOT EXISTS (SELECT FROM catalog_store.aspect WHERE id = c.aspect_id)
   OR NOT EXISTS (SELECT FROM catalog_store.changeset WHERE id = c.changeset_id)
UNION ALL
SELECT 'aspect differs from its history', format('%s of %s', a.name, a.ref)
FROM catalog_store.named_aspect a
LEFT JOIN catalog_store.change c ON c.aspect_id = a.id AND c.version = a.version
WHERE c.standing IS DISTINCT FROM a.standing
   OR CASE WHEN c.delta IS NULL THEN c.value IS DISTINCT FROM a.value ELSE NOT catalog_store.chain_gives(a.id, a.version, a.value) END
   OR a.version <> (SELECT count(*) FROM catalog_store.change WHERE aspect_id = a.id)
UNION ALL
-- The check above covers an aspect's last chain of deltas.  Any other must end in the value that the next change replaced.
SELECT 'deltas differ from the change after them', later.id::text
FROM catalog_store.change c
JOIN catalog_store.change later ON later.aspect_id = c.aspect_id AND later.version = c.version + 1
WHERE c.delta IS NOT NULL
  AND CASE WHEN later.delta IS NULL THEN NOT catalog_store.chain_gives(c.aspect_id, c.version, later.previous)
           ELSE (later.chain_bytes > c.chain_bytes) IS NOT TRUE END
UNION ALL
-- Compute the rows of "link" again from the aspects' values, and compare.  Tags are stored by name and not by
-- reference, and the keys of properties are chosen by users, so a "ref" among them is no link.
SELECT 'link differs from its aspect', format('%s in aspect %s', target, aspect_id)
FROM catalog_store.link l
FULL JOIN (
    SELECT a.id, CASE a.name WHEN 'tags' THEN ('mcp:tag:"' || replace(item #>> '{}', '"', '""') || '"')::@extschema@.mcp_ref::text
                             ELSE item ->> 'ref' END COLLATE "C"
    FROM catalog_store.aspect a,
         jsonb_path_query(coalesce(a.value -> 'references', a.value), 'lax $[*]') AS item
    WHERE a.name = 'tags' OR (a.name NOT LIKE '%properties' AND jsonb_typeof(item) = 'object' AND item ? 'ref')
) AS expected (aspect_id, target) USING (aspect_id, target)
WHERE l.target IS NULL OR expected.target IS NULL
UNION ALL
SELECT 'use of a deleted definition', format('%s in %s', d.ref, a.ref)
FROM catalog_store.definition d
JOIN catalog_store.link l ON l.target = d.ref::text
JOIN catalog_store.named_aspect a ON a.id = l.aspect_id AND a.name <> 'page'
WHERE d.deleted
UNION ALL
SELECT 'definition differs from its record', d.ref::text
FROM catalog_store.definition d
LEFT JOIN catalog_store.named_aspect a ON catalog_store.same_ref(a.subject, d.ref) AND a.name IN ('definition', 'page')
WHERE CASE WHEN a.value IS NULL THEN NOT d.deleted AND d.entity <> 'tag'
           ELSE d.deleted OR d.name <> coalesce(a.value ->> 'name', a.value ->> 'title')
                OR d.slug <> coalesce(a.value ->> 'slug', d.slug) END;
COMMENT ON VIEW catalog_store.curation_problem IS 'the integrity problems in curation, for catalog_verify()';
