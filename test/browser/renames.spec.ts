// Tests the banners on the old and the new name of a renamed table or column.

import { apply, describeAs, sql } from "./database";
import { button, expect, openTab, section, test, toast, urlOf } from "./portal";

const table = (name: string) => `mcp:dataset:(postgres,renames,shop.renames.${name})`;

test.beforeAll(() => {
  sql`CREATE ROLE renamer; CREATE SCHEMA renames AUTHORIZATION renamer; SET ROLE renamer;
      CREATE TABLE renames.before (id int); CREATE TABLE renames.draft (id int); CREATE TABLE renames.people (mail text); RESET ROLE;
      SELECT catalog_add_connection('renames', 'postgres', '{"role": "renamer", "paused": true}'); SELECT catalog_scan('renames')`;
  for (const name of ["before", "draft"]) apply(table(name), describeAs("Worth keeping"));
  sql`ALTER TABLE renames.before RENAME TO after; ALTER TABLE renames.after RENAME id TO number; ALTER TABLE renames.draft RENAME TO final;
      ALTER TABLE renames.people RENAME mail TO notes; ALTER TABLE renames.people ADD mail text; SELECT catalog_scan('renames')`;
  apply(table("final"), describeAs("Written since"));
});

test("curation follows a renamed table in one click, which can be undone", async ({ page, visit }) => {
  const banner = page.locator(".notice", { hasText: "was renamed to" });
  await visit("keeper", urlOf(table("before")));
  await expect(banner).toContainText("renames.before was renamed to renames.after");
  await expect(button(page, "Move curation there")).toBeVisible();
  await banner.getByRole("link", { name: "renames.after" }).click();

  await button(page, "Move curation here").click();
  await expect(section(page, "Description")).toContainText("Worth keeping");
  await expect(banner).toHaveCount(0);
  await openTab(page, "Edits");
  await expect(page.getByText("under the earlier name renames.before")).toHaveCount(2);
  await toast(page).getByRole("button", { name: "Undo" }).click();
  await expect(banner).toBeVisible();

  await openTab(page, "Schema history");
  await page.getByRole("link", { name: "the history of renames.before" }).click();
  await expect(page.getByText("Dataset removed")).toBeVisible();
});

test("where both names have curation, the user chooses", async ({ page, visit }) => {
  await visit("keeper", urlOf(table("final")));
  await button(page, "Move curation here").click();
  await button(page, "Keep the old name’s").click();
  await expect(section(page, "Description")).toContainText("Worth keeping");
});

test("a column whose old name is in use again says so", async ({ page, visit }) => {
  await visit("keeper", urlOf(table("people")));
  await expect(page.locator(".notice", { hasText: "people.mail was renamed to people.notes" })).toContainText(
    "in use again",
  );
});
