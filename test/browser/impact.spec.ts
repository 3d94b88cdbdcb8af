// Tests the Impact tab: what it lists, that it gives no false all-clear, and what is copied and downloaded.

import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { addEdge, apply, registerTable, shopRef, sql } from "./database";
import { button, expect, link, openTab, row, section, test, urlOf } from "./portal";

const impactOf = (ref: string) => urlOf(ref, { tab: "impact" });
const summary = (page: Page) => page.getByRole("status", { name: "Summary" });

async function downloadedCsv(page: Page) {
  const download = page.waitForEvent("download");
  await button(page, "Download as CSV").click();
  return readFile(await (await download).path(), "utf8");
}

test("a table lists its dependents and whom to tell, and so does a column", async ({ page, visit }) => {
  await visit("keeper", urlOf(shopRef("sales.orders")));
  await expect(section(page, "Structure")).toContainText(/Referenced by\s*sales.order_lines order_id → id/);
  await openTab(page, "Impact");
  await expect(row(page, "sales.order_lines")).toContainText(/Foreign key.*Blocks a drop/);
  await expect(row(page, "reporting.monthly_revenue")).toContainText(/View.*Lineage.*reporting.daily_revenue/);
  await expect(link(section(page, "Data products"), "Sales Analytics")).toBeVisible();
  await page.getByLabel("Filter dependents").fill("foreign");
  await expect(page.getByRole("rowheader")).toHaveCount(1);

  await openTab(page, "Overview");
  await button(page, "status").click();
  await link(page, "See what depends on it").click();
  await expect(summary(page)).toContainText("At least 4 things depend on orders.status");
  await expect(section(page, "Dependents").getByText("Indirect")).toHaveCount(4);
  await expect(section(page, "Possible dependents")).toContainText("it is not known which columns it uses");
  await expect(section(page, "Dropped with it")).toContainText("orders_status_check");
});

test("an empty list is an all-clear only if nothing is hidden, unresolved or unread", async ({ page, visit }) => {
  const ref = registerTable(["impact", "quiet"]);
  await visit("analyst", impactOf(ref));
  await expect(summary(page).locator(".good")).toContainText("Nothing that the catalog knows depends on impact.quiet");

  addEdge(ref, registerTable(["impact", "secret"], ["id"], "vault"));
  await page.reload();
  await expect(summary(page)).toContainText("1 dependent is hidden from you");
  await expect(summary(page).locator(".good")).toHaveCount(0);
  await expect(page.getByRole("main")).not.toContainText("secret");
  expect(await downloadedCsv(page)).toMatch(/"blind spot".*1 dependent is hidden/);

  await visit("keeper", urlOf(ref, { tab: "impact", column: "amount" }));
  await expect(summary(page)).toContainText("It is not known whether anything depends on quiet.amount");
  await expect(section(page, "Possible dependents")).toContainText("impact.secret");

  sql`SELECT catalog_add_connection('unread', 'postgres', '{"paused": true}')`;
  sql`SELECT catalog_register('unread', '{"path": ["db", "s", "t"]}'); SELECT catalog_drop_connection('unread')`;
  await visit("keeper", impactOf("mcp:dataset:(postgres,unread,db.s.t)"));
  await expect(summary(page)).toContainText("It is not known whether anything depends on s.t");
  await expect(page.getByRole("list", { name: "Blind spots" })).toContainText('"unread" was dropped');
});

test("Copy and CSV have the owners and readers, and a formula stays text", async ({ page, visit, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const ref = registerTable(["db", "impact", "source"]);
  const target = registerTable(["db", "=1+1", 'a,"b"']);
  addEdge(ref, target);
  apply(target, { change_type: "add_owner", detail: "@finance" });
  sql`SELECT catalog_record_call('lab', 'SELECT id FROM db.impact.source', '{"user": "-ann"}')`;

  await visit("keeper", impactOf(ref));
  await expect(section(page, "Owners to tell")).toContainText("@finance");
  await expect(section(page, "Readers in the last 30 days")).toContainText("-ann 1 read");
  await button(page, "Copy").click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^1 thing depends on impact.source.*via lineage; owned by @finance.*-ann: 1 read/s);

  const csv = await downloadedCsv(page);
  expect(csv).toContain(`"dependent","'=1+1.a,""b""",`);
  expect(csv).toContain(`,"'@finance",`);
  expect(csv).toContain(`"reader","'-ann",`);
});
