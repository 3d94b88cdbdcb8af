import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import type axe from "axe-core";

const minified = readFileSync(require.resolve("axe-core/axe.min.js"), "utf8");

const looks = [
  { colorScheme: "light", width: 1280 },
  { colorScheme: "dark", width: 375 },
] as const;

/** Runs in the page. The rules whose findings are never serious are not run. */
async function seriousFindings() {
  const engine = (window as unknown as { axe: typeof axe & { _audit: { rules: { id: string; impact?: string }[] } } })
    .axe;
  const mild = engine._audit.rules.filter(({ impact }) => impact === "minor" || impact === "moderate");
  const rules = Object.fromEntries(mild.map(({ id }) => [id, { enabled: false }]));
  const { violations } = await engine.run({ rules, resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** No serious finding of axe and no sideways scrolling: in light on a desktop, then in dark on a phone. */
export async function expectAccessible(page: Page, name: string) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${minified}; undefined`);
  for (const { colorScheme, width } of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    expect.soft(await page.evaluate(seriousFindings), `${name}, ${colorScheme}`).toEqual([]);
    expect
      .soft(await page.evaluate(() => document.documentElement.scrollWidth), `width of ${name}`)
      .toBeLessThanOrEqual(width);
  }
  await page.setViewportSize({ width: looks[0].width, height: 800 });
}
