// Tests what the pages of datasets, API operations and spaces show.

import { apply, describeAs, shopRef, sql, registerTable } from "./database";
import { button, expect, link, openTab, urlOf, row, section, test, title } from "./portal";

for (const role of ["keeper", "analyst"] as const) {
  test(`${role} reads a dataset`, async ({ page, context, visit }) => {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await visit(role, urlOf(shopRef("sales.orders")));
    await expect(section(page, "Description").locator("strong")).toHaveText("returned");
    await expect(section(page, "Owners")).toContainText("sales-engineering");
    await expect(section(page, "Tags")).toContainText("certified");
    await expect(section(page, "Classification")).toContainText("Internal");
    await expect(link(section(page, "Named in"), "Sales Analytics")).toBeVisible();
    await expect(row(page, "id").getByLabel("(primary key)")).toBeVisible();
    await expect(link(row(page, "customer_id"), "Customer")).toBeVisible();
    await expect(link(section(page, "Structure"), "sales.customers")).toBeVisible();
    await expect(button(page, "Edit description")).toHaveCount(role === "keeper" ? 1 : 0);

    await button(page, "Copy reference").click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(shopRef("sales.orders"));

    await openTab(page, "Queries");
    await expect(page.locator("pre")).toContainText("date_trunc('week', placed_at)");
    await openTab(page, "Schema history");
    await expect(page.getByRole("row", { name: "voucher_code" })).toContainText("Column added");
  });
}

test("partitions, incidents and inherited notes are shown", async ({ page, visit }) => {
  await visit("analyst", urlOf(shopRef("sales.page_views")));
  await expect(section(page, "Structure")).toContainText("viewed_at by range");
  await visit("analyst", urlOf(shopRef("inventory.stock")));
  await expect(page.getByText("Open incident: Leipzig counts are a day late")).toBeVisible();
  await visit("analyst", urlOf(shopRef("reporting.customer_value")));
  await expect(row(page, "country")).toContainText("Where the customer is billed");
  await expect(link(row(page, "email"), "pii")).toBeVisible();
  await link(row(page, "email"), "customers.email").click();
  await expect(title(page)).toHaveText("customers");
  await expect(section(page.getByRole("group", { name: "Column email" }), "Classification")).toContainText(
    "Restricted",
  );
});

test("a removed dataset says so, and a hidden one is not found", async ({ page, visit }) => {
  await visit("analyst", urlOf(shopRef("sales.carts")));
  await expect(page.locator(".notice")).toContainText(/This dataset was removed.*Its source no longer lists it/);
  await expect(page.locator(".page-header").getByRole("button")).toHaveText(["Watch", "Copy reference"]);
  await visit("analyst", urlOf("mcp:dataset:(registered,uploads,scratch.marketing.vouchers)"));
  await expect(title(page)).toHaveText("Not found");
  await visit("analyst", urlOf("mcp:dataset:(oops"));
  await expect(page.getByRole("alert")).toContainText("invalid input syntax");
});

test("an operation shows its parameters, and leads to its document", async ({ page, visit }) => {
  await visit("analyst", urlOf("mcp:dataset:(api,shipping,listShipments)"));
  await expect(row(page, "order_id")).toContainText("required");
  await link(page, "openapi.yaml").click();
  await expect(page.locator("pre")).toContainText("operationId: listShipments");
  await visit("analyst", urlOf("mcp:dataset:(graphql,storefront,mutation.cart.add)"));
  await expect(section(page, "Arguments")).toContainText("sku");
});

test("5,000 columns are paged, filtered and linked to", async ({ page, visit }) => {
  const ref = registerTable(
    ["wide", "sensors"],
    Array.from({ length: 5000 }, (_, index) => `c${index + 1}`),
  );
  apply(ref, { ...describeAs("Humidity at the north gate"), column: "c4321" });

  await visit("keeper", urlOf(ref));
  await expect(page.getByRole("rowheader")).toHaveCount(100);
  await button(page, "Next page").click();
  await expect(page.getByRole("rowheader").first()).toHaveText("c101");
  await page.getByLabel("Filter columns").pressSequentially("humid");
  await expect(page.getByRole("rowheader")).toHaveText(["c4321"]);

  await visit("keeper", urlOf(sql`SELECT mcp_column(${ref}, 'c4990')`));
  await expect(page.getByRole("group", { name: "Column c4990" })).toBeInViewport();
  await button(page, "c4990").click();
  await expect(page.getByText("4,901–5,000 of 5,000")).toBeVisible();
});

test("a lake table's location, format and partition transforms are shown", async ({ page, visit }) => {
  // Only a Trino scan produces these fields, so the test adds them to a real response.
  const lake = {
    location: "s3://lake/events",
    format: "PARQUET",
    partitioning: { columns: ["ts"], transforms: ["day(ts)"] },
  };
  await page.route("**/rpc/fetch", async (route) => {
    const dataset = (await (await route.fetch()).json()) as { structure: object };
    await route.fulfill({ json: { ...dataset, structure: { ...dataset.structure, ...lake } } });
  });
  await visit("analyst", urlOf(registerTable(["lake", "events"], ["ts"])));
  await expect(section(page, "Structure").getByRole("definition")).toHaveText([
    "day(ts)",
    "s3://lake/events",
    "PARQUET",
  ]);
});

test("a request for access says when a grant would change nothing", async ({ page, visit }) => {
  await visit("analyst", urlOf("mcp:space:(postgres,shop,shop.sales)"));
  await expect(page.getByRole("columnheader")).toHaveText(["Name", "Last read"]);
  await button(page, "Request access").click();
  await expect(page.getByRole("dialog")).toContainText("This connection is not governed");
});
