// Tests editing aspects, undoing edits, and concurrent edits.

import { apply, aspectsOf, describeAs, sql, registerTable } from "./database";
import { button, completeForm, expect, toast, openTab, urlOf, row, section, submit, test } from "./portal";

test("every aspect is written and removed in place", async ({ page, visit }) => {
  const ref = registerTable(["curation", "everything"]);
  await visit("steward", urlOf(ref));
  await completeForm(page, "Edit description", { Text: "All of it" });
  await expect(button(page, "Edit description")).toBeFocused();
  await completeForm(page, "Add owner", { "Person or team": "growth", As: "Business owner" });
  await completeForm(page, "Set domain", { "Domain name": "Logistics" });
  await completeForm(page, "Set classification", { Level: "Confidential" });
  await completeForm(page, "Add tag", { "Tag name": "fresh" });
  await completeForm(page, "Add term", { "Term name": "Conversion Rate" });
  await completeForm(page, "Add link", { Address: "https://example.com/a" });
  await completeForm(page, "Set property", { Key: "column:tier", Value: "gold" });
  await completeForm(page, "Set structured property", { Key: "regions", Values: "north, east\nsouth" });
  await completeForm(page, "Add document", { Title: "Caveats", Content: "None" });
  await completeForm(page, "Edit Caveats", { Content: "Some" });
  await completeForm(page, "Raise incident", { Title: "Late", "What is wrong": "By a day" });
  await completeForm(page, "Resolve", { "What was done": "Reloaded" });
  await openTab(page, "Queries");
  await completeForm(page, "Add query", { Name: "Count", SQL: "SELECT count(*)" });

  expect(aspectsOf(ref)).toMatchObject({
    description: "All of it",
    owners: [{ id: "growth", type: "BUSINESS_OWNER" }],
    domain: { name: "Logistics" },
    classification: "CONFIDENTIAL",
    tags: ["fresh"],
    glossary_terms: [{ name: "Conversion Rate" }],
    documentation: [{ url: "https://example.com/a" }],
    custom_properties: { "column:tier": "gold" },
    structured_properties: { regions: ["north, east", "south"] },
    context_documents: [{ title: "Caveats", content: "Some" }],
    incidents: [{ title: "Late", status: "resolved", resolution: "Reloaded" }],
    curated_queries: [{ name: "Count", sql: "SELECT count(*)" }],
  });

  await button(page, "Remove Count").click();
  await expect(page.getByText("Nobody has shared a query")).toBeVisible();
  await openTab(page, "Overview");
  for (const name of [
    "growth as business owner",
    "Logistics",
    "classification",
    "fresh",
    "Conversion Rate",
    "https://example.com/a",
    "column:tier",
    "regions",
    "Caveats",
  ]) {
    await button(page, `Remove ${name}`).click();
    await expect(button(page, `Remove ${name}`)).toHaveCount(0);
  }
  expect(Object.keys(aspectsOf(ref) as object).sort()).toEqual(["description", "incidents"]);
});

test("a column is curated in its row, and one click undoes it", async ({ page, visit }) => {
  const ref = registerTable(["curation", "columns"]);
  await visit("keeper", urlOf(ref));
  await button(page, "amount").click();
  const details = page.getByRole("group", { name: "Column amount" });
  await completeForm(details, "Edit description", { Text: "In cents" });
  await completeForm(details, "Add tag", { "Tag name": "money" });
  await expect(row(page, "amount")).toContainText("money");
  await button(toast(page), "Undo").click();
  await expect(row(page, "amount")).not.toContainText("money");
  expect(aspectsOf(sql`SELECT mcp_column(${ref}, 'amount')`)).toEqual({ description: "In cents" });
});

