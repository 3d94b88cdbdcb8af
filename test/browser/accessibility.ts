// Checks a page for accessibility violations with axe, and for horizontal overflow.

import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import type axe from "axe-core";

const minified = readFileSync(require.resolve("axe-core/axe.min.js"), "utf8");

const displays = [
  { colorScheme: "light", width: 1280 },
  { colorScheme: "dark", width: 375 },
] as const;

/** Runs axe inside the page and returns its violations. Rules of minor or moderate impact are skipped. */
async function seriousFindings() {
  const engine = (window as unknown as { axe: typeof axe & { _audit: { rules: { id: string; impact?: string }[] } } })
    .axe;
  const mild = engine._audit.rules.filter(({ impact }) => impact === "minor" || impact === "moderate");
  const rules = Object.fromEntries(mild.map(({ id }) => [id, { enabled: false }]));
  const { violations } = await engine.run({ rules, resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** Expects no serious axe violation and no sideways scrolling, in light at desktop width and in dark at phone width. */
export async function expectAccessible(page: Page, name: string) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${minified}; undefined`);
  for (const { colorScheme, width } of displays) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    expect.soft(await page.evaluate(seriousFindings), `${name}, ${colorScheme}`).toEqual([]);
    expect
      .soft(await page.evaluate(() => document.documentElement.scrollWidth), `width of ${name}`)
      .toBeLessThanOrEqual(width);
  }
  await page.setViewportSize({ width: displays[0].width, height: 800 });
}
