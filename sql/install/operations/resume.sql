-- catalog_resume(), which an administrator calls after restoring a dump.  It matches the stored rights to this
-- cluster's roles, and lets background work start.

-- Both ALTER EXTENSION UPDATE and catalog_resume() call this.  A restore needs it because it installs the current
-- release and loads the old rows, without running any update script.  Nothing in a dump says which release wrote those
-- rows, so each step here must be harmless on rows that are already up to date.
CREATE FUNCTION catalog_store.migrate_rows() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM catalog_store.count_all_spaces();
    PERFORM catalog_store.fill_key_targets();
    PERFORM catalog_store.fill_copies();
    PERFORM catalog_store.fill_renames();
    UPDATE catalog_store.access_grant g SET principal_name = p.name FROM catalog_store.principal p
    WHERE p.id = g.principal_id AND g.principal_name IS NULL;
    PERFORM catalog_store.fill_label_marks();
    PERFORM catalog_store.delete_orphaned_watches();

    -- The search index is missing after a restore, and may be in an old format after an update.
    PERFORM catalog_store.request_rebuild();
END
$$;
COMMENT ON FUNCTION catalog_store.migrate_rows IS 'brings the rows that any release stored into the present form';

CREATE FUNCTION @extschema@.catalog_resume() RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    bound text[];
    result jsonb;
BEGIN
    PERFORM catalog_store.require_admin('resume the catalog');
    PERFORM catalog_store.lock_administration();

    -- A principal is our stored record of a role.  Those from a dump have another cluster's OIDs, so find their roles
    -- by name, and list them in bound_principal.  Skip those that are listed already: if such a principal's role was
    -- dropped, a new role of the same name must not inherit its rights.
    WITH rebound AS (
        UPDATE catalog_store.principal p SET role_oid = r.oid
        FROM pg_roles r
        WHERE r.rolname::text = p.name AND p.id NOT IN (SELECT principal_id FROM catalog_store.bound_principal)
        RETURNING p.id, p.name
    ), marked AS (
        INSERT INTO catalog_store.bound_principal SELECT id FROM rebound
    )
    SELECT ARRAY(SELECT DISTINCT name FROM rebound ORDER BY 1) INTO bound;

    result := jsonb_build_object(
        'activated', true,
        'roles_bound', bound,
        'roles_missing', ARRAY(
            SELECT DISTINCT name FROM catalog_store.principal
            WHERE id NOT IN (SELECT principal_id FROM catalog_store.bound_principal) ORDER BY 1));
    PERFORM catalog_store.migrate_rows();
    -- This row makes the catalog ready, and lets background work start.
    INSERT INTO catalog_store.activation DEFAULT VALUES ON CONFLICT (only_row, xact) DO UPDATE SET awaits_resume = false;
    PERFORM catalog_store.audit_record('resume', NULL, NULL, result);
    RETURN result;
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_resume IS 'after a restore: binds roles by name again and lets background work start';