test("a long history comes in pages, and an edit of a list shows only its own item", async ({ page, visit }) => {
  const ref = registerTable(["curation", "long"]);
  sql`SELECT FROM generate_series(1, 35) n,
        catalog_apply(${ref}, jsonb_build_object('change_type', 'raise_incident', 'target', 'Day ' || n, 'detail', 'Late'))`;
  const edits = page.getByRole("article", { name: /^Edit / });

  await visit("steward", urlOf(ref, { tab: "history" }));
  await expect(edits).toHaveCount(30);
  await expect(edits.first().locator("ins")).toContainText("Day 35");
  await expect(edits.first()).not.toContainText("Day 34");
  await button(page, "Show more").click();
  await expect(edits).toHaveCount(35);
  await expect(button(page, "Show more")).toHaveCount(0);
});

test("history is a diff, and a refused undo lists the conflicting edits", async ({ page, visit }) => {
  const ref = registerTable(["curation", "history"]);
  const first = apply(ref, describeAs("Sales in dollars"), { change_type: "add_tag", detail: "old" });
  const second = apply(ref, describeAs("Sales in euros"));
  const edit = (id: string) => page.getByRole("article", { name: `Edit ${id}`, exact: true });

  await visit("analyst", urlOf(ref, { tab: "history" }));
  await expect(edit(second).locator("del")).toHaveText("dollars");
  await expect(edit(second).locator("ins")).toHaveText("euros");
  await expect(page.getByRole("button", { name: "Undo" })).toHaveCount(0);

  await visit("steward", urlOf(ref, { tab: "history" }));
  await button(edit(first), "Undo").click();
  await expect(page.getByRole("dialog")).toContainText(
    `Description of curation.history, in edit ${second} by postgres`,
  );
  await button(page, "Undo the other 1 change").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(aspectsOf(ref)).toEqual({ description: "Sales in euros" });

  await button(edit(second), "Undo").click();
  await expect(edit(second)).toContainText("Undone in edit");
  expect(aspectsOf(ref)).toEqual({ description: "Sales in dollars" });
  await expect(button(edit(second), "Undo")).toHaveCount(0);
  await expect(edit(first)).toContainText("Partly undone in edit");

  // Undoing the undo restores the edit, so it can be undone again.
  await button(page.getByRole("article").filter({ hasText: `Undoes edit ${second}` }), "Undo").click();
  await expect(edit(second)).not.toContainText("Undone");
  await button(edit(second), "Undo").click();
  await expect(edit(second)).toContainText("Undone in edit");
  await button(edit(first), "Undo only description").click();
  await expect.poll(() => aspectsOf(ref)).toEqual({});
});

test("a concurrent edit is shown before it is replaced, and a failed save keeps the draft", async ({ page, visit }) => {
  const ref = registerTable(["curation", "contested"]);
  await visit("steward", urlOf(ref));
  await button(page, "Edit description").click();
  apply(ref, describeAs("Theirs"));
  await submit(page, { Text: "Mine" });
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(section(page, "Description")).toContainText(/changed while you were writing.*Theirs/);
  expect(aspectsOf(ref)).toEqual({ description: "Theirs" });
  await page.getByLabel("Text", { exact: true }).press("Control+Enter");
  await expect(section(page, "Description").locator(".prose")).toHaveText("Mine");

  await button(page, "Add term").click();
  await submit(page, { "Term name": "No Such Term" });
  await expect(page.getByRole("alert")).toContainText("does not exist");
  await expect(page.getByLabel("Term name")).toHaveValue("No Such Term");
  await page.keyboard.press("Escape");
  await expect(button(page, "Add term")).toBeFocused();
});

test("a curator is never shown the reader's controls first", async ({ page, visit }) => {
  let answer = () => {};
  const held = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/rpc/may", (route) => held.then(() => route.continue()));
  const fetched = page.waitForResponse("**/rpc/fetch");
  await visit("steward", urlOf(registerTable(["curation", "patient"])));
  await (await fetched).finished();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await expect(button(page, "Suggest")).toHaveCount(0);
  answer();
  await expect(button(page, "Edit description")).toBeVisible();
});
