-- The public functions that read the catalog: one entity as JSON (fetch), one level of the hierarchy (browse), schema
-- histories, API schema documents, and the curation of the tables in a statement (enrich).
--
-- Each gives the same answer for a hidden entity as for a missing one, so that a caller cannot tell them apart.

-- This is PARALLEL UNSAFE because it reads curation and lineage in a subtransaction, which a parallel query cannot
-- start.
CREATE FUNCTION @extschema@.catalog_fetch(ref @extschema@.mcp_ref, as_of timestamptz DEFAULT NULL)
RETURNS jsonb
LANGUAGE c STABLE PARALLEL UNSAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_fetch IS 'all that the caller may know of an entity, or NULL';

-- scan.unread lists the parts of the source that a scan could not read, and a scan does not count if it lists this path
-- or one above it.  It lists them by dotted name, except that an API's operations are listed by URL path, such as
-- /orders.  So pass url_path for an operation.
CREATE FUNCTION catalog_store.last_read_at(connection integer, path text[], url_path text DEFAULT NULL)
RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT s.finished_at FROM catalog_store.scan s
    WHERE s.connection_id = connection AND s.finished_at IS NOT NULL AND s.error IS NULL
      AND NOT s.unread @> jsonb_build_array(jsonb_build_object('path', url_path))
      AND (s.status = 'ok' OR NOT EXISTS (
          SELECT FROM generate_series(0, cardinality(path)) AS depth
          WHERE s.unread @> jsonb_build_array(jsonb_build_object('path', catalog_store.path_text(path[:depth])))))
    ORDER BY s.finished_at DESC LIMIT 1);
COMMENT ON FUNCTION catalog_store.last_read_at IS 'when the last scan that succeeded in reading this path ended';

