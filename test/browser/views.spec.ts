// Tests the loading, error and empty states and the accessibility of the portal's screens, which views.ts lists.

import { expectAccessible } from "./accessibility";
import { registerTable } from "./database";
import { button, expect, link, urlOf, test, title } from "./portal";
import { views } from "./views";

test.describe.configure({ mode: "parallel" });

for (const { name, role, path, reads, shows } of views) {
  test(`${name} loads, fails, recovers, and is accessible`, async ({ page, visit }) => {
    const main = page.getByRole("main");
    const call = new RegExp(`/api/v1/(rpc|views)/${reads}(\\?|$)`);
    let fail = () => {};
    const failing = new Promise<void>((resolve) => (fail = resolve));
    await page.route(call, (route) => failing.then(() => route.abort()));

    await visit(role, path);
    await expect(main.getByRole("progressbar", { name: "Loading" }).first()).toBeVisible();
    fail();
    await expect(main.getByRole("alert")).toContainText("The server cannot be reached");
    await page.unroute(call);
    // A view that polls may recover before the click.
    await button(main, "Try again").evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
    await expect(main).toContainText(shows);
    await expect(main.getByRole("alert").or(main.getByRole("progressbar", { name: "Loading" }))).toHaveCount(0);
    await expectAccessible(page, name);
  });
}

test("signing in, forms, dialogs and the phone's menu are accessible", async ({ page, visit }) => {
  await page.goto("/");
  await expect(title(page)).toHaveText("Sign in");
  await expectAccessible(page, "sign-in");
  await visit("keeper", "/pages/new");
  await page.getByLabel("Body").fill("# Heading\n\nA [link](https://example.com).");
  await expect(link(page, "link")).toBeVisible();
  await expectAccessible(page, "page editor");
  await visit("keeper", "/admin/connections");
  await button(page, "New connection").click();
  await expectAccessible(page, "dialog");
  await page.keyboard.press("Escape");
  await expect(button(page, "New connection")).toBeFocused();

  await page.setViewportSize({ width: 375, height: 800 });
  await expect(link(page, "Glossary")).toBeHidden();
  await button(page, "Menu").click();
  await expectAccessible(page, "menu");
  await page.setViewportSize({ width: 375, height: 800 });
  await link(page, "Glossary").click();
  await expect(title(page)).toHaveText("Glossary");
  await expect(link(page, "Domains")).toBeHidden();
});

test("empty views say so", async ({ page, visit }) => {
  const bare = registerTable(["empty", "bare"], []);
  const empty = [
    ["stranger", "/", "There is nothing to show yet"],
    ["stranger", "/changes", "No changes to show"],
    ["stranger", "/glossary", "No terms yet"],
    ["stranger", "/products", "No data products yet"],
    ["stranger", "/pages", "No pages yet"],
    ["stranger", "/review", "No pending insights"],
    ["stranger", "/review?tab=requests", "No requests"],
    ["analyst", urlOf(bare), "No description yet"],
    ["analyst", urlOf(bare, { tab: "history" }), "No edits yet"],
    ["analyst", "/no/such/page", "There is nothing here"],
  ] as const;
  for (const [role, path, says] of empty) {
    await visit(role, path);
    await expect(page.getByRole("main")).toContainText(says);
  }
  await expectAccessible(page, "empty state");
});

test("the administrator's empty lists say so", async ({ page, visit }) => {
  // Mock empty responses: the example shop fills these lists, and signing in needs a persona and a token.
  await page.route(/\/views\/(connections|documents|imports|personas|tokens)\?/, (route) =>
    route.fulfill({ json: { rows: [], next_offset: null, next_cursor: null } }),
  );
  await visit("keeper", "/admin");
  await expect(page.getByText("There is nothing to scan")).toBeVisible();
  for (const [name, says] of [
    ["Documents", "No schema documents"],
    ["Import", "Nothing has been imported"],
    ["Connections", "No connections yet"],
    ["Personas", "No personas yet"],
    ["Tokens", "No tokens"],
  ] as const) {
    await link(page, name).click();
    await expect(page.locator(".empty")).toContainText(says);
  }
});

test("on a phone, a wide table keeps its buttons visible", async ({ page, visit }) => {
  await page.setViewportSize({ width: 375, height: 800 });
  await visit("keeper", "/admin");
  await expect(button(page, "Scan shop")).toBeInViewport({ ratio: 1 });
});
