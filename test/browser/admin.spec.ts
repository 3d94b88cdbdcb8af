// Tests the admin pages: scans, connections, settings, documents, personas and tokens.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { sql } from "./database";
import { button, completeForm, expect, link, toast, openTab, row, submit, test, title } from "./portal";

const shipping = readFileSync(`${__dirname}/../../examples/shipping.yaml`, "utf8");

test("Scan now finds a schema unreadable, and hovering gives the reason", async ({ page, visit }) => {
  sql`CREATE ROLE scanner; CREATE SCHEMA legacy; CREATE TABLE legacy.invoices (id int);
      GRANT USAGE ON SCHEMA legacy TO scanner; GRANT SELECT ON legacy.invoices TO scanner;
      SELECT catalog_add_connection('archive', 'postgres', '{"role": "scanner"}')`;
  await visit("keeper", "/admin");
  await expect(row(page, "archive")).toContainText("OK");
  await expect(row(page, "shipping").getByRole("cell").nth(2)).toHaveText("3");

  sql`REVOKE USAGE ON SCHEMA legacy FROM scanner`;
  await button(page, "Scan now").click();
  await expect(row(page, "archive")).toContainText("Partial");
  await expect(page.getByRole("tooltip")).toHaveCount(0);
  await page.getByText("Not read: shop.legacy").hover();
  await expect(page.getByRole("tooltip")).toHaveText(
    sql`SELECT unread #>> '{0,error}' FROM catalog.scans WHERE connection = 'archive'`,
  );
  sql`DROP SCHEMA legacy CASCADE`;
});

test("a connection is added, scanned with progress, tested, changed and dropped", async ({ page, visit }) => {
  const waiting: ServerResponse[] = [];
  let answer = (response: ServerResponse): unknown => waiting.push(response);
  const source = createServer((_, response) => answer(response))
    .listen(0, "127.0.0.1")
    .unref();
  await once(source, "listening");
  const url = `http://127.0.0.1:${(source.address() as AddressInfo).port}/openapi.yaml`;

  await visit("keeper", "/admin/connections");
  await completeForm(page, "New connection", {
    Name: "parcels",
    Kind: "OpenAPI",
    "Address of the document": url,
    Token: "hunter2",
  });
  await link(page.getByRole("main"), "Catalog").click();
  await expect(row(page, "parcels").getByRole("progressbar", { name: "Reading" })).toBeVisible();
  answer = (response) => response.end(shipping);
  waiting.forEach(answer);
  await expect(row(page, "parcels")).toContainText("OK");
  await expect(page.locator(".tree-row", { hasText: "parcels" })).toContainText("3");

  answer = (response) => response.writeHead(403).end();
  await button(page, "Scan parcels").click();
  await expect(row(page, "parcels")).toContainText(/Failed.*403/);
  await link(page, "Connections").click();
  await button(page, "Test parcels").click();
  await expect(toast(page)).toContainText("403");

  await button(page, "Edit parcels").click();
  await expect(page.getByLabel("Token", { exact: true })).toHaveValue("");
  await page.getByLabel("Paused").check();
  await submit(page, {});
  await expect(row(page, "parcels")).toContainText("Paused");
  expect(sql`SELECT secret_names FROM catalog.connections WHERE name = 'parcels'`).toBe("{token}");
  await completeForm(page, "Drop parcels");
  await expect(row(page, "parcels")).toHaveCount(0);
  source.close();
});

