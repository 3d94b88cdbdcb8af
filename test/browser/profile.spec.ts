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

test("a profile shows exact values, and marks what is rounded or estimated", async ({ page, visit }) => {
  const card = (name: string) => page.getByRole("article", { name, exact: true });
  const ref = (table: string) => `mcp:dataset:(postgres,figures,figures.public.${table})`;
  sql`CREATE DATABASE figures TEMPLATE template0`;
  sql`\\connect figures
      CREATE TABLE odd (id bigint, price numeric, year int, ratio float8);
      INSERT INTO odd VALUES (9007199254740993, 123456.79, 2020, 'NaN'), (9007199254740995, 200000, 2021, 1e300), (NULL, 200001, 2021, 1e-300);
      CREATE TABLE many AS SELECT n FROM generate_series(1, 5000) AS n;
      ANALYZE odd`;
  sql`SELECT catalog_add_connection('figures', 'postgres', jsonb_build_object('paused', true, 'conninfo',
          format('host=%s port=%s dbname=figures user=%s', ${process.env.PGHOST}, current_setting('port'), current_user)));
      SELECT catalog_scan('figures');
      SELECT catalog_profile(${ref("odd")}),
             catalog_profile(${ref("many")}, ${{ exact_rows: 1000, sample_rows: 1000 }})`;
  await visit("keeper", urlOf(ref("odd"), { tab: "profile" }));
  await expect(card("id")).toContainText("Min9007199254740993Max9007199254740995");
  await expect(card("id").getByRole("listitem")).toHaveText(["90071992547409931", "90071992547409951"]);
  await expect(card("price")).toContainText("Min123456.79Max200001Mean174485.93Median200000Std. dev.≈ 44192.53");
  await expect(card("year")).toContainText("Min2020Max2021");
  await expect(card("ratio")).toContainText("NaN or infinite1Distinct3Min1e-300Max1e300");
  await expect(page.getByRole("main")).toContainText("about 3 rows · estimated at 8 kB");

  await visit("keeper", urlOf(ref("many"), { tab: "profile" }));
  await expect(card("n")).toContainText(/Distinct≈ [\d,]+Min≈ \d+Max≈ \d+/);
  sql`SELECT catalog_drop_connection('figures'); SELECT catalog_purge('figures')`;
  sql`DROP DATABASE figures WITH (FORCE)`;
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
