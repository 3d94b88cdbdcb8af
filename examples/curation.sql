-- Adds the shop's curation, such as descriptions, owners and definitions.  Run it after catalog.sql and a first scan.

CREATE FUNCTION pg_temp.shop(name text) RETURNS mcp_ref
RETURN mcp_dataset('postgres', 'shop', current_database()::text || string_to_array(name, '.'));

-- Change a table and scan again, so that it has a schema history.
ALTER TABLE sales.orders ADD COLUMN voucher_code text, ADD COLUMN channel text NOT NULL DEFAULT 'web';
DROP TABLE sales.carts;
SELECT status FROM catalog_scan('shop');

SET ROLE steward;

SELECT catalog_define('domain', '{"name": "Commerce", "description": "All that happens between a visit and a delivery"}');
SELECT catalog_define('domain', '{"name": "Sales", "parent": "commerce", "description": "Customers and their orders",
                                  "owners": ["sales-engineering"]}');
SELECT catalog_define('domain', '{"name": "Logistics", "parent": "commerce", "description": "Stock and parcels"}');
SELECT catalog_define('domain', '{"name": "Finance", "description": "The figures that the company reports", "owners": ["finance"]}');

SELECT catalog_define('tag', '{"name": "pii", "description": "Identifies a person. Never export it."}');
SELECT catalog_define('tag', '{"name": "certified", "description": "Checked every day, and safe to report from"}');

SELECT catalog_define('glossary_node', '{"name": "Metrics", "description": "What the shop measures"}');
SELECT catalog_define('glossary_node', '{"name": "People", "description": "Who the shop deals with"}');
SELECT catalog_define('glossary_term', jsonb_build_object(
    'name', 'Net Revenue', 'parent', 'metrics', 'domain', 'finance', 'status', 'approved', 'owners', ARRAY['finance'],
    'description', 'The value of all orders that were not returned, in euros and with VAT.',
    'synonyms', ARRAY['Turnover', 'Net sales'], 'related_terms', ARRAY['Average Order Value'],
    'formula', 'sum(order_lines.quantity * order_lines.unit_price)',
    'mappings', ARRAY[mcp_column(pg_temp.shop('reporting.daily_revenue'), 'revenue')]));
SELECT catalog_define('glossary_term', '{"name": "Average Order Value", "parent": "metrics", "status": "review",
    "description": "Net revenue divided by the number of orders.", "synonyms": ["AOV"], "related_terms": ["Net Revenue"]}');
SELECT catalog_define('glossary_term', '{"name": "Conversion Rate", "parent": "metrics",
    "description": "The share of visits that end in an order."}');
SELECT catalog_define('glossary_term', '{"name": "Customer", "parent": "people", "domain": "sales", "status": "approved",
    "description": "Someone with an account, whether or not they have ordered."}');

SELECT catalog_apply(pg_temp.shop('sales.orders'), $$[
    {"change_type": "update_description", "detail": "One row for each checkout."},
    {"change_type": "add_owner", "detail": "sales-engineering"},
    {"change_type": "set_domain", "detail": "sales"},
    {"change_type": "set_classification", "detail": "INTERNAL"}
]$$);
SELECT catalog_apply(pg_temp.shop('sales.orders'), $$[
    {"change_type": "update_description",
     "detail": "One row for each checkout, written when the payment clears. A **returned** order keeps its row, so filter on `status` before you sum."},
    {"change_type": "add_tag", "detail": "certified"},
    {"change_type": "set_custom_property", "target": "retention", "detail": "10 years"},
    {"change_type": "add_documentation", "target": "https://example.com/checkout", "detail": "How checkout works"},
    {"change_type": "update_description", "column": "placed_at", "detail": "When the payment cleared, in UTC"},
    {"change_type": "add_glossary_term", "column": "customer_id", "detail": "customer"},
    {"change_type": "add_curated_query", "detail": "Orders by week", "query_description": "Leaves out returns.",
     "query_sql": "SELECT date_trunc('week', placed_at) AS week, count(*)\nFROM sales.orders\nWHERE status <> 'returned'\nGROUP BY 1 ORDER BY 1"},
    {"change_type": "add_context_document", "target": "Guest checkouts",
     "detail": "A guest gets an account at checkout, so `customer_id` is never null."}
]$$, '{"note": "Review before the quarterly report"}');

SELECT catalog_apply(pg_temp.shop('sales.customers'), '[
    {"change_type": "update_description", "detail": "Everyone with an account, and how to reach them."},
    {"change_type": "add_owner", "detail": "sales-engineering"},
    {"change_type": "set_domain", "detail": "sales"},
    {"change_type": "set_classification", "detail": "CONFIDENTIAL"},
    {"change_type": "add_glossary_term", "detail": "customer"},
    {"change_type": "update_description", "column": "country", "detail": "Where the customer is billed, as an ISO 3166 code"},
    {"change_type": "add_tag", "column": "email", "detail": "pii"},
    {"change_type": "set_classification", "column": "email", "detail": "RESTRICTED"}
]');

