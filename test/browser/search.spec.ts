// Tests the search page and the browse tree.

import { registerTable } from "./database";
import { button, expect, link, test, title } from "./portal";

for (const role of ["keeper", "analyst"] as const) {
  test(`${role} searches as they type, and opens a hit with the keyboard alone`, async ({ page, visit }) => {
    await visit(role, "/glossary");
    await expect(title(page)).toHaveText("Glossary");
    await page.keyboard.press("/");
    await page.keyboard.type("daily_revenue");
    await expect(page).toHaveURL("/?q=daily_revenue");
    await expect(page.locator(".search")).toHaveAttribute("aria-busy", "false");
    await expect(page.locator(".hit-link").first().locator("mark").first()).toContainText("daily");

    await page.keyboard.press("ArrowDown");
    await expect(page.locator(".hit-link").first()).toBeFocused();
    await page.keyboard.press("ArrowUp");
    await expect(page.getByRole("searchbox", { name: "Search the catalog" })).toBeFocused();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await expect(title(page)).toHaveText("daily_revenue");

    await page.goBack();
    await expect(page.getByRole("searchbox", { name: "Search the catalog" })).toHaveValue("daily_revenue");
    await page.goBack();
    await expect(title(page)).toHaveText("Glossary");
  });
}

test("facets narrow the hits, and the address restores them", async ({ page, visit }) => {
  await visit("analyst", "/?connection=shop");
  await page.getByRole("group", { name: "Tags" }).getByLabel("certified").check();
  await expect(page).toHaveURL("/?connection=shop&tags=certified");
  await page.getByRole("group", { name: "Type" }).getByLabel("Materialized view").check();
  await page.reload();
  await expect(page.locator(".hit-link")).toHaveText(["daily_revenue"]);
  await expect(page.getByRole("group", { name: "Tags" }).getByLabel("certified")).toBeChecked();
  await link(page, "Clear filters").click();
  await expect(title(page)).toHaveText("Everything");
});

test("pages of hits are in the address", async ({ page, visit }) => {
  for (let number = 1; number <= 23; number++) registerTable(["paging", `aardvark_${number}`]);
  await visit("analyst", "/?q=aardvark");
  await expect(page.locator(".hit")).toHaveCount(20);
  await button(page, "Next page").click();
  await expect(page).toHaveURL("/?q=aardvark&page=2");
  await expect(page.locator(".hit")).toHaveCount(3);
  await expect(button(page, "Next page")).toBeDisabled();
});

test("it says when it corrects a word or finds nothing, and finds removed datasets on request", async ({
  page,
  visit,
}) => {
  await visit("analyst", "/?q=custmers");
  await expect(page.getByText(/Searched for “customers?” instead/)).toBeVisible();
  await visit("analyst", "/?q=zzqqxx");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await visit("analyst", "/?q=carts&connection=shop");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.getByLabel("Include removed datasets").check();
  await expect(page.locator(".hit")).toContainText("Removed");
});

test("a reader finds nothing on a connection that is denied to them", async ({ page, visit }) => {
  await visit("keeper", "/?q=vouchers&connection=uploads");
  await expect(page.locator(".hit-link")).toHaveText(["vouchers"]);
  await visit("analyst", "/?q=vouchers&connection=uploads");
  await expect(page.getByText("Nothing matches")).toBeVisible();
});

test("the tree leads down to a dataset, and a breadcrumb back to its schema", async ({ page, visit }) => {
  const tree = page.getByRole("navigation", { name: "Browse" });
  await visit("analyst", "/");
  await button(tree, "Contents of shop").click();
  await button(tree, "Contents of inventory").click();
  await link(tree, "stock").click();
  await expect(title(page)).toHaveText("stock");
  await expect(link(tree, "stock")).toHaveAttribute("aria-current", "page");
  await link(page.getByRole("navigation", { name: "Breadcrumb" }), "inventory").click();
  await expect(page.getByRole("rowheader")).toHaveText(["categories", "products", "stock"]);
});
