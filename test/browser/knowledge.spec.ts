// Tests knowledge pages and the review of insights.

import { aspectsOf, shopRef, sql, registerTable } from "./database";
import { button, completeForm, expect, link, urlOf, section, submit, test, title } from "./portal";

test("a page is written and edited, and its citations are links", async ({ page, visit }) => {
  const hidden = "mcp:dataset:(registered,uploads,scratch.marketing.vouchers)";
  await visit("steward", "/pages");
  await link(page, "New page").click();
  await submit(page, { Title: "Returns", Body: "x" });
  await expect(page.getByRole("alert")).toContainText("exists already");
  await submit(page, { Title: "Vouchers & codes", Body: `See ${shopRef("sales.no_such_table")}` });
  await expect(page.getByRole("alert")).toContainText("does not exist");
  await submit(page, {
    Body: `See ${shopRef("sales.order_lines")}, [the term](mcp:glossary_term:net-revenue) and \`${hidden}\`.`,
  });
  await expect(title(page)).toHaveText("Vouchers & codes");
  await expect(section(page, "Citations").getByRole("link")).toHaveCount(3);
  await completeForm(page, "Edit", { Summary: "Where codes come from" });
  await expect(page.getByText("Version 2")).toBeVisible();

  await visit("analyst", "/pages");
  await link(page, "Vouchers & codes").click();
  await expect(section(page, "Citations").getByRole("link")).toHaveCount(2);
  await expect(section(page, "Citations")).toContainText("1 citation withheld");
  await expect(button(page, "Edit")).toHaveCount(0);
  await link(page.getByRole("article"), "the term").click();
  await expect(title(page)).toHaveText("Net Revenue");
  await page.goBack();
  await link(page.getByRole("article"), "sales.order_lines").click();
  await expect(title(page)).toHaveText("order_lines");
});

test("a reader's suggestions are reviewed: one applied, one rejected", async ({ page, visit }) => {
  const ref = registerTable(["insights", "fees"]);
  const card = (text: string) => page.getByRole("article").filter({ hasText: text });
  await visit("analyst", urlOf(ref));
  await completeForm(page, "Suggest", {
    About: "amount",
    "What should others know?": "It is in pence",
    "A better description": "In pence",
  });
  await completeForm(page, "Suggest", { "What should others know?": "Nobody uses this" });
  await link(page, "Review").click();
  await expect(card("It is in pence")).toContainText("Pending");
  await expect(button(page, "Approve")).toHaveCount(0);

  await visit("steward", "/review");
  await button(card("It is in pence"), "Approve and apply").click();
  await expect.poll(() => aspectsOf(sql`SELECT mcp_column(${ref}, 'amount')`)).toEqual({ description: "In pence" });
  await completeForm(card("Nobody uses this"), "Reject", { "A note for its author": "Finance does" });

  await visit("analyst", "/review?status=rejected");
  await expect(card("Nobody uses this")).toContainText("reviewed by steward: Finance does");
  await link(page, "Applied").click();
  await expect(card("It is in pence")).toBeVisible();
});

test("a page's editor has a URL, is for curators, and shows a concurrent edit first", async ({ page, visit }) => {
  const write = (body: string) => sql`SELECT catalog_write_page(${{ slug: "contested", title: "Contested", body }})`;
  const ref = write("First");
  await visit("analyst", "/pages/new");
  await expect(page.getByText("Pages are written by curators")).toBeVisible();
  await visit("analyst", urlOf(ref, { edit: "true" }));
  await expect(page.getByRole("article")).toHaveText("First");

  await visit("steward", urlOf(ref));
  await button(page, "Edit").click();
  await page.reload();
  await expect(page.getByLabel("Body")).toHaveValue("First");
  write("Theirs");
  await submit(page, { Body: "Mine" });
  await expect(page.getByRole("alert")).toContainText("changed while you were writing");
  await expect(page.locator(".notice.warn")).toContainText("Theirs");
  await submit(page, {});
  await expect(page.getByRole("article")).toHaveText("Mine");
});
