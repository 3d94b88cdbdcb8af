-- The public functions that read the catalog: one entity as JSON (fetch), schema histories, API schema documents, and
-- the curation of the tables in a statement (enrich).
--
-- Each gives the same answer for a hidden entity as for a missing one, so that a caller cannot tell them apart.

-- This is PARALLEL UNSAFE because it reads curation and lineage in a subtransaction, which a parallel query cannot
-- start.
CREATE FUNCTION @extschema@.catalog_fetch(ref @extschema@.mcp_ref, as_of timestamptz DEFAULT NULL)
RETURNS jsonb
LANGUAGE c STABLE PARALLEL UNSAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_fetch IS 'all that the caller may know of an entity, or NULL';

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
    -- src/scan/history.h explains a change's array.  Version 1 has no row, so it is added at the end.
    SELECT v.version, v.changed_at, c.change ->> 0, c.change ->> 1, c.change ->> 2, c.change ->> 3, v.changed_by
    FROM catalog_store.dataset_version v, jsonb_array_elements(v.changes) WITH ORDINALITY AS c (change, position)
    WHERE v.dataset_id = d.id AND coalesce(c.change ->> 1 = only_column, c.change #> '{4,columns}' ? only_column, true)
    ORDER BY v.version DESC, c.position;
    RETURN QUERY SELECT 1, d.created_at, 'DATASET_CREATED', NULL::text, NULL::text, NULL::text, d.created_by;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_schema_history IS 'how a dataset''s columns, keys and definition changed, newest first';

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
