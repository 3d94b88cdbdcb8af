// The fixtures and locators that all browser tests share.
import { randomUUID } from "node:crypto";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { sql } from "./database";

export { expect };

/**
 * The test roles: keeper is an administrator, steward a curator, analyst a restricted reader, and stranger has no
 * persona.
 */
export type Role = "keeper" | "steward" | "analyst" | "stranger";

export const newToken = (role: Role, name: string = randomUUID()) => sql`SELECT catalog_create_token(${role}, ${name})`;

export const urlOf = (ref: string, params: Record<string, string> = {}) =>
  `/view?${new URLSearchParams({ ref, ...params }).toString()}`;

const tokens = new Map<Role, string>();

/**
 * Playwright's test with two fixtures. "page" fails the test on an uncaught error, an alert(), a violation of the
 * Content-Security-Policy or a request to another server. "visit" signs in as a role and opens a path.
 */
export const test = base.extend<{ visit: (role: Role, path: string) => Promise<void> }>({
  page: async ({ page, baseURL }, provide) => {
    const violations: string[] = [];
    page.on("pageerror", (error) => violations.push(`uncaught: ${error.message}`));
    page.on("dialog", (dialog) => {
      violations.push(`a script ran: ${dialog.message()}`);
      void dialog.dismiss();
    });
    page.on("console", (message) => {
      if (/Content.Security.Policy/i.test(message.text())) violations.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== baseURL) violations.push(`outside request: ${request.url()}`);
    });
    await provide(page);
    expect(violations).toEqual([]);
  },

  visit: async ({ page }, provide) => {
    await provide(async (role, path) => {
      tokens.set(role, tokens.get(role) ?? newToken(role));
      await page.goto(`${path}#token=${tokens.get(role) ?? ""}`);
      await expect(page.locator(".account")).toContainText(role);
    });
  },
});

type Scope = Page | Locator;

export const button = (scope: Scope, name: string) => scope.getByRole("button", { name, exact: true });
export const link = (scope: Scope, name: string) => scope.getByRole("link", { name, exact: true });
export const section = (scope: Scope, name: string) => scope.getByRole("region", { name, exact: true });
export const row = (page: Page, name: string) =>
  page.getByRole("row").filter({ has: page.getByRole("rowheader", { name: new RegExp(`^${name}\\b`) }) });
export const title = (page: Page) => page.getByRole("heading", { level: 1 });
export const toast = (page: Page) => page.getByRole("status", { name: "Notifications" });
export const openTab = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name }).click();

/** Fills the fields of the one open form by their labels, and submits it. */
export async function submit(scope: Scope, fields: Record<string, string>) {
  const form = scope.locator("form");
  for (const [label, value] of Object.entries(fields)) {
    const field = form.getByLabel(label, { exact: true });
    if (await field.evaluate((element) => element instanceof HTMLSelectElement)) await field.selectOption(value);
    else await field.fill(value);
  }
  await form.locator("button:not([type])").click();
}

/** Opens a form by its button, submits it, and waits for it to close. */
export async function completeForm(scope: Scope, opener: string, fields: Record<string, string> = {}) {
  const page = "page" in scope ? scope.page() : scope;
  await button(scope, opener).click();
  await submit(page, fields);
  await expect(page.locator("form")).toHaveCount(0);
}
