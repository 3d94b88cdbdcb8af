-- Tests every change type, what a fetch and the history show of it, and rolling it back.
\set VERBOSITY default
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

-- Times and the name of the role that runs this differ from run to run.
CREATE FUNCTION bare(document jsonb) RETURNS jsonb LANGUAGE sql
RETURN regexp_replace(document::text, ', "(written|created|status_changed)_(at|by)": "[^"]*"', '', 'g')::jsonb;
CREATE FUNCTION aspect_values(ref mcp_ref) RETURNS TABLE (aspect text, version jsonb, value jsonb) LANGUAGE sql
BEGIN ATOMIC
    SELECT key, value -> 'version', value -> 'value' FROM jsonb_each(catalog_fetch(ref) -> 'aspects') ORDER BY key COLLATE "C";
END;

\set orders 'mcp:dataset:(registered,lake,sales.orders)'
\set email 'mcp:column:(registered,lake,sales.orders,email)'
SELECT catalog_register(catalog_add_connection('lake', 'registered') ->> 'name', '{
    "path": ["sales", "orders"], "columns": [{"name": "id", "type": "bigint"}, {"name": "email", "type": "text"}]}');
SELECT catalog_define('domain', '{"name": "Sales"}'), catalog_define('glossary_term', '{"name": "Net Revenue"}');

SELECT catalog_apply(:'orders', '[
    {"change_type": "update_description", "detail": "One row for each order"},
    {"change_type": "add_tag", "detail": "Gold"},
    {"change_type": "add_tag", "detail": "GOLD"},
    {"change_type": "add_glossary_term", "detail": "net revenue"},
    {"change_type": "add_owner", "detail": "finance", "owner_type": "BUSINESS_OWNER"},
    {"change_type": "add_owner", "detail": "platform"},
    {"change_type": "set_domain", "detail": "sales"},
    {"change_type": "set_custom_property", "target": "tier", "detail": 1},
    {"change_type": "set_structured_property", "target": "regions", "detail": ["eu", 365]},
    {"change_type": "add_documentation", "target": "https://wiki.example.com/orders", "detail": "The wiki"},
    {"change_type": "set_classification", "detail": "internal"},
    {"change_type": "add_curated_query", "detail": "Count", "query_sql": "SELECT count(*) FROM orders"},
    {"change_type": "raise_incident", "target": "Late", "detail": "No rows since Monday"},
    {"change_type": "flag_quality_issue", "detail": "Totals are negative"},
    {"change_type": "add_context_document", "target": "Backfill", "detail": "Run it at night"},
    {"change_type": "add_tag", "target": "column:email", "detail": "pii"},
    {"change_type": "set_classification", "column": "email", "detail": "RESTRICTED"}
]', '{"note": "first pass"}') - 'resulting_state';
SELECT * FROM aspect_values(:'orders');
SELECT * FROM aspect_values(:'email');
SELECT name, description, tags, classification FROM catalog.datasets WHERE connection = 'lake';
SELECT name FROM catalog.columns WHERE 'pii' = ANY (tags) AND description IS NULL;

