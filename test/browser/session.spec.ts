// Tests signing in and out, and the theme.

import { sql } from "./database";
import { button, expect, link, newToken, submit, test, title } from "./portal";

test("a link signs in, leaves no token in the address or the history, and survives a reload", async ({ page }) => {
  await page.goto(`/glossary?filter=net#token=${newToken("analyst")}`);
  await expect(title(page)).toHaveText("Glossary");
  await expect(page).toHaveURL("/glossary?filter=net");
  await page.reload();
  await expect(link(page, "Net Revenue")).toBeVisible();
  await page.goBack();
  expect(page.url()).toBe("about:blank");
});

test("the form refuses a wrong token, takes a right one, and signing out forgets it", async ({ page }) => {
  await page.goto("/domains");
  await submit(page, { Token: "wröng ✓" });
  await expect(page.getByRole("alert")).toContainText("That token is not valid");
  await submit(page, { Token: newToken("steward") });
  await expect(title(page)).toHaveText("Domains");
  await button(page, "Sign out").click();
  await page.reload();
  await expect(title(page)).toHaveText("Sign in");
});

test("a revoked token ends the session", async ({ page }) => {
  await page.goto(`/tags#token=${newToken("analyst", "short-lived")}`);
  await expect(link(page, "pii")).toBeVisible();
  sql`SELECT catalog_revoke_token('short-lived')`;
  await link(page, "Pages").click();
  await expect(title(page)).toHaveText("Sign in");
});

test("signing in as another role shows none of the first role's data", async ({ page, visit }) => {
  const tree = page.getByRole("navigation", { name: "Browse" });
  await visit("keeper", "/tags");
  await expect(link(tree, "uploads")).toBeVisible();
  await visit("analyst", "/tags");
  await expect(link(tree, "shop")).toBeVisible();
  await expect(link(tree, "uploads")).toHaveCount(0);
  await expect(link(page, "Admin")).toHaveCount(0);
});

test("the theme follows the system until it is switched, and then stays", async ({ page, visit }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await visit("analyst", "/tags");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 23, 26)");
  await button(page, "Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});
