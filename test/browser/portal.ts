// The fixture of every test: a signed-in page, watched for anything that the portal must never do.
import { randomUUID } from "node:crypto";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { sql } from "./database";

export { expect };

/** The roles of examples/: an administrator, a curator and a restricted reader. The stranger has no persona. */
export type Role = "keeper" | "steward" | "analyst" | "stranger";

export const newToken = (role: Role, name: string = randomUUID()) => sql`SELECT catalog_create_token(${role}, ${name})`;

export const pageOf = (ref: string, params: Record<string, string> = {}) =>
  `/view?${new URLSearchParams({ ref, ...params }).toString()}`;

const tokens = new Map<Role, string>();

export const test = base.extend<{ visit: (role: Role, path: string) => Promise<void> }>({
  page: async ({ page, baseURL }, provide) => {
    const offences: string[] = [];
    page.on("pageerror", (error) => offences.push(`uncaught: ${error.message}`));
    page.on("dialog", (dialog) => {
      offences.push(`a script ran: ${dialog.message()}`);
      void dialog.dismiss();
    });
    page.on("console", (message) => {
      if (/Content.Security.Policy/i.test(message.text())) offences.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== baseURL) offences.push(`outside request: ${request.url()}`);
    });
    await provide(page);
    expect(offences).toEqual([]);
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
export const notice = (page: Page) => page.getByRole("status", { name: "Notifications" });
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
export async function complete(scope: Scope, opener: string, fields: Record<string, string> = {}) {
  const page = "page" in scope ? scope.page() : scope;
  await button(scope, opener).click();
  await submit(page, fields);
  await expect(page.locator("form")).toHaveCount(0);
}
