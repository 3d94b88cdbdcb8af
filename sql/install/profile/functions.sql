-- Storing and reading profiles. A profile is the statistics of a table's data, such as each column's nulls and distinct
-- values. figures.sql computes those of one column.

CREATE FUNCTION catalog_store.earlier_datasets(dataset bigint) RETURNS SETOF bigint
LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    WITH RECURSIVE former (id) AS (
        SELECT dataset UNION SELECT d.id FROM former JOIN catalog_store.dataset d ON d.renamed_to = former.id)
    SELECT id FROM former;
END;
COMMENT ON FUNCTION catalog_store.earlier_datasets IS 'the ids of a dataset and of the datasets that were renamed to it at the source';

-- Update changed_after and changed_before, the two times between which the table last changed. "status" is what the
-- source reported at the time "at": {"fingerprint", "modified_at", "size_bytes", "writes"}. The fingerprint changes
-- whenever the rows do. A status that is older than the stored one is ignored.
--
-- PostgreSQL keeps no modification time for a table. If its count of writes has grown, the change lies between the
-- previous status and this one. It may also give the commit time of its newest row as modified_at. That is more exact,
-- but misses a later DELETE. So modified_at is ignored if the count has grown although modified_at is more than a
-- minute older than the previous status.
CREATE FUNCTION catalog_store.store_status(dataset bigint, at timestamptz, status jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    modified_at timestamptz := (status ->> 'modified_at')::timestamptz;
    earlier catalog_store.dataset_health;
    was_written boolean;
BEGIN
    INSERT INTO catalog_store.dataset_health (dataset_id, looked_at) VALUES (dataset, now()) ON CONFLICT DO NOTHING;
    SELECT * INTO earlier FROM catalog_store.dataset_health WHERE dataset_id = dataset FOR UPDATE;
    IF status IS NULL OR (at < earlier.looked_at AND earlier.changed_before IS NOT NULL) THEN
        RETURN;
    ELSIF earlier.fingerprint = status ->> 'fingerprint' THEN
        UPDATE catalog_store.dataset_health SET looked_at = at WHERE dataset_id = dataset;
        RETURN;
    END IF;

    was_written := earlier.writes < (status ->> 'writes')::numeric;
    IF was_written AND modified_at < earlier.looked_at - interval '1 minute' THEN
        modified_at := NULL;
    END IF;
    UPDATE catalog_store.dataset_health
    SET looked_at = at, fingerprint = status ->> 'fingerprint', writes = (status ->> 'writes')::numeric,
        changed_after = coalesce(modified_at, CASE WHEN was_written THEN earlier.looked_at ELSE earlier.changed_after END),
        changed_before = coalesce(modified_at, CASE WHEN status ->> 'fingerprint' IS NOT NULL THEN at END)
    WHERE dataset_id = dataset;
END
$$;
COMMENT ON FUNCTION catalog_store.store_status IS 'records what a source reported about a table''s last change';

-- A profile must not store values from a column that is classified RESTRICTED, whatever it is called now. Labels
-- follow the renames that are known (see src/sensitivity/labels.h), and this covers those that are not.
--
-- It reads the classifications on the dataset's earlier names too. An unknown rename of a column looks like one column
-- removed and one added. Therefore every column that was added together with the removal of a restricted one counts as
-- restricted, until it has its own classification.
CREATE FUNCTION catalog_store.restricted_columns(dataset bigint) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(
    WITH RECURSIVE self AS (
        SELECT d.id, d.ref, d.renamed_to, d.removed_at, d.column_names FROM catalog_store.dataset d
        WHERE d.id = ANY (ARRAY(SELECT catalog_store.earlier_datasets(dataset)))
    ), classified AS (
        SELECT DISTINCT ON (1) a.column_name COLLATE "default" AS name, a.value
        FROM self JOIN catalog_store.subject s ON catalog_store.same_ref(s.ref, self.ref)
        JOIN catalog_store.aspect a ON a.subject_id = s.id AND a.name = 'classification' AND a.value IS NOT NULL
        ORDER BY 1, self.id = dataset DESC, self.id DESC
    ), step (removed, added) AS MATERIALIZED (
        -- The columns that were removed and added together: at each schema version, and at each rename of the dataset.
        SELECT array_agg(change ->> 1) FILTER (WHERE change ->> 0 = 'COLUMN_REMOVED'),
               array_agg(change ->> 1) FILTER (WHERE change ->> 0 = 'COLUMN_ADDED')
        FROM self JOIN catalog_store.dataset_version v ON v.dataset_id = self.id, jsonb_array_elements(v.changes) AS change
        GROUP BY v.dataset_id, v.version
        UNION ALL
        SELECT ARRAY(SELECT unnest(old.column_names) EXCEPT SELECT unnest(renamed.names)),
               ARRAY(SELECT unnest(renamed.names) EXCEPT SELECT unnest(old.column_names))
        FROM self old JOIN self new ON new.id = old.renamed_to, LATERAL (
            SELECT coalesce((SELECT v.previous_names FROM catalog_store.dataset_version v
                             WHERE v.dataset_id = new.id AND v.changed_at > old.removed_at AND v.previous_names IS NOT NULL
                             ORDER BY v.version LIMIT 1), new.column_names)) renamed (names)
    ), restricted (name) AS (
        SELECT name FROM classified WHERE value = '"RESTRICTED"'
        UNION
        SELECT successor COLLATE "default" FROM restricted r JOIN step ON r.name = ANY (step.removed), unnest(step.added) AS successor
        WHERE successor NOT IN (SELECT name FROM classified))
    SELECT name FROM restricted);
COMMENT ON FUNCTION catalog_store.restricted_columns IS 'the columns that are classified RESTRICTED, also under an earlier name; an empty name stands for the dataset';

CREATE FUNCTION catalog_store.table_figures(dataset bigint, at timestamptz, status jsonb, measures jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rows_now CONSTANT bigint := (measures -> 'row_count')::bigint;
    is_estimate CONSTANT boolean := (measures -> 'row_count_margin')::bigint > 0;
    dataset_ids CONSTANT bigint[] := ARRAY(SELECT catalog_store.earlier_datasets(dataset));
    base catalog_store.profile_history;
    health catalog_store.dataset_health;
BEGIN
    -- Growth is measured from the profile nearest to 30 days ago. One under an hour old is too recent for a daily
    -- rate.
    SELECT * INTO base FROM catalog_store.profile_history
    WHERE dataset_id = ANY (dataset_ids) AND profiled_at <= at - interval '1 hour'
    ORDER BY abs(extract(epoch FROM at - interval '30 days' - profiled_at)) LIMIT 1;
    SELECT * INTO health FROM catalog_store.dataset_health WHERE dataset_id = dataset;

    RETURN jsonb_build_object(
        'profiled_at', catalog_store.utc(at), 'row_count', rows_now, 'size_bytes', status -> 'size_bytes',
        'column_count', jsonb_array_length(measures -> 'columns'), 'sampled', measures -> 'sampled', 'sample', NULL,
        'last_modified', CASE WHEN health.changed_after = health.changed_before THEN catalog_store.utc(health.changed_after) END,
        'modified_between', ARRAY[catalog_store.utc(health.changed_after), catalog_store.utc(health.changed_before)],
        'growth_rate', trim_scale(round((rows_now - base.row_count) * 86400 / extract(epoch FROM at - base.profiled_at), 2)),
        'schema_stability', (
            SELECT count(*) FROM catalog_store.dataset_version v, jsonb_array_elements(v.changes) AS change
            WHERE v.dataset_id = ANY (dataset_ids) AND v.changed_at > at - interval '90 days' AND change ->> 0 LIKE 'COLUMN%'),
        'estimated', array_remove(ARRAY[CASE WHEN is_estimate THEN 'row_count' END,
                                        CASE WHEN (is_estimate OR base.is_estimate) AND base.row_count IS NOT NULL THEN 'growth_rate' END], NULL));
END
$$;
COMMENT ON FUNCTION catalog_store.table_figures IS 'the table-level part of a profile';

-- "measures" has the raw figures from profile/measure.c, and "status" is as for store_status(). The caller has locked
-- the dataset's row in the table "subject", so nobody can classify a column between our reading of the classifications
-- and our storing of its values.
CREATE FUNCTION catalog_store.store_profile(dataset bigint, version integer, at timestamptz, status jsonb, measures jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dataset_ref CONSTANT @extschema@.mcp_ref := (SELECT d.ref FROM catalog_store.dataset d WHERE d.id = dataset);
    restricted CONSTANT text[] := catalog_store.withheld_columns(
        dataset_ref, ARRAY(SELECT jsonb_array_elements(measures -> 'columns') ->> 'name'));
    row_count CONSTANT bigint := (measures -> 'row_count')::bigint;
    whole jsonb := catalog_store.table_figures(dataset, at, status, measures);
    sampled_rows numeric;
    margin_factor numeric;
    summary jsonb;
BEGIN
    -- Compute the margin of error at 95% confidence, hence 1.96. A sample may be made of whole pages, and in the worst
    -- case all rows of a page are alike, so the number of pages limits the precision too. The standard deviation of a
    -- ratio is at most 1/2, which gives ratio_margin.
    IF (measures -> 'sampled')::boolean THEN
        sampled_rows := (SELECT min((m ->> 'rows')::numeric) FROM jsonb_array_elements(measures -> 'columns') AS m);
        margin_factor := 1.96 * sqrt(1 / greatest(sampled_rows, 1) + coalesce(1 / nullif((measures -> 'pages')::numeric, 0), 0));
        whole := whole || jsonb_build_object('sample', jsonb_build_object(
            'rows', sampled_rows, 'fraction', catalog_store.share(sampled_rows, row_count), 'confidence', 0.95,
            'ratio_margin', round(margin_factor / 2, 6), 'row_count_margin', measures -> 'row_count_margin'));
    END IF;

    DELETE FROM catalog_store.profile_column WHERE dataset_id = dataset;
    INSERT INTO catalog_store.profile_column
    SELECT dataset, c.position, c.m ->> 'name',
           f.figures || jsonb_build_object(
               'values_withheld', w.reason,
               'sensitive', CASE WHEN s.finding IS NOT NULL THEN
                   s.finding || jsonb_build_object('insight', catalog_store.propose_sensitivity(dataset_ref, c.m ->> 'name', s.finding)) END,
               'estimated', ARRAY(
                   SELECT key FROM jsonb_each(f.figures || f.data)
                   WHERE margin_factor IS NOT NULL AND value <> 'null' AND key NOT IN ('name', 'type', 'error', 'distinct_range', 'mean_margin')
                   ORDER BY key)),
           CASE WHEN w.reason IS NULL THEN f.data END
    FROM jsonb_array_elements(measures -> 'columns') WITH ORDINALITY AS c (m, position),
         catalog_store.column_figures(c.m, row_count, margin_factor) AS f,
         catalog_store.sensitivity(c.m ->> 'kind', f.figures) AS s (finding),
         LATERAL (SELECT CASE WHEN c.m ->> 'name' = ANY (restricted) THEN 'restricted'
                              WHEN s.finding IS NOT NULL THEN 'sensitive' END AS reason) w;

    INSERT INTO catalog_store.profile VALUES (dataset, store_profile.version, status ->> 'fingerprint', whole)
    ON CONFLICT (dataset_id) DO UPDATE SET version = excluded.version, fingerprint = excluded.fingerprint, figures = excluded.figures;
    INSERT INTO catalog_store.profile_history
    VALUES (dataset, at, row_count, (status ->> 'size_bytes')::bigint, whole -> 'estimated' ? 'row_count') ON CONFLICT DO NOTHING;

    summary := jsonb_build_object('profiled_at', whole -> 'profiled_at', 'row_count', row_count, 'sampled', whole -> 'sampled');
    UPDATE catalog_store.dataset_health
    SET profile = summary,
        completeness = (SELECT 1 - avg((figures ->> 'null_ratio')::numeric) FROM catalog_store.profile_column WHERE dataset_id = dataset)
    WHERE dataset_id = dataset;
    PERFORM catalog_store.rescore(dataset), catalog_store.expire_profiles();
    RETURN summary;
END
$$;
COMMENT ON FUNCTION catalog_store.store_profile IS 'replaces a dataset''s profile, and captures an insight for each sensitive column that it detects';

-- Values are erased when they become restricted.  That is put off for a row that another transaction has locked.
CREATE FUNCTION catalog_store.unerased_columns(dataset bigint) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN catalog_store.withheld_columns(
        catalog_store.ref_at(dataset, ''), ARRAY(SELECT name FROM catalog_store.profile_column WHERE dataset_id = dataset AND data IS NOT NULL));
END
$$;
COMMENT ON FUNCTION catalog_store.unerased_columns IS 'the restricted columns of a dataset whose values are still stored';

CREATE FUNCTION catalog_store.shown_profile(dataset bigint) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dataset_ref CONSTANT @extschema@.mcp_ref := (SELECT d.ref FROM catalog_store.dataset d WHERE d.id = dataset);
    may_read_values CONSTANT boolean := catalog.caller_may('profile', dataset_ref);
    restricted CONSTANT text[] := catalog_store.unerased_columns(dataset);
    -- Every column has all of these keys in the result, with null for a figure that it lacks.
    unknown CONSTANT jsonb := (
        SELECT jsonb_object_agg(key, NULL::jsonb)
        FROM unnest('{null_count,null_ratio,distinct_count,distinct_ratio,min,max,mean,median,stddev,histogram,top_values,
                      patterns,min_length,max_length}'::text[]) AS key);
BEGIN
    RETURN (
        SELECT p.figures || jsonb_build_object('ref', dataset_ref::text, 'columns', ARRAY(
            SELECT unknown || c.figures || CASE
                       WHEN may_read_values AND c.name = ANY (restricted) THEN '{"values_withheld": "restricted"}'
                       WHEN may_read_values THEN coalesce(c.data, '{}')
                       ELSE jsonb_strip_nulls(jsonb_build_object(
                           'values_withheld', CASE WHEN c.data IS NOT NULL THEN 'permission' END,
                           'error', CASE WHEN c.figures ? 'error' THEN 'not all of its figures could be read' END)) END
            FROM catalog_store.profile_column c WHERE c.dataset_id = dataset ORDER BY c.position))
        FROM catalog_store.profile p WHERE p.dataset_id = dataset);
END
$$;
COMMENT ON FUNCTION catalog_store.shown_profile IS 'a dataset''s stored profile or NULL, without the values that the caller may not read; it does not check that the dataset is visible';

CREATE FUNCTION @extschema@.catalog_profile(ref @extschema@.mcp_ref, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_profile IS 'profiles a table at its source in this session, and stores the result';

CREATE FUNCTION @extschema@.catalog_request_profile(ref @extschema@.mcp_ref, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_request_profile IS 'queues a profile, as a job of catalog.jobs';

CREATE FUNCTION @extschema@.catalog_last_profile(ref @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored CONSTANT @extschema@.mcp_ref := catalog_store.stored_form(ref);
BEGIN
    IF NOT catalog.caller_sees(stored) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT catalog_store.shown_profile(d.id) FROM catalog_store.dataset d WHERE catalog_store.same_ref(d.ref, stored));
END
$$;
COMMENT ON FUNCTION @extschema@.catalog_last_profile IS 'the stored profile of a dataset; NULL if there is none, or the dataset is not visible to the caller';

CREATE VIEW catalog.profile_history WITH (security_barrier) AS
SELECT d.ref AS dataset, h.profiled_at, h.row_count, h.size_bytes, h.is_estimate
FROM catalog_store.profile_history h JOIN catalog_store.dataset d ON d.id = h.dataset_id
WHERE catalog.caller_sees(d.ref) AND catalog.takes_order();
COMMENT ON VIEW catalog.profile_history IS 'the size of a dataset at each of its profiles';
