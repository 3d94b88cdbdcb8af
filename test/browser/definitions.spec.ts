// Tests creating, editing and deleting glossary terms, domains and tags.

import { apply, define, sql, registerTable } from "./database";
import { button, completeForm, expect, link, toast, openTab, urlOf, section, submit, test, title } from "./portal";

test("a term is created, and goes through its approval steps", async ({ page, visit }) => {
  const ref = registerTable(["glossary", "churn"]);
  const step = page.locator("[aria-current=step]");
  await visit("steward", "/glossary");
  await completeForm(page, "New term", {
    Name: "Churn",
    Description: "Customers who left",
    "Part of group": "Metrics",
    Synonyms: "Attrition, Loss",
  });
  await expect(title(page)).toHaveText("Churn");
  await expect(page.getByRole("navigation", { name: "Breadcrumb" })).toContainText("Metrics");
  await expect(step).toHaveText("Draft");
  for (const [action, reached] of [
    ["Send for review", "Review"],
    ["Approve", "Approved"],
    ["Deprecate", "Deprecated"],
  ] as const) {
    await button(page, action).click();
    await expect(step).toHaveText(reached);
  }

  await completeForm(page, "Edit", { Name: "Churn Rate", Formula: "left / all" });
  await completeForm(page, "Add mapping", { Dataset: ref, Column: "amount" });
  await completeForm(page, "Add related term", { "Term name": "Retention" });
  await expect(title(page)).toHaveText("Churn Rate");
  await expect(link(section(page, "Found in"), "churn.amount")).toBeVisible();
  await expect(section(page, "Related terms")).toContainText("Retention not defined yet");
  await expect(section(page, "Synonyms")).toContainText("Attrition, Loss");
  await expect(page.getByRole("navigation", { name: "Breadcrumb" })).toContainText("Metrics");
  await openTab(page, "Edits");
  await expect(page.locator("ins", { hasText: "deprecated" })).toBeVisible();
});

test("a reader browses the glossary and the domains, and is offered no edits", async ({ page, visit }) => {
  await visit("analyst", "/glossary");
  await page.getByLabel("Filter", { exact: true }).fill("divided by");
  await expect(page.locator(".entries a")).toHaveText(["Average Order Value"]);
  await expect(button(page, "New term")).toHaveCount(0);
  await link(page, "Average Order Value").click();
  await expect(page.locator("[aria-current=step]")).toHaveText("Review");
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["Copy reference"]);

  await link(page, "Domains").click();
  await link(page, "Sales").click();
  await expect(link(section(page, "Contents"), "sales.orders")).toBeVisible();
  await expect(link(section(page, "Contents"), "Sales Analytics")).toBeVisible();
});

test("a domain in use is deleted only when forced, and comes back with an undo", async ({ page, visit }) => {
  const domain = define("domain", { name: "Doomed" });
  const ref = registerTable(["domains", "member"]);
  apply(ref, { change_type: "set_domain", detail: domain });
  await visit("keeper", urlOf(domain));
  await button(page, "Delete Doomed").click();
  await submit(page, {});
  await expect(page.getByRole("alert")).toContainText("in use by 1 entity");
  await page.getByLabel("Also take it off").check();
  await submit(page, {});
  await expect(toast(page)).toContainText("Deleted");
  await expect(link(page, "Commerce")).toBeVisible();
  await expect(link(page, "Doomed")).toHaveCount(0);
  await button(toast(page), "Undo").click();
  await expect(link(page, "Doomed")).toBeVisible();
  expect(sql`SELECT catalog_fetch(${ref}) #>> '{aspects,domain,value,name}'`).toBe("Doomed");
});

test("a tag is defined, and shown under another name", async ({ page, visit }) => {
  await visit("steward", "/tags");
  await completeForm(page, "New tag", { Name: "gdpr", Description: "Falls under the regulation" });
  await completeForm(page, "Edit", { "Shown as": "GDPR" });
  await expect(title(page)).toHaveText("GDPR");
});

