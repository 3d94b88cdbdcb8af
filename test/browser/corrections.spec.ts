// Tests adding and removing lineage edges by hand, and the list of edges whose end matches no dataset.

import { expectAccessible } from "./accessibility";
import { addEdge, registerTable, sql } from "./database";
import { button, completeForm, expect, link, row, submit, test, toast, urlOf } from "./portal";

const edgesInto = (name: string) =>
  sql`SELECT count(*) FROM catalog.lineage WHERE to_ref::text LIKE ${`%fixes.${name}%`}`;

test("a curator adds an edge and removes it, and can undo both", async ({ page, visit }) => {
  const source = registerTable(["fixes", "sheet"]);
  await visit("steward", urlOf(registerTable(["fixes", "budget"]), { tab: "lineage" }));
  await completeForm(page, "Add edge", { "Other dataset": source });
  await expect(page.locator(".node > a")).toHaveText(["budget", "sheet"]);
  await button(toast(page), "Undo").click();
  await expect(page.getByText("No lineage is recorded")).toBeVisible();

  await completeForm(page, "Add edge", { "Other dataset": "fixes.sheet" });
  await link(page, "Remove an edge").click();
  await expect(row(page, "fixes.sheet")).toContainText("a person");
  await button(page, "Remove the edge from fixes.sheet to fixes.budget").press("Enter");
  await expect(toast(page)).toContainText("Removed the edge");
  expect(edgesInto("budget")).toBe("0");
  await button(toast(page), "Undo").click();
  await expect(row(page, "fixes.sheet")).toBeVisible();
  expect(edgesInto("budget")).toBe("1");
});

test("an edge between columns is added, and a refused one keeps the form", async ({ page, visit }) => {
  const target = registerTable(["fixes", "totals"], ["sum, net"]);
  await visit("steward", urlOf(registerTable(["fixes", "lines"]), { tab: "lineage", column: "amount" }));
  await button(page, "Add edge").click();
  await submit(page, { Direction: "downstream", "Other dataset": target, "Column of the other": "missing" });
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("does not exist");
  await expectAccessible(page, "adding an edge");
  await submit(page, { "Column of the other": "sum, net" });
  await expect(page.getByLabel("Columns of totals on the path")).toHaveText("sum, net");

  await link(page, "List").click();
  await button(page, "Remove the edge from lines.amount to totals.sum, net").click();
  await expect(page.getByText("No lineage is recorded for this column")).toBeVisible();
});

test("a reader is offered neither", async ({ page, visit }) => {
  const target = registerTable(["fixes", "report"]);
  addEdge(registerTable(["fixes", "facts"]), target);
  await visit("analyst", urlOf(target, { tab: "lineage", view: "list" }));
  await expect(row(page, "fixes.facts")).toBeVisible();
  await expect(page.getByRole("main").getByRole("button", { name: /edge/ })).toHaveCount(0);
});

test("a curator may remove only the edges into what is granted to it for curation", async ({ page, visit }) => {
  sql`SELECT catalog_add_connection('guarded', 'registered', '{"governed": true}')`;
  const source = registerTable(["fixes", "source"], ["id"], "guarded");
  for (const level of ["read", "curate"]) {
    const target = registerTable(["fixes", `may_${level}`], ["id"], "guarded");
    addEdge(source, target);
    sql`SELECT catalog_grant(${target}, 'steward', ${level})`;
  }
  sql`SELECT catalog_grant(${source}, 'steward', 'read')`;
  await visit("steward", urlOf(source, { tab: "lineage", view: "list" }));
  await expect(row(page, "fixes.may_curate").getByRole("button")).toBeVisible();
  await expect(row(page, "fixes.may_read")).toBeVisible();
  await expect(row(page, "fixes.may_read").getByRole("button")).toHaveCount(0);
  sql`SELECT catalog_drop_connection('guarded'), catalog_purge('guarded')`;
});

test("an administrator sees the edges whose end matches no dataset, until it is registered", async ({
  page,
  visit,
}) => {
  registerTable(["db", "fixes", "loaded"]);
  sql`SELECT catalog_record_call('lab', 'INSERT INTO db.fixes.loaded (id) SELECT id FROM db.fixes.misspelt')`;
  await visit("keeper", "/admin/catalog?tab=unmatched");
  await expect(page.locator(".notice")).toContainText(/\d+ edges? ha(s|ve) an end that matches no dataset/);
  await expect(row(page, "db.fixes.misspelt").getByRole("cell")).toContainText(["lab", "1", "call"]);
  await expectAccessible(page, "unmatched edges");

  registerTable(["db", "fixes", "misspelt"]);
  await page.reload();
  await expect(page.getByRole("main")).toContainText("matches");
  await expect(row(page, "db.fixes.misspelt")).toHaveCount(0);
});
