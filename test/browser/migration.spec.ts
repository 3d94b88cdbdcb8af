// Tests the page that checks a migration.

import type { Page } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { addEdge, registerTable, shopRef } from "./database";
import { button, expect, link, section, submit, test, urlOf } from "./portal";

const text = (page: Page) => page.getByLabel("Migration", { exact: true });
const verdict = (page: Page) => page.getByRole("alert").filter({ hasText: "Verdict" });

test("a breaking migration names its statement and dependents, and its report is copied", async ({
  page,
  visit,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit("analyst", urlOf(shopRef("sales.orders"), { tab: "impact" }));
  await link(page, "Check a migration").click();
  await expect(page.getByLabel("Connection")).toHaveValue("shop");
  await text(page).fill("BEGIN;\n-- <b>unused</b>\nALTER TABLE orders DROP COLUMN status;\nFROB <b>it</b>;");
  await text(page).press("Control+Enter");

  await expect(verdict(page)).toContainText("Verdict: breaking");
  const statement = section(page, "Breaking statements").getByRole("article", { name: "Statement 2" });
  await expect(statement).toContainText("line 3");
  await expect(link(statement, "reporting.order_totals")).toBeVisible();
  await expect(section(page, "Statements that may do harm")).toContainText("FROB <b>it</b>");
  await expectAccessible(page, "migration");
  await button(page, "Copy report").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("### Statement 2, line 3");
});

test("a verdict goes when the text changes, and a hidden dependent is counted", async ({ page, visit }) => {
  registerTable(["db", "moves", "spare"]);
  addEdge(registerTable(["db", "moves", "used"]), registerTable(["moves", "secret"], ["id"], "vault"));
  await visit("analyst", "/review");
  await link(page, "Check a migration").click();
  await submit(page, { Connection: "lab", Migration: "DROP TABLE db.moves.spare" });
  await expect(verdict(page)).toContainText("Verdict: safe");

  await text(page).fill("DROP TABLE db.moves.used");
  await expect(page.getByText("has changed since it was checked")).toBeVisible();
  await expect(verdict(page).or(button(page, "Copy report"))).toHaveCount(0);
  await button(page, "Check").click();
  await expect(verdict(page)).toContainText("Verdict: breaking");
  await expect(page.getByRole("article")).toContainText(/Hidden from you\s*1 dependent/);
  await expect(page.getByRole("main")).not.toContainText("secret");

  await submit(page, { Migration: "DROP TABLE db.moves.nowhere" });
  await expect(verdict(page)).toContainText("Verdict: unknown");
});

test("the text survives an error and a reload, and another role is not shown it", async ({ page, visit }) => {
  const migration = "DROP VIEW reporting.monthly_revenue;\n";
  await visit("analyst", "/migration");
  await page.route(/check_migration/, (route) => route.abort());
  await submit(page, { Connection: "lab", "Default schema": "sales", Migration: migration });
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached");
  await expect(text(page)).toHaveValue(migration);

  await page.reload();
  await expect(text(page)).toHaveValue(migration);
  await expect(page.getByLabel("Connection")).toHaveValue("lab");
  await expect(page.getByLabel("Default schema")).toHaveValue("sales");
  await visit("steward", "/migration");
  await expect(text(page)).toHaveValue("");
});