-- "space" is the path to list, and is empty for the top of the connection.  "sees_all" says that the caller needs no
-- grants on this connection, which saves an access check for each dataset.
CREATE FUNCTION catalog_store.browse_below(c catalog_store.connection, space text[], sees_all boolean)
RETURNS TABLE (name text, level text, ref @extschema@.mcp_ref, dataset_count bigint, last_synced_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
SET jit = off AS $$
DECLARE
    depth CONSTANT integer := cardinality(space) + 1;
    last_scan CONSTANT timestamptz := catalog_store.last_read_at(c.id, space);
    all_was_read CONSTANT boolean := EXISTS (
        SELECT FROM catalog_store.scan s WHERE s.connection_id = c.id AND s.finished_at = last_scan AND s.status = 'ok');
BEGIN
    RETURN QUERY
    -- Group the datasets below the path by the next part of their paths.  A group was last synced by the last scan that
    -- read it, or when one of its registered (not scanned) datasets last changed, whichever is later.
    SELECT e.part COLLATE "default",
           CASE WHEN e.is_dataset THEN CASE WHEN e.operations THEN 'operation' ELSE 'table' END
                WHEN e.operations THEN 'namespace'
                WHEN depth = 1 THEN 'database'
                ELSE 'schema' END,
           CASE WHEN e.is_dataset THEN @extschema@.mcp_dataset(c.kind, c.name, space || e.part)
                ELSE @extschema@.mcp_space(c.kind, c.name, space || e.part) END,
           e.datasets,
           greatest(e.registered_at,
                    CASE WHEN NOT e.scanned THEN NULL
                         WHEN all_was_read THEN last_scan
                         ELSE catalog_store.last_read_at(c.id, (space || e.part) COLLATE "default", e.url_path) END)
    FROM (SELECT d.path[depth] AS part, cardinality(d.path) = depth AS is_dataset,
                 count(*) FILTER (WHERE d.removed_at IS NULL) AS datasets,
                 bool_and(d.type IN ('operation', 'query', 'mutation')) FILTER (WHERE d.removed_at IS NULL) AS operations,
                 bool_or(d.scanned) FILTER (WHERE d.removed_at IS NULL) AS scanned,
                 max(greatest(d.changed_at, d.removed_at)) FILTER (WHERE NOT d.scanned) AS registered_at,
                 min(d.structure ->> 'path') FILTER (WHERE NOT all_was_read AND d.type = 'operation') AS url_path
          FROM catalog_store.dataset d
          WHERE d.connection_id = c.id AND (depth = 1 OR catalog_store.is_under(d.path, space))
            AND (sees_all OR catalog.caller_sees(d.ref))
          GROUP BY 1, 2) e
    WHERE e.datasets > 0
    ORDER BY e.part, e.is_dataset;

    RETURN QUERY
    -- If the path is that of a dataset, list its columns.
    SELECT u.name, 'column', @extschema@.mcp_column(d.ref, u.name), NULL::bigint,
           CASE WHEN d.scanned THEN last_scan ELSE d.changed_at END
    FROM catalog_store.dataset d, unnest(d.column_names) WITH ORDINALITY AS u (name, position)
    WHERE d.connection_id = c.id AND d.path = space AND d.removed_at IS NULL AND catalog.caller_sees(d.ref)
    ORDER BY u.position;
END
$$;
COMMENT ON FUNCTION catalog_store.browse_below IS
    'the rows of catalog_browse for one path: the spaces and datasets directly in it, or a dataset''s columns';

CREATE FUNCTION @extschema@.catalog_browse(connection text DEFAULT NULL, path text[] DEFAULT '{}')
RETURNS TABLE (name text, level text, ref @extschema@.mcp_ref, dataset_count bigint, last_synced_at timestamptz)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET jit = off AS $$
DECLARE
    reached CONSTANT integer[] := catalog.caller_reaches();
    discovered CONSTANT integer[] := catalog.caller_discovers();
    space text[] := ARRAY[]::text[];
    c catalog_store.connection;
BEGIN
    IF connection IS NULL AND cardinality(path) > 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a path needs a connection';
    ELSIF connection IS NULL THEN
        RETURN QUERY
        SELECT s.name, 'source', NULL::@extschema@.mcp_ref, d.datasets,
               greatest(d.registered_at, catalog_store.last_read_at(s.id, space))
        FROM catalog_store.connection s,
             LATERAL (SELECT count(*) FILTER (WHERE removed_at IS NULL) AS datasets,
                             max(greatest(changed_at, removed_at)) FILTER (WHERE NOT scanned) AS registered_at
                      FROM catalog_store.dataset
                      WHERE connection_id = s.id AND (s.id = ANY (discovered) OR catalog.caller_sees(dataset.ref))) d
        WHERE s.id = ANY (reached) AND s.dropped_at IS NULL
        ORDER BY s.name COLLATE "C";
        RETURN;
    END IF;

    SELECT * INTO c FROM catalog_store.connection s
    WHERE s.name = connection AND s.id = ANY (reached) AND s.dropped_at IS NULL;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('connection "%s" does not exist', connection);
    END IF;
    IF cardinality(path) > 0 THEN
        space := @extschema@.mcp_ref_path(catalog_store.stored_form(@extschema@.mcp_space(c.kind, c.name, path)));
    END IF;
    RETURN QUERY SELECT * FROM catalog_store.browse_below(c, space, c.id = ANY (discovered));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_browse IS
    'lists one level of the tree of connections, databases, schemas, tables and columns';

CREATE FUNCTION @extschema@.catalog_schema_history(ref @extschema@.mcp_ref)
RETURNS TABLE (version integer, changed_at timestamptz, change_type text, column_name text,
               previous_type text, new_type text, changed_by text)
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    only_column text;
    wanted @extschema@.mcp_ref;
    d record;
BEGIN
    IF @extschema@.mcp_ref_entity(ref) NOT IN ('dataset', 'column') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'only a dataset or a column has a schema history';
    END IF;
    wanted := catalog_store.stored_form(ref);
    only_column := @extschema@.mcp_ref_column(wanted);
    wanted := catalog_store.subject_of(wanted);

    SELECT s.id, s.created_at, s.created_by, s.column_names INTO d FROM catalog_store.dataset s
    WHERE catalog_store.same_ref(s.ref, wanted) AND catalog.caller_sees(wanted);
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('dataset "%s" does not exist', wanted);
    END IF;
    IF only_column IS NOT NULL AND only_column <> ALL (d.column_names) AND NOT EXISTS (
        SELECT FROM catalog_store.dataset_version v WHERE v.dataset_id = d.id AND only_column = ANY (v.previous_names))
    THEN
        RAISE undefined_object USING MESSAGE = format('column "%s" does not exist', ref);
    END IF;

    RETURN QUERY
    -- Each change is [change_type, column, previous_type, new_type].  Version 1 has no row, so it is added at the end.
    SELECT v.version, v.changed_at, c.change ->> 0, c.change ->> 1, c.change ->> 2, c.change ->> 3, v.changed_by
    FROM catalog_store.dataset_version v, jsonb_array_elements(v.changes) WITH ORDINALITY AS c (change, position)
    WHERE v.dataset_id = d.id AND coalesce(c.change ->> 1 = only_column, true)
    ORDER BY v.version DESC, c.position;
    RETURN QUERY SELECT 1, d.created_at, 'DATASET_CREATED', NULL::text, NULL::text, NULL::text, d.created_by;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_schema_history IS 'how a dataset''s columns changed, newest first';

CREATE FUNCTION @extschema@.catalog_download_document(ref @extschema@.mcp_ref) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM catalog.documents d WHERE catalog_store.same_ref(d.ref, catalog_download_document.ref)) THEN
        RAISE undefined_object USING MESSAGE = format('schema document "%s" does not exist', ref);
    END IF;
    PERFORM catalog_store.require_admin('download a whole document');
    RETURN (SELECT d.body FROM catalog_store.document d WHERE catalog_store.same_ref(d.ref, catalog_download_document.ref));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_download_document IS 'for administrators: the whole text of a schema document';

CREATE FUNCTION @extschema@.catalog_enrich_dataset(ref @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE c STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_enrich_dataset IS
    'like catalog_enrich, for one dataset: its curation, with the descriptions and tags that its columns inherit';

CREATE FUNCTION @extschema@.catalog_enrich(
    connection text, sql text, default_catalog text DEFAULT NULL, default_schema text DEFAULT NULL) RETURNS jsonb
LANGUAGE c STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_enrich IS 'the curation of each table that a statement names';
