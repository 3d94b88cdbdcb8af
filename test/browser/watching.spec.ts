// Tests the Watch button, the home page and the unread count.

import type { Page } from "@playwright/test";
import { apply, describeAs, registerTable, sql } from "./database";
import { button, completeForm, expect, link, section, test, title, urlOf } from "./portal";

const home = (page: Page) => page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: /^Home/ });

const watchOf = (ref: string) => sql`SET ROLE analyst; SELECT types, upstream FROM catalog.watches WHERE ref = ${ref}`;

function clearInbox() {
  sql`SET ROLE analyst; SELECT catalog_unwatch(ref) FROM catalog.watches; SELECT catalog_mark_read(9000000000000)`;
}

test.beforeEach(clearInbox);
test.afterAll(clearInbox);

test("a change upstream of a watched table arrives, is counted, and is marked as read", async ({ page, visit }) => {
  const source = registerTable(["watched", "source"]);
  const report = registerTable(["watched", "report"]);
  sql`SELECT catalog_add_edge(${source}, ${report})`;
  await visit("analyst", urlOf(report));
  await button(page, "Watch").click();
  await page.getByLabel("Also watch everything that feeds it").check();
  await button(page, "Start watching").click();
  await expect(button(page, "Watching")).toBeVisible();
  await expect(home(page)).toHaveText("Home");

  registerTable(["watched", "source"], ["id"]);
  apply(report, describeAs("A report"));
  await page.reload();
  await expect(home(page)).toContainText("2 unread");
  await home(page).click();
  await expect(title(page)).toHaveText("Home");
  const events = section(page, "Inbox").getByRole("listitem");
  await expect(events).toHaveText([/report.*You watch it/, /amount.*Breaking.*Feeds.*report/]);
  await expect(section(page, "You watch")).toContainText("With what feeds it");
  await expect(section(page, "Recent changes")).toContainText("amount");

  // This event is not on the screen yet, so it must stay unread.
  apply(report, describeAs("A later text"));
  await button(page, "Mark all as read").click();
  await expect(events).toHaveCount(1);
  await button(page, "Mark all as read").click();
  await expect(section(page, "Inbox")).toContainText("Nothing unread");
  await expect(home(page)).toHaveText("Home");
  await link(section(page, "Inbox"), "All").click();
  // Decisions on the requests of other tests may be listed too.
  await expect(events.filter({ hasText: "watched" })).toHaveCount(3);
});

test("a space and a data product can be watched, and a term cannot", async ({ page, visit }) => {
  for (const ref of ["mcp:space:(postgres,shop,shop.sales)", "mcp:data_product:sales-analytics"]) {
    await visit("analyst", urlOf(ref));
    await completeForm(page, "Watch");
    await expect(button(page, "Watching")).toBeVisible();
  }
  await visit("analyst", urlOf("mcp:glossary_term:net-revenue"));
  await expect(title(page)).toHaveText("Net Revenue");
  await expect(button(page, "Watch")).toHaveCount(0);
  await home(page).click();
  await expect(section(page, "You watch").getByRole("link")).toHaveText([/Sales analytics/i, /sales/]);
});

test("a watch is changed and ended from the home page, and keeps the types that SQL gave it", async ({
  page,
  visit,
}) => {
  const table = registerTable(["watched", "chosen"]);
  sql`SET ROLE analyst; SELECT catalog_watch(${table}, '{"types": ["column.removed"]}')`;
  await visit("analyst", "/home");
  const change = page.getByRole("button", { name: /^Change the watch on/ });
  await change.click();
  await page.getByLabel("Structure").uncheck();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("Choose at least one");
  await page.getByLabel("Structure").check();
  await page.getByLabel("Curation").check();
  await button(page, "Save").click();
  await expect(section(page, "You watch")).toContainText("Structure · Curation");
  expect(watchOf(table)).toBe("{column.removed,curation.changed}|f");

  await change.click();
  await button(page, "Stop watching").click();
  await expect(section(page, "You watch")).toContainText("Nothing yet");
  expect(watchOf(table)).toBe("");
});