-- A repeat changes nothing, and a dry run writes nothing.
SELECT bare(catalog_apply(:'email', '{"change_type": "add_tag", "detail": "PII"}'));
SELECT jsonb_pretty(bare(catalog_apply(:'email', '[
    {"change_type": "remove_tag", "detail": "Pii"},
    {"change_type": "add_tags", "detail": "x"},
    {"change_type": "update_description", "detail": "Where receipts go"},
    {"change_type": "set_classification", "detail": "PUBLIC", "expected_version": 7}
]', '{"dry_run": true}')));

-- A bad change names its position and the choices.
SELECT catalog_apply(:'orders', '[{"change_type": "add_tag", "detail": "a"}, {"change_type": "set_classification", "detail": "secret"}]');
SELECT catalog_apply('mcp:domain:sales', '[{"change_type": "add_tag", "detail": "a"}]');

SELECT value #>> '{0,id}' AS query FROM aspect_values(:'orders') WHERE aspect = 'curated_queries' \gset
SELECT value #>> '{0,id}' AS incident FROM aspect_values(:'orders') WHERE aspect = 'incidents' \gset
SELECT value #>> '{0,id}' AS document FROM aspect_values(:'orders') WHERE aspect = 'context_documents' \gset
SELECT catalog_apply(:'orders', format('[
    {"change_type": "update_description", "detail": null},
    {"change_type": "remove_tag", "detail": "gold"},
    {"change_type": "remove_glossary_term", "detail": "mcp:glossary_term:net-revenue"},
    {"change_type": "remove_owner", "detail": "finance"},
    {"change_type": "remove_domain"},
    {"change_type": "remove_custom_property", "target": "tier"},
    {"change_type": "remove_structured_property", "target": "regions"},
    {"change_type": "remove_documentation", "target": "https://wiki.example.com/orders"},
    {"change_type": "remove_classification"},
    {"change_type": "remove_curated_query", "target": "%s"},
    {"change_type": "resolve_incident", "target": "%s", "detail": "The job was stuck"},
    {"change_type": "update_context_document", "target": "%s", "detail": "Run it on Sundays"}
]', :'query', :'incident', :'document')::jsonb) - 'resulting_state';
SELECT * FROM aspect_values(:'orders');
SELECT catalog_apply(:'orders', jsonb_build_object('change_type', 'remove_context_document', 'target', :'document')) - 'resulting_state';

-- Later writes block a rollback until they are rolled back themselves.
SELECT catalog_rollback(4);
SELECT catalog_rollback(4, '{"dry_run": true}') - 'changes';
SELECT catalog_rollback(5);
SELECT catalog_rollback(4);
SELECT catalog_rollback(4);
SELECT * FROM aspect_values(:'orders');
SELECT changeset_id, version, previous, value FROM catalog_history(:'orders') WHERE aspect = 'description';
SELECT id, action, note, change_count, rolls_back, last_rollback FROM catalog.changesets ORDER BY id;
SELECT cursor, changeset_id, ref, aspect FROM catalog_changes_since(15, 4);

-- Definitions.
SELECT catalog_define('glossary_node', '{"name": "Finance"}');
SELECT catalog_define('glossary_term', '{
    "name": "Revenue", "description": "Income from sales", "parent": "Finance", "domain": "Sales", "owners": ["finance"],
    "synonyms": ["Top Line"], "related_terms": ["Net Revenue", "ARPU"], "formula": "sum(orders.amount)", "status": "review",
    "mappings": [{"ref": "mcp:dataset:(registered,lake,sales.orders)", "column": "id", "relationship": "SOURCE"}]}');
SELECT jsonb_pretty(bare(catalog_fetch('mcp:glossary_term:revenue')));
SELECT catalog_define('data_product', '{
    "name": "Sales Analytics", "domain": "Sales", "assets": [{"ref": "mcp:dataset:(registered,lake,sales.orders)", "role": "fact"}],
    "sla": {"freshness": "< 1 hour", "availability": "99.9%", "quality_score": "> 0.95"}, "consumers": ["bi"],
    "quality_checks": [{"rule": "orders.id > 0", "severity": "CRITICAL"}],
    "documentation": "https://wiki.example.com/sales", "status": "ACTIVE", "version": "2.3.0"}');
SELECT jsonb_pretty(bare(catalog_fetch('mcp:data_product:sales-analytics')));
SELECT bare(catalog_fetch('mcp:tag:PII'));
SELECT ref, name, slug, owners, parent, domain, status FROM catalog.definitions ORDER BY ref;
SELECT * FROM catalog_members('mcp:domain:sales');
SELECT catalog_delete_definition('mcp:domain:sales');

-- Pages and insights.
SELECT catalog_write_page('{"slug": "orders", "title": "Reading orders", "references": ["mcp:glossary_term:revenue"],
    "body": "Start at `mcp:dataset:(registered,lake,sales.orders)`, once urn:li:tag:gold."}');
SELECT jsonb_pretty(bare(catalog_fetch('mcp:knowledge_page:orders')));
SELECT catalog_capture('{"text": "id has gaps", "category": "data_quality", "refs": ["mcp:column:(registered,lake,sales.orders,id)"]}');
SELECT jsonb_pretty(catalog_review('mcp:insight:1', 'approve', 'True') - '{author,created_at,reviewed_at,reviewed_by}'::text[]);

SELECT * FROM catalog_verify();
SELECT catalog_drop_connection('lake'), catalog_purge('lake');
SELECT ref, aspect FROM catalog.changes WHERE changeset_id = (SELECT max(id) FROM catalog.changesets) ORDER BY position;
SELECT * FROM catalog_verify();

SET client_min_messages = warning;
DROP EXTENSION catalog CASCADE;
DROP FUNCTION bare;
CREATE EXTENSION catalog;
