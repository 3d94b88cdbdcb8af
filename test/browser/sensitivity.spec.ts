// Tests the Sensitive data page, and the labels that a dataset's columns inherit.

import { readFileSync } from "node:fs";
import { apply, describeAs, registerTable, shopRef, sql } from "./database";
import { button, expect, link, row, test, title, urlOf } from "./portal";

const columnRef = (dataset: string, name: string) => sql`SELECT mcp_column(${dataset}, ${name})`;

test("the page lists sensitive columns with their copies, and saves them as CSV", async ({ page, visit }) => {
  const copy = registerTable(["labels", "mailing"], ["=cmd"]);
  sql`SELECT catalog_add_edge(${columnRef(shopRef("sales.customers"), "email")}, ${columnRef(copy, "=cmd")}, '{"kind": "copy"}')`;
  await visit("keeper", "/");
  await link(page, "Sensitive data").click();
  await expect(title(page)).toHaveText("Sensitive data");
  const viewColumn = page.getByRole("row", { name: "customer_value.email" });
  await expect(viewColumn).toContainText("Restricted");
  await expect(link(viewColumn, "customers.email")).toBeVisible();
  await page.setViewportSize({ width: 375, height: 800 });
  await expect(page.getByRole("columnheader", { name: "Labels" })).toBeInViewport({ ratio: 0.5 });

  await page.getByLabel("Connection", { exact: true }).selectOption("lab");
  await expect(page.getByRole("row", { name: "mailing.=cmd" })).toBeVisible();
  await expect(viewColumn).toHaveCount(0);
  const downloading = page.waitForEvent("download");
  await button(page, "Download as CSV").click();
  const lines = readFileSync(await (await downloading).path(), "utf8").split("\r\n");
  expect(lines[0]).toBe("\uFEFFconnection,table,column,classification,tags,inherited,inherited_from,ref");
  expect(lines.find((line) => line.includes("mailing"))).toContain(
    `"lab","labels.mailing","'=cmd","RESTRICTED","pii","true","mcp:column:(postgres,shop,shop.sales.customers,email)"`,
  );
  expect(lines.join()).not.toContain("customer_value");
});

test("a described copy shows the labels that it inherits, without naming a hidden origin", async ({ page, visit }) => {
  const origin = columnRef(registerTable(["labels", "payroll"], ["amount"], "uploads"), "amount");
  const copy = registerTable(["labels", "bonuses"]);
  apply(
    origin,
    { change_type: "set_classification", detail: "CONFIDENTIAL" },
    { change_type: "add_tag", detail: "pii" },
  );
  apply(columnRef(copy, "amount"), describeAs("In cents"));
  sql`SELECT catalog_add_edge(${origin}, ${columnRef(copy, "amount")}, '{"kind": "copy"}')`;

  await visit("keeper", urlOf(copy));
  await expect(row(page, "amount")).toContainText(/In cents.*Confidential.*pii.*payroll.amount/s);
  await visit("analyst", urlOf(copy));
  await expect(row(page, "amount")).toContainText(/Confidential.*pii.*data that you may not see/s);
  await page.getByLabel("Filter columns").fill("confidential");
  await expect(row(page, "id")).toHaveCount(0);
  await expect(row(page, "amount")).toBeVisible();
});
