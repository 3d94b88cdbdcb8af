// Tests how many bytes the first page transfers, and that the lineage code is not part of it.

import type { Page } from "@playwright/test";
import { shopRef } from "./database";
import { expect, openTab, urlOf, test } from "./portal";

/** Returns the URL and transferred size of everything that the page has loaded. */
const loadedResources = (page: Page) =>
  page.evaluate(async () => {
    await document.fonts.ready;
    const entries = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    return (entries as PerformanceResourceTiming[]).map(({ name, transferSize }) => ({ name, transferSize }));
  });

for (const [name, path, content] of [
  ["search", "/", ".hit"],
  ["home", "/home", ".events"],
  ["a dataset", urlOf(shopRef("sales.orders")), ".columns"],
] as const) {
  test(`${name} as the first page is under 150 KB on the wire, with its font and data`, async ({ page, visit }) => {
    await visit("analyst", path);
    await expect(page.locator(content).first()).toBeVisible();
    const total = (await loadedResources(page)).reduce((sum, { transferSize }) => sum + transferSize, 0);
    console.log(`${name}: ${total} bytes`);
    expect(total).toBeGreaterThan(50_000);
    expect(total).toBeLessThan(150_000);
  });
}

test("the graph's code is loaded on demand", async ({ page, visit }) => {
  const graphFiles = async () => (await loadedResources(page)).filter(({ name }) => name.includes("/LineageView-"));
  await visit("analyst", urlOf(shopRef("sales.orders")));
  await expect(page.locator(".columns")).toBeVisible();
  expect(await graphFiles()).toHaveLength(0);
  await openTab(page, "Lineage");
  await expect(page.locator(".node.root")).toBeVisible();
  expect(await graphFiles()).toHaveLength(1);
});