test("an edit of a definition keeps what others have changed meanwhile, and one click undoes it", async ({
  page,
  visit,
}) => {
  const ref = define("glossary_term", { name: "Shared", related_terms: ["First"] });
  const related = section(page, "Related terms").getByRole("listitem");
  await visit("steward", urlOf(ref));
  await expect(related).toHaveCount(1);
  define("glossary_term", { ref, related_terms: ["First", "Theirs"] });
  await completeForm(page, "Add related term", { "Term name": "Mine" });
  await expect(related).toContainText(["First", "Theirs", "Mine"]);

  define("glossary_term", { ref, synonyms: ["Common"] });
  await completeForm(page, "Edit", { Formula: "a + b" });
  await expect(section(page, "Formula")).toContainText("a + b");
  await expect(section(page, "Synonyms")).toContainText("Common");
  await button(toast(page), "Undo").click();
  await expect(section(page, "Formula")).toHaveCount(0);
  await expect(related).toHaveCount(3);

  await button(page, "Remove Theirs").click();
  await expect(related).toHaveText([/^First/, /^Mine/]);

  await completeForm(page, "Edit");
  await expect(toast(page)).toHaveText("Nothing changed");
});

test("a tag's members are read a page at a time", async ({ page, visit }) => {
  const columns = Array.from({ length: 60 }, (_, n) => `c${String(n).padStart(2, "0")}`);
  const ref = registerTable(["glossary", "paged"], columns);
  apply(ref, ...columns.map((column) => ({ change_type: "add_tag", detail: "paged", column })));
  const members = section(page, "Used by");
  await visit("steward", urlOf("mcp:tag:paged"));
  await expect(members.getByRole("link")).toHaveCount(25);

  const request = page.waitForRequest(/members_after/);
  await button(members, "Show more").click();
  expect((await request).postDataJSON()).toMatchObject({ after: expect.stringContaining(",c25)"), max_results: 25 });
  await expect(members.getByRole("link")).toHaveCount(50);
  await button(members, "Show more").click();
  await expect(members.getByRole("link")).toHaveText(columns.map((column) => `paged.${column}`));
  await expect(button(members, "Show more")).toHaveCount(0);
});

test("a long list of definitions is loaded in steps, and the rest is found by a search", async ({ page, visit }) => {
  const ref = registerTable(["glossary", "many"]);
  sql`SELECT count(catalog_define('domain', jsonb_build_object('name', 'Zone ' || n))) FROM generate_series(100, 220) n`;
  const term = define("glossary_term", { name: "Zoned", domain: "Zone 219" });
  const entries = page.locator(".entries a");
  try {
    await visit("steward", "/domains");
    await expect(entries).toHaveCount(100);
    await page.getByLabel("Filter", { exact: true }).fill("zone 220");
    await expect(entries).toHaveText(["Zone 220"]);
    await page.getByLabel("Filter", { exact: true }).fill("");
    await button(page, "Show more").click();
    await expect(entries.last()).toHaveText("Zone 220");
    await expect(button(page, "Show more")).toHaveCount(0);

    await visit("steward", urlOf(term));
    await button(page, "Edit").click();
    const domain = page.getByRole("dialog").getByLabel("Domain", { exact: true });
    await expect(domain.locator("option:checked")).toHaveText("Zone 219");
    await page.getByLabel("Find a domain").fill("zone 220");
    await expect(domain.locator("option")).toHaveText(["None", "Zone 219", "Zone 220"]);
    await domain.selectOption("Zone 220");
    await submit(page, {});
    await expect(link(page, "Zone 220")).toBeVisible();

    await visit("steward", urlOf(ref));
    await button(page, "Set domain").click();
    await page.getByLabel("Domain name").fill("zone 218");
    await expect(page.locator("datalist option")).toHaveText(["Zone 218"]);
  } finally {
    sql`SELECT count(catalog_delete_definition(ref, true)) FROM catalog.definitions WHERE name LIKE 'Zone%'`;
  }
});
