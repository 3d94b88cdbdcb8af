// Tests the lineage graph: panning, zooming, expanding nodes and tracing a column.

import type { Page } from "@playwright/test";
import { shopRef, sql, registerTable } from "./database";
import { button, expect, link, urlOf, test, title } from "./portal";

const lineageOf = (path: string, params = {}) => urlOf(shopRef(path), { tab: "lineage", ...params });
/** Returns the sorted names of the nodes that are links. */
const drawnNodes = async (page: Page) => (await page.locator(".node > a").allTextContents()).sort();

async function rootBox(page: Page) {
  const box = await page.locator(".node.root").boundingBox();
  if (!box) throw new Error("the root is not drawn");
  return box;
}

test("the graph pans and zooms, by pointer and by key", async ({ page, visit }) => {
  await visit("analyst", lineageOf("reporting.order_totals"));
  const first = await rootBox(page);
  const moved = async () => Math.round((await rootBox(page)).x - first.x);
  await page.mouse.move(first.x, first.y - 120);
  await page.mouse.down();
  await page.mouse.move(first.x + 80, first.y - 120);
  await page.mouse.up();
  await expect.poll(moved).toBe(80);
  await page.keyboard.press("ArrowRight");
  await expect.poll(moved).toBe(20);

  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await rootBox(page)).width).toBeGreaterThan(first.width * 1.2);
  await button(page, "Fit to view").click();
  await expect.poll(moved).toBe(0);
  await button(page, "Zoom out").click();
  await expect.poll(async () => (await rootBox(page)).width).toBeLessThan(first.width * 0.9);
});

test("nodes expand past the fetched hops, and the address remembers them", async ({ page, visit }) => {
  await visit("keeper", lineageOf("reporting.monthly_revenue"));
  await expect.poll(() => drawnNodes(page)).toEqual(["customers", "daily_revenue", "monthly_revenue", "order_totals"]);
  await button(page, "More upstream of order_totals").click();
  await button(page, "More upstream of orders").click();
  await page.reload();
  await expect.poll(() => drawnNodes(page)).toContain("vouchers");
  await button(page, "More upstream of order_totals").press("Enter");
  await expect.poll(() => drawnNodes(page)).toEqual(["customers", "daily_revenue", "monthly_revenue", "order_totals"]);
  await link(page.locator(".canvas"), "daily_revenue").press("Enter");
  await expect(title(page)).toHaveText("daily_revenue");
});

test("a column's path is highlighted", async ({ page, visit }) => {
  await visit("analyst", lineageOf("reporting.daily_revenue"));
  await page.getByLabel("Trace a column").selectOption("revenue");
  await expect(page.getByLabel("Columns of order_lines on the path").getByRole("listitem")).toHaveText([
    "quantity",
    "unit_price",
  ]);
  await expect(page.locator("path.on-path")).toHaveCount(3);
  await expect(page.locator(".node:not(.on-path) > a")).toHaveCount(2);
  await expect(page).toHaveURL(/column=revenue/);
});

test("what a reader may not see is counted, and not named", async ({ page, visit }) => {
  await visit("keeper", lineageOf("sales.orders"));
  await expect.poll(() => drawnNodes(page)).toContain("vouchers");
  await expect(page.getByText("withheld")).toHaveCount(0);
  await visit("analyst", lineageOf("sales.orders"));
  await expect(page.getByText("1 edge withheld")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("vouchers");
});

test("a dataset without lineage says so, and a file has a graph of its own", async ({ page, visit }) => {
  await visit("keeper", urlOf(registerTable(["lineage", "alone"]), { tab: "lineage" }));
  await expect(page.getByText("No lineage is recorded")).toBeVisible();
  await visit("keeper", urlOf("mcp:resource:vouchers"));
  await expect.poll(() => drawnNodes(page)).toEqual(["orders", "vouchers", "vouchers"]);
});

test("a call whose outcome is unknown says so", async ({ page, visit }) => {
  const call = sql`SELECT catalog_record_call('lab', 'DELETE FROM db.ends.doubtful', '{"status": "unknown"}')`;
  await visit("keeper", urlOf(call));
  await expect(page.getByText("Unknown", { exact: true })).toBeVisible();
  await expect(page.getByText("It is not known whether this statement took effect")).toBeVisible();
});

/** Records a statement that copies one table into another, which adds an edge between them. */
const recordCopy = (connection: string, source: string, target: string) =>
  sql`SELECT catalog_record_call(${connection}, ${`INSERT INTO ${target} (id) SELECT id FROM ${source}`})`;

test("a table that is not cataloged is not drawn until it is registered", async ({ page, visit }) => {
  const target = urlOf(registerTable(["db", "ends", "target"]), { tab: "lineage" });
  registerTable(["db", "ends", "known"]);
  recordCopy("lab", "db.ends.known", "db.ends.target");
  recordCopy("lab", "db.ends.unknown", "db.ends.target");
  await visit("keeper", target);
  await expect.poll(() => drawnNodes(page)).toEqual(["known", "target"]);
  await expect(page.locator(".node")).toHaveCount(2);

  registerTable(["db", "ends", "unknown"]);
  await page.reload();
  await link(page.locator(".canvas"), "unknown").press("Enter");
  await expect(title(page)).toHaveText("unknown");
});

test("a node that was purged after loading says so, and is not a link", async ({ page, visit }) => {
  sql`SELECT catalog_add_connection('passing', 'registered')`;
  const [last = ""] = ["d", "c", "b", "a"].map((name) => registerTable(["db", "chain", name], ["id"], "passing"));
  recordCopy("passing", "db.chain.a", "db.chain.b");
  recordCopy("passing", "db.chain.b", "db.chain.c");
  recordCopy("passing", "db.chain.c", "db.chain.d");
  await visit("keeper", urlOf(last, { tab: "lineage" }));
  await expect.poll(() => drawnNodes(page)).toEqual(["b", "c", "d"]);

  sql`SELECT catalog_drop_connection('passing'); SELECT catalog_purge('passing')`;
  await button(page, "More upstream of b").click();
  const gone = page.locator(".node", { hasText: "Outside the catalog" });
  await expect(gone.locator(".node-name")).toHaveText("b");
  await expect(gone.getByRole("link")).toHaveCount(0);
});

test("edges beyond the first 30 are drawn only when the node is expanded", async ({ page, visit }) => {
  const tables = Array.from({ length: 50 }, (_, number) => ({
    path: ["crowd", `t${number}`],
    source: "mcp:resource:crowd",
  }));
  sql`SELECT catalog_register('lab', ${tables})`;
  await visit("analyst", urlOf("mcp:resource:crowd"));
  await expect(page.locator(".node")).toHaveCount(31);
  await expect(button(page, "More downstream of crowd")).toHaveText("+20");
  await button(page, "More downstream of crowd").click();
  await expect(page.locator(".node")).toHaveCount(51);
});
