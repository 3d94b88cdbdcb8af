// Tests profiling a table, and the checks and service levels of a data product.

import { shopRef, sql } from "./database";
import { button, completeForm, expect, toast, urlOf, section, submit, test } from "./portal";

test("a table is profiled on request, and its values are drawn only for those who may see them", async ({
  page,
  visit,
}) => {
  const card = (name: string) => page.getByRole("article", { name, exact: true });
  const path = urlOf(shopRef("inventory.stock"), { tab: "profile" });
  await visit("steward", path);
  await expect(page.getByText("Not profiled yet")).toBeVisible();
  await button(page, "Profile now").click();
  await expect(page.locator(".figures")).toContainText("Rows80");
  await expect(card("warehouse").getByRole("listitem")).toHaveText(["Leipzig40", "Lyon40"]);

  const counts = JSON.parse(
    sql`SELECT jsonb_path_query_array(catalog_last_profile(${shopRef("inventory.stock")}), '$.columns[2].histogram.buckets[*].count')`,
  ) as number[];
  const heights = await card("on_hand")
    .locator(".histogram i")
    .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().height));
  expect(heights).toHaveLength(20);
  expect(heights.map((height) => Math.round((height / Math.max(...heights)) * Math.max(...counts)))).toEqual(counts);

  await visit("analyst", path);
  await expect(card("warehouse")).toContainText("Its values take the right to profile");
  await expect(card("warehouse")).toContainText("Distinct2");
  await expect(page.getByRole("main")).not.toContainText("Lyon");
  await expect(button(page, "Profile now")).toHaveCount(0);
});

test("a data product gets an asset, a check and an SLA, and shows whether it is met", async ({ page, visit }) => {
  const level = section(page, "Service levels").getByRole("listitem").filter({ hasText: "Quality score" });
  await visit("steward", "/products");
  await completeForm(page, "New data product", { Name: "Assortment", "Quality score": "> 0.9" });
  await expect(level).toContainText("Unknown");

  await button(page, "Add asset").click();
  await page.getByLabel("Dataset", { exact: true }).fill("inventory.products");
  await expect(page.locator("datalist option").first()).toHaveAttribute("value", shopRef("inventory.products"));
  await submit(page, { Dataset: shopRef("inventory.products") });
  await expect(page.locator("form")).toHaveCount(0);
  await completeForm(page, "Add check", { Rule: "products.price > 10" });
  await button(page, "Run checks").click();
  await expect(section(page, "Checks")).toContainText(/5 of 40 rows fail.*Failed/);
  await expect(level).toContainText("Missed");

  await button(page, "Remove products.price > 10").click();
  await expect(section(page, "Checks")).toContainText("No rule is checked yet");
  await completeForm(page, "Add check", { Rule: "products.price > 0" });
  await button(page, "Run checks").click();
  await expect(toast(page)).toContainText("All checks passed");
  await expect(level).toContainText("Met");

  await visit("analyst", urlOf("mcp:data_product:assortment"));
  await expect(section(page, "Checks")).toContainText("Passed");
  await expect(button(page, "Run checks")).toHaveCount(0);
});
