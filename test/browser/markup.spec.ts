// Tests that HTML in names, Markdown and URLs is shown as text. The fixture in portal.ts also fails a test if an
// injected script runs, the Content-Security-Policy is violated, or a request goes to another server.
import type { Page } from "@playwright/test";
import { apply, define, describeAs, sql, registerTable } from "./database";
import { expect, link, openTab, urlOf, section, test, title } from "./portal";

const markup = `<img src=x onerror=alert(1)><em>&amp;"a.b",(c)#?%2F`;

async function expectOnlyText(page: Page, text = markup) {
  await expect(page.getByRole("main")).toContainText(text);
  await expect(
    page
      .locator("body")
      .locator("img, em, script, iframe, style, [onerror], a[href^='javascript' i], a[href^='data' i]"),
  ).toHaveCount(0);
}

test("the page is served under a strict policy, which the browser enforces", async ({ context }) => {
  // Use a page outside the fixture, which would fail the test for this deliberate violation.
  const unwatched = await context.newPage();
  const policy = (await unwatched.goto("/"))?.headers()["content-security-policy"];
  expect(policy).toContain("default-src 'self'");
  expect(policy).not.toMatch(/unsafe|\*|data:/);
  await expect(unwatched.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(
    /Content Security Policy/,
  );
});

test("markup in names stays text on every page, and their links lead to them", async ({ page, visit }) => {
  const ref = registerTable([`space ${markup}`, `okapi ${markup}`], [markup]);
  const term = define("glossary_term", { name: `term ${markup}`, synonyms: [markup], formula: markup });
  apply(
    ref,
    describeAs(`An okapi ${markup}`),
    { change_type: "add_tag", detail: markup },
    { change_type: "add_owner", detail: markup },
    { change_type: "add_glossary_term", detail: term },
    { change_type: "set_custom_property", target: markup, detail: markup },
    { change_type: "add_documentation", target: 'https://example.com/"onmouseover="alert(1)', detail: markup },
    { change_type: "raise_incident", target: markup, detail: markup },
    { change_type: "add_curated_query", detail: markup, query_sql: markup },
  );
  sql`SELECT catalog_register('lab', ${{ path: [`space ${markup}`, `okapi ${markup}`], source: "mcp:resource:okapi" }})`;

  await visit("keeper", "/?q=okapi+onerror");
  await expect(page.locator(".hit-link").first()).toHaveText(`okapi ${markup}`);
  await expect(page.locator(".hit-link").first().locator("mark")).toHaveText(["okapi", "onerror"]);
  await expectOnlyText(page);
  await page.locator(".hit-link").first().click();
  await expect(title(page)).toHaveText(`okapi ${markup}`);
  await expect(page).toHaveTitle(`okapi ${markup} · Catalog`);
  await expect(page.locator(".tree [aria-current]")).toHaveText(`okapi ${markup}`);
  await page.locator(".disclosure").click();
  await page.reload();
  await expect(page.getByRole("group", { name: `Column ${markup}` })).toBeVisible();
  await expectOnlyText(page);

  for (const [tab, shows] of [
    ["Lineage", ".node.root"],
    ["Impact", ".notice"],
    ["Queries", "pre"],
    ["Edits", "ins"],
  ] as const) {
    await openTab(page, tab);
    await expect(page.locator(shows, { hasText: markup }).first()).toBeVisible();
    await expectOnlyText(page);
  }
  for (const [where, name] of [
    [".breadcrumbs", `space ${markup}`],
    ["[aria-label=Tags]", markup],
    ["[aria-label='Glossary terms']", `term ${markup}`],
  ] as const) {
    await visit("analyst", urlOf(ref));
    await link(page.locator(where), name).click();
    await expect(title(page)).toHaveText(name);
    await expectOnlyText(page);
  }
});

test("Markdown makes no HTML, no script link and no request", async ({ page, visit }) => {
  const ref = registerTable(["markup", "markdown"]);
  const text = [
    "<script>alert(1)</script>",
    "Inline <b onclick=alert(1)>bold</b>, &lt;i&gt; and `<u>&amp;`",
    "[one](javascript:alert(1)) [two](JaVaScRiPt&#58;alert(1)) [three](data:text/html,x) <javascript:alert(1)> [four][r] [five](//example.com) [six](mailto:a@example.com) [seven](ftp://example.com)",
    "[r]: javascript:alert(1)",
    "![pixel](https://example.com/pixel.png) [fine](https://example.com/ok)",
    "```\n</pre><iframe src=x>\n```",
    "| <style>a{}</style> |\n|--:|\n| <svg onload=alert(1)> |",
  ];
  apply(ref, describeAs(text.join("\n\n")));
  await visit("analyst", urlOf(ref));
  for (const shown of [
    "<script>alert(1)</script>",
    "<b onclick=alert(1)>bold</b>, <i> and <u>&amp;",
    "</pre><iframe src=x>",
    "<svg onload=alert(1)>",
  ])
    await expectOnlyText(page, shown);
  await expect(section(page, "Description").getByRole("link")).toHaveText(["pixel", "fine"]);
  await expect(link(page, "fine")).toHaveAttribute("rel", "noopener noreferrer");
});

test("markup in an address or an error stays text", async ({ page, visit }) => {
  await visit("analyst", `/?${new URLSearchParams({ tags: `x${markup}` }).toString()}`);
  await expectOnlyText(page);
  await visit("analyst", urlOf(markup));
  await expect(page.getByRole("alert")).toBeVisible();
  await expectOnlyText(page, "<img src=x");
});

test("names that look like parts of an address or a reference lead to themselves", async ({ page, visit }) => {
  const names = ["..", "a/b\\c", "100%", "a+b&c=d", " padded ", "\u00a0hard\u00a0", "it's", '"', "(x,y)", "__proto__"];
  const ref = registerTable(["odd", "\u00a0a/b%\u00a0"], names);
  apply(ref, ...names.map((column) => ({ ...describeAs("Odd"), column })));
  await visit("analyst", urlOf(ref));
  for (const [index, name] of names.entries()) {
    await page.locator(".disclosure").nth(index).click();
    await link(page, "Trace its lineage").click();
    await expect(page).toHaveURL(
      (url) => url.searchParams.get("column") === name && url.searchParams.get("tab") === "lineage",
    );
    await openTab(page, "Overview");
    await expect(page.locator(".disclosure").nth(index)).toHaveAttribute("aria-expanded", "true");
  }
  await openTab(page, "Edits");
  await expect(page.locator("ins")).toHaveCount(names.length);
});
