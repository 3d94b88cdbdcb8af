-- Keeping stored profiles and quality checks up to date: reacting to changes of rules, deleting old history, and
-- their part in catalog_purge() and catalog_verify().

-- The rows are updated in the order of their ids, to avoid deadlocks.
CREATE FUNCTION catalog_store.drop_outdated_checks(datasets bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    checked CONSTANT bigint[] := ARRAY(SELECT dataset_id FROM catalog_store.dataset_health WHERE dataset_id = ANY (datasets) AND checks <> '[]');
    severities CONSTANT jsonb := (
        SELECT jsonb_object_agg(concat(r.dataset, ' ', r.rule), r.severity)
        FROM catalog_store.rules_of(ARRAY(SELECT ref::text FROM catalog_store.dataset WHERE id = ANY (checked))) r);
    target record;
BEGIN
    FOR target IN SELECT id, ref FROM catalog_store.dataset WHERE id = ANY (checked) ORDER BY id LOOP
        UPDATE catalog_store.dataset_health h SET checks = to_jsonb(ARRAY(
            SELECT result || jsonb_build_object('severity', severities -> key)
            FROM jsonb_array_elements(h.checks) AS result, concat(target.ref, ' ', result ->> 'rule') AS key
            WHERE severities ? key ORDER BY result ->> 'rule'))
        WHERE dataset_id = target.id AND EXISTS (
            SELECT FROM jsonb_array_elements(h.checks) AS result
            WHERE severities -> concat(target.ref, ' ', result ->> 'rule') IS DISTINCT FROM coalesce(result -> 'severity', 'null'));
        IF FOUND THEN
            PERFORM catalog_store.rescore(target.id);
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION catalog_store.drop_outdated_checks IS 'removes the results of rules that were deleted, updates severities, and recomputes the score';

-- OFFSET 0 makes the planner look each row up by its key, and not read a whole table to join it.
CREATE FUNCTION catalog_store.follow_curation(changeset bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM catalog_store.dataset_health) THEN
        RETURN;
    END IF;

    -- Find the datasets in a data product's changed assets or rules. An asset names its dataset in "ref", and a rule in
    -- the first element of "reads".
    PERFORM catalog_store.drop_outdated_checks(ARRAY(
        SELECT DISTINCT d.id FROM catalog_store.whole_change c
        JOIN LATERAL (SELECT name FROM catalog_store.aspect WHERE id = c.aspect_id OFFSET 0) a ON a.name IN ('assets', 'quality_checks')
        -- Other aspects are not arrays, and without the CASE a plan may unpack them before it joins.
        CROSS JOIN jsonb_array_elements(CASE WHEN a.name IN ('assets', 'quality_checks')
                                             THEN coalesce(c.previous, '[]') || coalesce(c.value, '[]') END) AS item
        CROSS JOIN LATERAL (SELECT id FROM catalog_store.dataset WHERE catalog_store.same_ref(
            ref, catalog_store.subject_of(coalesce(item #>> '{reads,0}', item ->> 'ref')::@extschema@.mcp_ref)) OFFSET 0) d
        WHERE c.changeset_id = changeset));
END
$$;
COMMENT ON FUNCTION catalog_store.follow_curation IS 'updates the results of checks and the scores as a changeset requires';

-- Only history expires. A dataset's last profile and the last result of each rule remain, however old.
CREATE FUNCTION catalog_store.expire_profiles() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    oldest CONSTANT timestamptz := now() - current_setting('catalog.history_retention')::interval;
    batch_size CONSTANT integer := 5000;
    profiles integer;
    runs integer;
BEGIN
    DELETE FROM catalog_store.profile_history WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM catalog_store.profile_history WHERE profiled_at < oldest LIMIT batch_size FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS profiles = ROW_COUNT;
    DELETE FROM catalog_store.check_run WHERE id = ANY (ARRAY(
        SELECT id FROM catalog_store.check_run WHERE ran_at < oldest LIMIT batch_size FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS runs = ROW_COUNT;
    RETURN batch_size IN (profiles, runs);
END
$$;
COMMENT ON FUNCTION catalog_store.expire_profiles IS 'deletes a batch of history that is older than catalog.history_retention; true if there may be more';

CREATE FUNCTION catalog_store.purge_profiles(datasets bigint[]) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM catalog_store.profile WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.profile_column WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.profile_history WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.check_run WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_health WHERE dataset_id = ANY (datasets);
    DELETE FROM catalog_store.dataset_quality WHERE dataset_id = ANY (datasets);
END;
COMMENT ON FUNCTION catalog_store.purge_profiles IS 'deletes the profiles and check runs of a connection that is purged';

CREATE VIEW catalog_store.profile_problem (problem, object) AS
SELECT 'row of a missing dataset', format('%s of dataset %s', kind, dataset_id)
FROM (SELECT 'profile', dataset_id FROM catalog_store.profile
      UNION SELECT 'profile', dataset_id FROM catalog_store.profile_column
      UNION SELECT 'profile', dataset_id FROM catalog_store.profile_history
      UNION SELECT 'check run', dataset_id FROM catalog_store.check_run
      UNION SELECT 'quality', dataset_id FROM catalog_store.dataset_health
      UNION SELECT 'quality', dataset_id FROM catalog_store.dataset_quality) AS r (kind, dataset_id)
WHERE NOT EXISTS (SELECT FROM catalog_store.dataset WHERE id = r.dataset_id)
UNION ALL
SELECT 'values of a restricted column', format('%s of %s', c.name, d.ref)
FROM catalog_store.profile p JOIN catalog_store.dataset d ON d.id = p.dataset_id, unnest(catalog_store.unerased_columns(d.id)) AS c (name)
UNION ALL
SELECT 'score differs from its health', dataset_id::text
FROM catalog_store.dataset_health h LEFT JOIN catalog_store.dataset_quality q USING (dataset_id)
WHERE (h.quality ->> 'score')::double precision IS DISTINCT FROM q.score;
COMMENT ON VIEW catalog_store.profile_problem IS 'integrity problems in profiles and checks, for catalog_verify()';
