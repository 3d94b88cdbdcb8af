// Tests the lineage graph and its list: panning, zooming, expanding and grouping nodes, and tracing a column.

import type { Page } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { addEdge, shopRef, sql, registerTable } from "./database";
import { button, expect, link, row, urlOf, test, title } from "./portal";

const lineageOf = (path: string, params = {}) => urlOf(shopRef(path), { tab: "lineage", ...params });
/** Returns the sorted names of the nodes that are links. */
const drawnNodes = async (page: Page) => (await page.locator(".node > a").allTextContents()).sort();

const node = (page: Page, name: string) => page.locator(".node").filter({ has: link(page, name) });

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

test("tracing a column that only filters shows the views that need it, marked as indirect", async ({ page, visit }) => {
  const views = ["customer_value", "daily_revenue", "monthly_revenue", "order_totals"];
  await visit("analyst", lineageOf("sales.orders", { column: "status" }));
  const marked = page.locator(".node.on-path", { hasText: "Indirect" }).locator("> a");
  await expect.poll(async () => (await marked.allTextContents()).sort()).toEqual(views);
  await expect(page.locator("path.on-path.indirect")).toHaveCount(4);
  await expect(node(page, "monthly_revenue")).toBeInViewport({ ratio: 1 });
  await expect(node(page, "refunds")).toContainText("May use it");
  await expect(page.getByText("No lineage is recorded")).toHaveCount(0);
  await expectAccessible(page, "indirect use");

  await link(page, "List").click();
  await expect(page.getByRole("row").filter({ hasText: "Indirect" })).toHaveCount(4);
  await expect(row(page, "reporting.order_totals")).toContainText("from orders.status");
});

test("views and other classes have their own icons, and a removed node is marked", async ({ page, visit }) => {
  const upstream = [registerTable(["marks", "base"])];
  const kinds = { live: { type: "view" }, dropped: { type: "view" }, board: { class: "dashboard" } };
  for (const [name, keys] of Object.entries(kinds))
    sql`SELECT catalog_register('lab', ${{ path: ["marks", name], upstream, ...keys }})`;
  sql`SELECT catalog_unregister('mcp:dataset:(registered,lab,marks.dropped)')`;

  await visit("analyst", urlOf(upstream[0] ?? "", { tab: "lineage" }));
  await expect(node(page, "dropped")).toContainText("Removed");
  await expect(node(page, "live")).not.toContainText("Removed");
  await expect(node(page, "board")).toContainText("Dashboard");
  for (const [name, icon] of Object.entries({ base: /lucide-table/, live: /lucide-eye/, board: /layout-dashboard/ }))
    await expect(node(page, name).locator("svg")).toHaveClass(icon);
  await expectAccessible(page, "removed node");
  await link(page, "List").click();
  await expect(row(page, "marks.dropped")).toContainText("Removed");
  await expect(row(page, "marks.live")).toContainText("View");
});

test("a hub of 300 is grouped, and its members are found by the filter and in the list", async ({ page, visit }) => {
  const hub = registerTable(["crowd", "hub"]);
  const tables = Array.from({ length: 300 }, (_, number) => ({ path: ["crowd", `t${number}`], upstream: [hub] }));
  sql`SELECT catalog_register('lab', ${tables})`;
  await visit("analyst", urlOf(hub, { tab: "lineage" }));
  await expect(page.locator(".node")).toHaveCount(8);
  for (const card of await page.locator(".node").all()) await expect(card).toBeInViewport();

  await page.getByLabel("Filter by name").fill("t299");
  await expect.poll(() => drawnNodes(page)).toEqual(["299 more", "hub", "t299"]);
  await link(page, "299 more").press("Enter");
  await expect(page.getByText("300 edges, directly downstream of crowd.hub")).toBeVisible();
  await expect(page.getByRole("rowheader")).toHaveCount(50);
  await page.getByLabel("Filter by name").fill("t29");
  await page.reload();
  await expect(page.getByRole("rowheader")).toHaveCount(11);
  await expectAccessible(page, "lineage list");
  await link(page, "crowd.t299").click();
  await expect(title(page)).toHaveText("t299");
});

test("a long name wraps, and one that is longer still is shown whole on focus", async ({ page, visit }) => {
  const long = "customer_orders_by_region_and_week_before_returns_and_refunds";
  const longer = `${long}_${long}`;
  const ref = registerTable(["names", long]);
  addEdge(ref, registerTable(["names", longer]));
  await visit("analyst", urlOf(ref, { tab: "lineage" }));
  const isCut = (name: string) =>
    link(page.locator(".canvas"), name)
      .locator("span")
      .evaluate((text) => text.scrollHeight > text.clientHeight || text.scrollWidth > text.clientWidth);
  expect([await isCut(long), await isCut(longer)]).toEqual([false, true]);
  await link(page.locator(".canvas"), longer).focus();
  expect(await isCut(longer)).toBe(false);
});

test("the edge that closes a cycle is drawn from node to node, and passes behind none", async ({ page, visit }) => {
  const [a = "", b = "", c = ""] = ["a", "b", "c"].map((name) => registerTable(["cycle", name]));
  for (const [from, to] of [
    [a, b],
    [b, a],
    [b, c],
    [c, a],
  ] as const)
    addEdge(from, to);
  await visit("analyst", urlOf(a, { tab: "lineage" }));
  await expect(page.locator(".graph > svg > path")).toHaveCount(4);

  const drawn = await page.evaluate(() => {
    const cards = [...document.querySelectorAll<HTMLElement>(".node")];
    const nodeAt = ({ x, y }: DOMPoint, margin: number) =>
      cards
        .find(
          (card) =>
            Math.abs(x - card.offsetLeft - card.offsetWidth / 2) < card.offsetWidth / 2 + margin &&
            Math.abs(y - card.offsetTop - card.offsetHeight / 2) < card.offsetHeight / 2 + margin,
        )
        ?.querySelector("a")?.textContent;
    return [...document.querySelectorAll<SVGPathElement>(".graph > svg > path")].map((path) => {
      const at = (percent: number) => path.getPointAtLength((path.getTotalLength() * percent) / 100);
      const isCovered = Array.from({ length: 100 }, (_, percent) => nodeAt(at(percent), -2)).some(Boolean);
      return [nodeAt(at(0), 4), nodeAt(at(100), 4), isCovered ? "covered" : "clear"].join(" ");
    });
  });
  expect(drawn.sort()).toEqual(["a b clear", "b a clear", "b c clear", "c a clear"]);

  await link(page, "List").click();
  await expect(row(page, "cycle.b").filter({ hasText: "Downstream" })).toContainText("1 hop");
});
