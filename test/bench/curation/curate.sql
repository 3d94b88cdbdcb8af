-- Curates every dataset fully: it gets all twelve aspects, and each of its columns gets a description, a tag, and
-- either a glossary term or a classification.
SELECT count(catalog_define('glossary_term', jsonb_build_object('name', 'Term ' || n))) FROM generate_series(0, 199) n;
SELECT count(catalog_define('domain', jsonb_build_object('name', 'Domain ' || n))) FROM generate_series(0, 9) n;

SELECT count(catalog_apply(ref, jsonb_build_array(
    jsonb_build_object('change_type', 'update_description', 'detail', 'One row for each entry of ' || name || ', loaded nightly from the ledger'),
    jsonb_build_object('change_type', 'add_tag', 'detail', 'tier-' || n % 3),
    jsonb_build_object('change_type', 'add_tag', 'detail', 'team-' || n % 40),
    jsonb_build_object('change_type', 'add_glossary_term', 'detail', 'Term ' || n % 200),
    jsonb_build_object('change_type', 'add_owner', 'detail', 'owner_' || n % 50),
    jsonb_build_object('change_type', 'set_domain', 'detail', 'Domain ' || n % 10),
    jsonb_build_object('change_type', 'set_custom_property', 'target', 'refresh', 'detail', 'daily'),
    jsonb_build_object('change_type', 'set_structured_property', 'target', 'retention', 'detail', '["90d"]'::jsonb),
    jsonb_build_object('change_type', 'add_documentation', 'target', 'https://wiki.example.com/' || name, 'detail', 'Runbook'),
    jsonb_build_object('change_type', 'set_classification', 'detail', 'INTERNAL'),
    jsonb_build_object('change_type', 'add_curated_query', 'detail', 'Row count', 'query_sql', 'SELECT count(*) FROM ' || name),
    jsonb_build_object('change_type', 'raise_incident', 'target', 'Late load', 'detail', 'The load ran after noon'),
    jsonb_build_object('change_type', 'add_context_document', 'target', 'Caveats', 'detail', 'Amounts are in cents'))
    || (SELECT jsonb_agg(jsonb_build_object('column', c.name, 'change_type', change_type, 'detail', detail))
        FROM catalog.columns c, LATERAL (VALUES
            ('update_description', 'The ' || c.name || ' of an entry'),
            ('add_tag', 'kind-' || position % 7),
            ('add_glossary_term', CASE WHEN position % 2 = 0 THEN 'Term ' || (n + position) % 200 END),
            ('set_classification', CASE WHEN position % 2 = 1 THEN 'INTERNAL' END)) AS change (change_type, detail)
        WHERE c.dataset = d.ref AND detail IS NOT NULL)))
FROM (SELECT ref, name, row_number() OVER () AS n FROM catalog.datasets) d;
