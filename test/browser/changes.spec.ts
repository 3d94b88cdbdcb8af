// Tests the Changes page: its sentences, filters and pages.

import { apply, registerTable, sql } from "./database";
import { button, expect, link, test, title, urlOf } from "./portal";

test("the changes of a space are listed, filtered and linked", async ({ page, visit }) => {
  const source = registerTable(["news", "source"]);
  const reader = registerTable(["news", "reader"]);
  sql`SELECT catalog_add_edge(mcp_column(${source}, 'amount'), mcp_column(${reader}, 'amount'))`;
  registerTable(["news", "source"], ["id", "total"]);
  apply(reader, { change_type: "raise_incident", target: "<b>Late</b>", detail: "No rows" });

  await visit("keeper", urlOf("mcp:space:(registered,lab,news)"));
  await link(page, "Recent changes").click();
  const events = page.getByRole("list", { name: "Changes" }).getByRole("listitem");
  await expect(events).toContainText([
    "postgres raised the incident “<b>Late</b>” on news.reader",
    "The column source.amount was removed Breaking",
    "The column source.total was added",
    "news.reader was created",
    "news.source was created",
  ]);

  await page.getByLabel("Kind").selectOption("Incidents and checks");
  await expect(events).toContainText(["raised the incident"]);
  await expect(events).toHaveCount(1);
  await page.goBack();
  await expect(page.getByLabel("Kind")).toHaveValue("");
  await page.getByLabel("When").selectOption("Last 24 hours");
  await page.getByLabel("Breaking only").check();
  await expect(events).toHaveCount(1);
  await page.getByLabel("Connection").selectOption("shop");
  await expect(page.getByText("No changes to show")).toBeVisible();

  await page.getByLabel("Connection").selectOption("lab");
  await button(page, "Show changes everywhere").click();
  await expect(page).not.toHaveURL(/under/);
  await link(events, "source.amount").click();
  await expect(title(page)).toHaveText("source");
});

test("older changes are on further pages", async ({ page, visit }) => {
  const table = registerTable(["news_pages", "wide"], []);
  registerTable(
    ["news_pages", "wide"],
    Array.from({ length: 50 }, (_, n) => `c${n}`),
  );
  await visit("keeper", `/changes?under=${table}`);
  const events = page.getByRole("list", { name: "Changes" }).getByRole("listitem");
  await expect(events).toHaveCount(50);
  await link(page, "Older").click();
  await expect(events).toHaveText([/news_pages.wide was created/]);
  await expect(link(page, "Older")).toHaveCount(0);
  await link(page, "Newest").click();
  await expect(events).toHaveCount(50);
});