test("the connection form is built from the kinds that the server lists", async ({ page, visit }) => {
  await page.route("**/views/source_kinds?*", async (route) => {
    const json = (await (await route.fetch()).json()) as { rows: object[] };
    const field = (name: string, type: string, label: string) => ({ name, type, label, hint: null, placeholder: null });
    const form = [field("host", "address", "Host"), field("tls", "boolean", "Use TLS"), field("key", "secret", "Key")];
    json.rows.push({ kind: "novel", label: "Novel", abilities: ["scan"], form });
    await route.fulfill({ json });
  });
  await page.route("**/rpc/add_connection", (route) => route.fulfill({ json: {} }));
  await visit("keeper", "/admin/connections");
  await expect(row(page, "shop")).toContainText("PostgreSQL");
  await button(page, "New connection").click();
  const labels = page.getByRole("dialog").locator("label");
  await expect(labels).toHaveText([
    "Name",
    "Kind",
    "Connection string",
    "Password",
    /^Governed/,
    /^Paused/,
    /^Move curation/,
    /^Profile/,
  ]);
  await expect(page.getByText("Leave it empty to read this database.")).toBeVisible();
  await page.getByLabel("Kind").selectOption("Webhook");
  await expect(labels).toHaveText(["Name", "Kind", /^Governed/]);

  await page.getByLabel("Kind").selectOption("Novel");
  await page.getByLabel("Use TLS").check();
  const sent = page.waitForRequest("**/rpc/add_connection");
  await submit(page, { Name: "new", Host: "db", Key: "k" });
  expect((await sent).postDataJSON()).toEqual({
    name: "new",
    kind: "novel",
    options: { host: "db", tls: true },
    secrets: { key: "k" },
  });
});

test("settings are checked and saved, and a document is downloaded whole", async ({ page, visit }) => {
  await visit("keeper", "/admin/catalog?tab=settings");
  await submit(page, { "Scan every": "1m" });
  await expect(page.getByRole("alert")).toContainText("5m");
  await submit(page, { "Scan every": "90m", shop: "shop.staging", "Audit trail": "400 days" });
  await expect(toast(page)).toContainText("Settings saved");
  expect(JSON.parse(sql`SELECT catalog_settings()`)).toEqual({
    scan_interval: "90m",
    exclusions: { shop: "shop.staging" },
    retention: { audit: "400 days" },
  });
  await submit(page, { shop: "", "Audit trail": "" });
  await expect.poll(() => sql`SELECT catalog_settings() -> 'retention'`).toBe("{}");
  await expect.poll(() => sql`SELECT catalog_settings() -> 'exclusions'`).toBe("{}");

  await openTab(page, "Documents");
  const downloading = page.waitForEvent("download");
  await page.getByRole("row", { name: "shipping" }).getByRole("button").click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("openapi.yaml");
  expect(readFileSync(await download.path(), "utf8")).toBe(shipping.trimEnd());
});

test("a persona is set, changed and dropped", async ({ page, visit }) => {
  sql`CREATE ROLE intern`;
  await visit("keeper", "/admin/personas");
  await button(page, "New persona").click();
  await submit(page, { Name: "analysts", Roles: "intern" });
  await expect(page.getByRole("alert")).toContainText("exists already");
  await page.getByLabel("Curate:").check();
  await submit(page, { Name: "interns", Allow: "sh*, lab" });
  await expect(row(page, "interns")).toBeVisible();
  await completeForm(page, "Edit interns", { Deny: "shipping" });
  expect(sql`SELECT roles, allow, deny, capabilities FROM catalog.personas WHERE name = 'interns'`).toBe(
    "{intern}|{sh*,lab}|{shipping}|{curate}",
  );
  await completeForm(page, "Drop interns");
  await expect(row(page, "interns")).toHaveCount(0);
});

test("a token is shown once, and works until it is revoked", async ({ page, request, visit }) => {
  await visit("keeper", "/admin/tokens");
  await button(page, "New token").click();
  await submit(page, { Name: "dashboard", "Acts as role": "analyst" });
  const token = await page.getByRole("dialog").locator("pre").innerText();
  const whoami = () => request.post("/api/v1/rpc/whoami", { headers: { Authorization: `Bearer ${token}` }, data: {} });
  expect(await (await whoami()).json()).toMatchObject({ role: "analyst" });
  await button(page, "Done").click();
  await expect(page.locator("body")).not.toContainText(token);
  await completeForm(page, "Revoke dashboard");
  await expect(row(page, "dashboard")).toContainText("Revoked");
  expect((await whoami()).status()).toBe(401);
});

test("a reader is told that Admin is for administrators", async ({ page, visit }) => {
  await visit("analyst", "/admin/connections");
  await expect(title(page)).toHaveText("Admin");
  await expect(page.getByText("This is for administrators")).toBeVisible();
});
