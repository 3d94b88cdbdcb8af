// The screens of the portal. views.spec.ts runs the same test on each.
import { shopRef } from "./database";
import { urlOf, type Role } from "./portal";

interface View {
  name: string;
  role: Role;
  path: string;
  /** The SQL function or view that the screen loads its content from. */
  reads: string;
  /** A text that appears once that content has loaded. */
  shows: string;
}

const orders = (tab: string) => urlOf(shopRef("sales.orders"), { tab });

const list: [name: string, role: Role, path: string, reads: string, shows: string][] = [
  ["home", "steward", "/home", "inbox", "Waits for your review"],
  ["search", "analyst", "/?q=revenue", "search", "daily_revenue"],
  ["dataset", "keeper", urlOf(shopRef("sales.orders"), { column: "placed_at" }), "fetch", "Trace its lineage"],
  ["dataset with an incident", "analyst", urlOf(shopRef("inventory.stock")), "fetch", "Open incident"],
  ["removed dataset", "analyst", urlOf(shopRef("sales.carts")), "fetch", "was removed"],
  [
    "lineage",
    "analyst",
    urlOf(shopRef("reporting.order_totals"), { tab: "lineage", column: "total" }),
    "fetch",
    "unit_price",
  ],
  ["impact", "analyst", urlOf(shopRef("sales.orders"), { tab: "impact", column: "id" }), "impact", "Foreign key"],
  ["profile", "steward", urlOf(shopRef("sales.order_lines"), { tab: "profile" }), "last_profile", "unit_price"],
  ["queries", "steward", orders("queries"), "fetch", "Orders by week"],
  ["schema history", "analyst", orders("schema"), "schema_history", "Column added"],
  ["edits", "steward", orders("history"), "history_page", "Review before the quarterly report"],
  [
    "access",
    "keeper",
    urlOf("mcp:dataset:(registered,ledger,books.payments.refunds)", { tab: "access" }),
    "access_requests",
    "To reconcile",
  ],
  ["space", "analyst", urlOf("mcp:space:(postgres,shop,shop.sales)"), "browse", "page_views"],
  ["schema document", "keeper", urlOf("mcp:schema_document:(api,shipping,openapi.yaml)"), "fetch", "listShipments"],
  ["changes", "keeper", "/changes?connection=shop&type=dataset,column,key", "events_before", "The first scan of"],
  ["glossary", "steward", "/glossary", "definitions", "Net Revenue"],
  ["term", "steward", urlOf("mcp:glossary_term:net-revenue"), "fetch", "Turnover"],
  ["domains", "analyst", "/domains", "definitions", "Logistics"],
  ["data product", "steward", urlOf("mcp:data_product:sales-analytics"), "fetch", "quantity > 0"],
  ["pages", "steward", "/pages", "pages", "How returns are booked"],
  ["page", "analyst", urlOf("mcp:knowledge_page:returns"), "fetch", "Net Revenue"],
  ["sensitive data", "steward", "/sensitive", "sensitive_columns", "customer_value.email"],
  ["review", "steward", "/review", "insights", "The total includes VAT"],
  ["migration", "analyst", "/migration", "connections", "Default schema"],
  ["scans", "keeper", "/admin", "scans", "storefront"],
  ["settings", "keeper", "/admin/catalog?tab=settings", "settings", "Scan every"],
  ["documents", "keeper", "/admin/catalog?tab=documents", "documents", "schema.graphql"],
  ["imports", "keeper", "/admin/catalog?tab=import", "imports", "A dbt manifest"],
  ["unmatched edges", "keeper", "/admin/catalog?tab=unmatched", "unmatched_edges", "matches"],
  ["connections", "keeper", "/admin/connections", "connections", "This database"],
  ["notifiers", "keeper", "/admin/notifiers", "notifiers", "New notifier"],
  ["personas", "keeper", "/admin/personas", "personas", "stewards"],
  ["tokens", "keeper", "/admin/tokens", "tokens", "Active"],
];

export const views: View[] = list.map(([name, role, path, reads, shows]) => ({ name, role, path, reads, shows }));