SELECT catalog_apply(pg_temp.shop('reporting.daily_revenue'), '[
    {"change_type": "update_description",
     "detail": "Net revenue by day and country. The monthly report and the sales dashboard both read it, so the two always agree."},
    {"change_type": "add_owner", "detail": "finance", "owner_type": "BUSINESS_OWNER"},
    {"change_type": "set_domain", "detail": "finance"},
    {"change_type": "add_tag", "detail": "certified"},
    {"change_type": "add_glossary_term", "detail": "net-revenue"},
    {"change_type": "update_description", "column": "revenue", "detail": "In euros, with VAT and without returns"}
]');

SELECT catalog_apply(pg_temp.shop('inventory.stock'), '[
    {"change_type": "set_domain", "detail": "logistics"},
    {"change_type": "raise_incident", "target": "Leipzig counts are a day late", "detail": "The nightly export starts before the count ends."}
]');

SELECT catalog_define('data_product', jsonb_build_object(
    'name', 'Sales Analytics', 'domain', 'sales', 'owners', ARRAY['sales-engineering'], 'status', 'active', 'version', '2.1',
    'description', 'Orders, customers and revenue, ready for reports.',
    'assets', jsonb_build_array(
        jsonb_build_object('ref', pg_temp.shop('sales.orders'), 'role', 'fact'),
        jsonb_build_object('ref', pg_temp.shop('sales.order_lines'), 'role', 'fact'),
        jsonb_build_object('ref', pg_temp.shop('sales.customers'), 'role', 'dimension'),
        jsonb_build_object('ref', pg_temp.shop('reporting.daily_revenue'), 'role', 'aggregate')),
    'consumers', ARRAY['Sales dashboard', 'Monthly report'],
    'sla', '{"freshness": "< 24 hours", "availability": "99.9%", "quality_score": "> 0.8"}'::jsonb,
    'quality_checks', '[{"rule": "order_lines.quantity > 0", "severity": "CRITICAL"},
                        {"rule": "orders.customer_id IS NOT NULL", "severity": "CRITICAL"},
                        {"rule": "customers.phone IS NOT NULL", "severity": "LOW"}]'::jsonb));

SELECT catalog_write_page(jsonb_build_object(
    'slug', 'returns', 'title', 'How returns are booked', 'summary', 'Why the revenue of a past day can still go down',
    'references', ARRAY['mcp:glossary_term:net-revenue'],
    'body', format($$A return adds no row. It changes the status of the order in `%s`.

## What follows from that

- `%s` leaves returned orders out, on the day that they were **placed**.
- A figure is final only after the 30 days in which a customer may return an order.

| Status | Counts as revenue |
|---|---|
| paid | yes |
| shipped | yes |
| returned | no |$$, pg_temp.shop('sales.orders'), pg_temp.shop('reporting.daily_revenue'))));

SELECT catalog_profile(pg_temp.shop(name))
FROM unnest(ARRAY['sales.orders', 'sales.order_lines', 'sales.customers', 'reporting.daily_revenue']) AS name;
SELECT catalog_run_checks('mcp:data_product:sales-analytics');

RESET ROLE;

-- Two jobs report their lineage.  The analyst may not see the vouchers, so that edge is withheld from them.
SELECT catalog_alter_connection(name, jsonb_build_object('namespaces', 'demo://' || name))
FROM unnest(ARRAY['shop', 'uploads', 'ledger']) AS name;
SELECT catalog_record_openlineage(jsonb_build_object(
    'eventType', 'COMPLETE', 'eventTime', now(), 'run', jsonb_build_object('runId', job),
    'job', jsonb_build_object('namespace', 'nightly', 'name', job),
    'inputs', jsonb_build_array(jsonb_build_object('namespace', 'demo://' || source, 'name', input)),
    'outputs', jsonb_build_array(jsonb_build_object('namespace', 'demo://' || target, 'name', output))))
FROM (VALUES ('redeem_vouchers', 'uploads', 'scratch.marketing.vouchers', 'shop', current_database() || '.sales.orders'),
             ('book_refunds', 'shop', current_database() || '.sales.orders', 'ledger', 'books.payments.refunds'))
    AS jobs (job, source, input, target, output);

-- The ledger is governed.  The analyst gets the access level "discover" on it, and the steward owns it.
SELECT catalog_set_space_owners('mcp:space:(registered,ledger,books)', '{steward}');
SELECT catalog_grant('mcp:space:(registered,ledger,books)', 'analyst', 'discover');

SET ROLE analyst;
SELECT catalog_request_access('mcp:dataset:(registered,ledger,books.payments.refunds)', 'read', 'To reconcile returns with refunds');
SELECT catalog_capture(jsonb_build_object(
    'entity', 'insight', 'category', 'correction', 'refs', ARRAY[mcp_column(pg_temp.shop('reporting.order_totals'), 'total')],
    'text', 'The total includes VAT, which surprised me when I compared it with the ledger.',
    'suggested_changes', '[{"change_type": "update_description", "detail": "In euros, with VAT"}]'::jsonb));
RESET ROLE;
