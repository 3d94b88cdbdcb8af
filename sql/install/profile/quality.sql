-- Quality rules and their results, the quality score, and the SLAs and health of a data product.
--
-- A data product is a named group of datasets, its "assets". Its rules are conditions that each row of an asset should
-- meet, and a "check" runs them at the source. Its SLAs are targets for freshness, availability and the quality score.

CREATE VIEW catalog_store.product_dataset AS
SELECT DISTINCT p.ref AS product, d.id AS dataset_id, d.ref AS dataset
FROM catalog_store.definition p
JOIN catalog_store.subject s ON catalog_store.same_ref(s.ref, p.ref)
JOIN catalog_store.aspect a ON a.subject_id = s.id AND a.column_name = '' AND a.name = 'assets'
CROSS JOIN jsonb_array_elements(a.value) AS asset
CROSS JOIN LATERAL (SELECT id, ref FROM catalog_store.dataset
                    WHERE catalog_store.same_ref(ref, catalog_store.subject_of((asset ->> 'ref')::@extschema@.mcp_ref)) OFFSET 0) d
WHERE p.entity = 'data_product' AND NOT p.deleted;
COMMENT ON VIEW catalog_store.product_dataset IS 'the datasets of each data product: its assets, and the datasets of its column assets';

-- A product stores its rules in its aspect "quality_checks". Each names its dataset in the first element of "reads". A
-- rule is inactive while that dataset is not an asset of the product.
--
-- A product may have thousands of assets and rules, and the planner cannot tell how many. So the queries of this file
-- match them by looking keys up in a JSON object, and not by joining two lists.
CREATE FUNCTION catalog_store.stored_rules(product_subject bigint)
RETURNS TABLE (n bigint, rule text, severity text, dataset text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT n, item ->> 'rule', item ->> 'severity', item #>> '{reads,0}'
    FROM jsonb_array_elements((SELECT value FROM catalog_store.aspect
                               WHERE subject_id = product_subject AND column_name = '' AND name = 'quality_checks'))
         WITH ORDINALITY AS r (item, n);
END;
COMMENT ON FUNCTION catalog_store.stored_rules IS 'a product''s rules, active or not, each with its position and its dataset';

CREATE FUNCTION catalog_store.severity_weight(severity text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE lower(severity COLLATE "C") WHEN 'critical' THEN 8 WHEN 'high' THEN 4 WHEN 'low' THEN 1 WHEN 'info' THEN 1 ELSE 2 END;
COMMENT ON FUNCTION catalog_store.severity_weight IS 'the weight of a rule of this severity in the quality score';

CREATE FUNCTION catalog_store.rules_of(refs text[]) RETURNS TABLE (dataset text, rule text, severity text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH product AS MATERIALIZED (
        SELECT subject_id, jsonb_object_agg(wanted, true) AS datasets
        FROM unnest(refs) AS wanted, catalog_store.links_to(wanted) AS linking,
             LATERAL (SELECT subject_id, name FROM catalog_store.aspect WHERE id = linking OFFSET 0) a
        WHERE a.name = 'assets' GROUP BY subject_id)
    SELECT DISTINCT ON (r.dataset, r.rule) r.dataset, r.rule, r.severity
    FROM product, catalog_store.stored_rules(subject_id) r WHERE datasets ? r.dataset
    ORDER BY r.dataset, r.rule, catalog_store.severity_weight(r.severity) DESC, r.severity;
END;
COMMENT ON FUNCTION catalog_store.rules_of IS 'the active rules on these datasets; a rule that several products have gets its highest severity';

-- The score is 0.8 * validity + 0.2 * completeness, or the one of the two that is known. Validity is the mean of the
-- rules' marks, weighted by severity: 1 for a pass, 0 for an error, and for a failure half the share of good rows.
-- Completeness is the share of cells that are not null. See docs/quality.md.
CREATE FUNCTION catalog_store.rescore(dataset bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    health catalog_store.dataset_health;
    validity numeric;
    new_score numeric;
BEGIN
    SELECT * INTO health FROM catalog_store.dataset_health WHERE dataset_id = dataset;
    SELECT sum(weight * CASE c ->> 'status' WHEN 'passed' THEN 1 WHEN 'error' THEN 0
                        ELSE 0.5 * (1 - (c ->> 'failing_rows')::numeric / (c ->> 'total_rows')::numeric) END) / sum(weight)
    INTO validity
    FROM jsonb_array_elements(health.checks) AS c, catalog_store.severity_weight(c ->> 'severity') AS weight
    WHERE c ->> 'status' <> 'unreachable';
    new_score := trim_scale(round(coalesce(0.8 * validity + 0.2 * health.completeness, validity, health.completeness), 4));

    UPDATE catalog_store.dataset_health
    SET quality = jsonb_build_object('score', new_score, 'validity', trim_scale(round(validity, 4)),
                                     'completeness', trim_scale(round(completeness, 4)), 'checks', checks)
    WHERE dataset_id = dataset;
    IF new_score IS NULL THEN
        DELETE FROM catalog_store.dataset_quality WHERE dataset_id = dataset;
    ELSE
        INSERT INTO catalog_store.dataset_quality AS q VALUES (dataset, new_score)
        ON CONFLICT (dataset_id) DO UPDATE SET score = excluded.score WHERE q.score <> excluded.score;
    END IF;
    IF FOUND THEN
        PERFORM catalog_store.request_indexing(ARRAY[dataset]);
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.rescore IS 'recomputes a dataset''s quality score, and has it indexed again if the score changed';

-- If the source was unreachable, a rule's earlier result remains its last result.
CREATE FUNCTION catalog_store.store_checks(dataset bigint, ran_at timestamptz, reached boolean, error text, results jsonb) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    earlier CONSTANT jsonb := (SELECT jsonb_object_agg(result ->> 'rule', result)
                               FROM catalog_store.dataset_health h, jsonb_array_elements(h.checks) AS result WHERE h.dataset_id = dataset);
    run bigint;
BEGIN
    INSERT INTO catalog_store.check_run (dataset_id, ran_at, reached, error, results)
    VALUES (dataset, ran_at, reached, error, coalesce(results, '[]')) RETURNING id INTO run;
    UPDATE catalog_store.dataset_health h SET checks = to_jsonb(ARRAY(
        SELECT CASE WHEN now ->> 'status' = 'unreachable' AND earlier ? (now ->> 'rule') THEN earlier -> (now ->> 'rule') ELSE now - 'error' END
        FROM jsonb_array_elements(results) AS now
        ORDER BY now ->> 'rule'))
    WHERE dataset_id = dataset;

    -- A rule has an event when its status changes.  One that could not be evaluated has not passed, so it counts as failed.
    PERFORM catalog_store.append_event(
        CASE r.status WHEN 'passed' THEN 'check.recovered' ELSE 'check.failed' END,
        (SELECT d.ref FROM catalog_store.dataset d WHERE d.id = dataset), row_to_json(r)::jsonb || jsonb_build_object('run', run))
    FROM jsonb_to_recordset(results) AS r (rule text, severity text, status text, failing_rows bigint, total_rows bigint)
    WHERE r.status NOT IN ('unreachable', coalesce(nullif(earlier -> r.rule ->> 'status', 'unreachable'), 'passed'));
    PERFORM catalog_store.rescore(dataset), catalog_store.expire_profiles();
    RETURN run;
END
$$;
COMMENT ON FUNCTION catalog_store.store_checks IS 'records a run of a dataset''s rules, updates its score, and returns the run''s id';

CREATE FUNCTION catalog_store.duration_seconds(duration text) RETURNS numeric
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_store_duration_seconds';
COMMENT ON FUNCTION catalog_store.duration_seconds IS 'the seconds of a duration such as 1h30m; NULL if it is malformed';

-- The target of "freshness" is an age such as "< 1 hour". The others are shares, such as "99.9%" or "> 0.95".
CREATE FUNCTION catalog_store.sla_bound(name text, target text) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN name <> 'freshness' THEN (
        SELECT bound FROM regexp_match(target, '^(?:>=?)?\s*([0-9]{1,3}(?:\.[0-9]+)?)\s*(%?)$') AS m,
             LATERAL (SELECT m[1]::numeric * CASE m[2] WHEN '%' THEN 0.01 ELSE 1 END AS bound) b
        WHERE bound <= 1)
    -- Drop a leading < or <=, and turn any Unicode space into the ASCII one that duration_seconds() expects.
    ELSE catalog_store.duration_seconds(regexp_replace(target, '^<=?|\s', ' ', 'g'))
    END;
COMMENT ON FUNCTION catalog_store.sla_bound IS 'the number in an SLA''s target: seconds, or a share from 0 to 1; NULL if the target is malformed';

CREATE FUNCTION catalog_store.require_sla(sla jsonb) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wrong CONSTANT text := (SELECT min(key) FROM jsonb_each_text(sla) WHERE catalog_store.sla_bound(key, btrim(value)) IS NULL);
BEGIN
    IF wrong IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('invalid target for "%s": "%s"', wrong, sla ->> wrong),
            HINT = CASE wrong WHEN 'freshness' THEN 'Give an age, such as "< 1 hour", "90m" or "daily".'
                   ELSE 'Give a share, such as "99.9%" or "> 0.95".' END;
    END IF;
END
$$;
COMMENT ON FUNCTION catalog_store.require_sla IS 'raises an error if a target in an object of SLAs is malformed';

-- The actual figure lies between "best" and "worst", either of which may be NULL. The SLA is met if the worst case
-- meets it, missed if the best case misses it, and otherwise unknown.
-- Freshness is an age, for which less is better, so "sign" reverses its comparisons. "is_strict" means that the target
-- has < or >, and not <= or >=.
CREATE FUNCTION catalog_store.sla_state(sla jsonb, name text, best numeric, worst numeric) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT jsonb_build_object(
        'target', sla -> name, 'actual', trim_scale(coalesce(worst, best)),
        'met', CASE WHEN sign * worst > sign * bound OR (worst = bound AND NOT is_strict) THEN true
                    WHEN sign * best < sign * bound OR (best = bound AND is_strict) THEN false END)
    FROM (SELECT catalog_store.sla_bound(name, btrim(sla ->> name)) AS bound, sla ->> name ~ '^\s*[<>][^=]' AS is_strict,
                 CASE name WHEN 'freshness' THEN -1 ELSE 1 END AS sign) target);
COMMENT ON FUNCTION catalog_store.sla_state IS 'an SLA with its target, its actual figure, and whether it is met';

-- Only the assets that are visible to the caller count, because even an average would reveal something about the
-- others.
CREATE FUNCTION catalog_store.product_health(ref text, sla jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    assets CONSTANT bigint[] := ARRAY(SELECT dataset_id FROM catalog_store.product_dataset
                                      WHERE catalog_store.same_ref(product, ref::@extschema@.mcp_ref) AND catalog.caller_sees(dataset));
    -- For each of those assets, the last result of each rule.
    results CONSTANT jsonb := (
        SELECT jsonb_object_agg(d.ref::text, (
                   SELECT coalesce(jsonb_object_agg(result ->> 'rule', result), '{}')
                   FROM catalog_store.dataset_health h, jsonb_array_elements(h.checks) AS result WHERE h.dataset_id = d.id))
        FROM catalog_store.dataset d WHERE d.id = ANY (assets));
    runs record;
    state record;
BEGIN
    SELECT count(*) AS total, catalog_store.share(count(*) FILTER (WHERE reached), count(*)) AS reached INTO runs
    FROM catalog_store.check_run WHERE dataset_id = ANY (assets) AND ran_at > now() - interval '30 days';

    -- Only bounds are known for each asset's last change, so the age of the stalest asset lies between least_age and
    -- most_age. most_age is NULL unless every asset has a known earliest time for its change.
    SELECT round(avg((quality ->> 'score')::numeric), 4) AS score, min(looked_at) FILTER (WHERE changed_before IS NOT NULL) AS looked_at,
           round(max(greatest(extract(epoch FROM looked_at - changed_before), 0)) FILTER (WHERE changed_before IS NOT NULL)) AS least_age,
           CASE count(changed_after) WHEN cardinality(assets)
                THEN round(max(greatest(extract(epoch FROM looked_at - changed_after), 0)) FILTER (WHERE changed_after IS NOT NULL)) END AS most_age
    INTO state
    FROM catalog_store.dataset_health WHERE dataset_id = ANY (assets);

    RETURN jsonb_build_object(
        'score', trim_scale(state.score),
        'sla', jsonb_build_object(
            'freshness', catalog_store.sla_state(sla, 'freshness', nullif(state.least_age, 0), state.most_age)
                         || jsonb_build_object('as_of', catalog_store.utc(state.looked_at)),
            'availability', catalog_store.sla_state(sla, 'availability', runs.reached, runs.reached) || jsonb_build_object('runs', runs.total),
            'quality_score', catalog_store.sla_state(sla, 'quality_score', state.score, state.score)),
        'checks', ARRAY(
            SELECT '{"status": "pending", "failing_rows": null, "total_rows": null, "checked_at": null}'::jsonb || coalesce(results #> ARRAY[r.dataset, r.rule], '{}')
                   || jsonb_build_object('rule', r.rule, 'severity', r.severity, 'dataset', r.dataset)
            FROM catalog_store.stored_rules((SELECT s.id FROM catalog_store.subject s
                                             WHERE catalog_store.same_ref(s.ref, product_health.ref::@extschema@.mcp_ref))) r
            WHERE results ? r.dataset ORDER BY r.n));
END
$$;
COMMENT ON FUNCTION catalog_store.product_health IS 'a data product''s score, SLAs and last check results';

-- An error is shown only to callers who may profile the table, because a source's message can name its host and other
-- tables.
CREATE VIEW catalog.check_runs WITH (security_barrier) AS
SELECT r.id AS run, d.ref AS dataset, r.ran_at, c.rule, c.severity,
       coalesce(c.status, CASE WHEN NOT r.reached THEN 'unreachable' WHEN r.error IS NOT NULL THEN 'error' ELSE 'passed' END) AS status,
       c.failing_rows, c.total_rows, r.reached,
       CASE WHEN catalog.caller_may('profile', d.ref) THEN CASE WHEN c.rule IS NULL THEN r.error ELSE c.error END END AS error
FROM catalog_store.check_run r
JOIN catalog_store.dataset d ON d.id = r.dataset_id
LEFT JOIN jsonb_to_recordset(r.results) AS c (rule text, severity text, status text, failing_rows bigint, total_rows bigint, error text) ON true
WHERE catalog.caller_sees(d.ref) AND catalog.takes_order();
COMMENT ON VIEW catalog.check_runs IS 'the result of each rule at each run; a run without rules has one row';

-- "ref" is a dataset or a data product. The overall status is the worst of the checks' statuses; the array below lists
-- them from best to worst. Only a product's fetch has the key "health". A run checks all rules on a dataset, so for a
-- product those of other products are left out.
CREATE FUNCTION catalog_store.checks_report(ref text, runs jsonb, skipped jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    fetched CONSTANT jsonb := @extschema@.catalog_fetch(ref::@extschema@.mcp_ref);
    own_rules CONSTANT jsonb := (SELECT coalesce(jsonb_object_agg(concat(own ->> 'dataset', ' ', own ->> 'rule'), true), '{}')
                                 FROM jsonb_path_query(fetched, '$.health.checks[*]') AS own);
BEGIN
    RETURN (
        SELECT jsonb_build_object(
            'ref', ref,
            'status', coalesce((ARRAY['passed', 'error', 'unreachable', 'failed'])[
                                   max(array_position(ARRAY['passed', 'error', 'unreachable', 'failed'], c.status))], 'skipped'),
            'score', coalesce(fetched #> '{health,score}', fetched #> '{quality,score}'),
            'checks', coalesce(jsonb_agg(row_to_json(c)::jsonb - '{run,ran_at,reached}'::text[] ORDER BY c.run, c.rule)
                                   FILTER (WHERE c.rule IS NOT NULL OR c.error IS NOT NULL), '[]'),
            'skipped', coalesce(skipped, '[]'))
        FROM catalog.check_runs c
        WHERE c.run = ANY (ARRAY(SELECT jsonb_array_elements_text(runs)::bigint))
          AND (c.rule IS NULL OR NOT fetched ? 'health' OR own_rules ? concat(c.dataset, ' ', c.rule)))
        || CASE WHEN fetched ? 'health' THEN jsonb_build_object('health', fetched -> 'health') ELSE '{}' END;
END
$$;
COMMENT ON FUNCTION catalog_store.checks_report IS 'builds the result of catalog_run_checks from the ids of its runs';

CREATE FUNCTION @extschema@.catalog_run_checks(ref @extschema@.mcp_ref) RETURNS jsonb
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.catalog_run_checks IS 'runs the quality rules of a dataset or a data product at the source';
