// Tests Admin > Notifiers.

import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expectAccessible } from "./accessibility";
import { registerTable, sql } from "./database";
import { button, expect, section, submit, test, toast } from "./portal";

test("a notifier is added, tested, seen to fail and to recover, and dropped", async ({ page, visit }) => {
  const received: { headers: IncomingHttpHeaders; body: string }[] = [];
  let status = 200;
  const receiver = createServer((request, response) => {
    void text(request).then((body) => {
      received.push({ headers: request.headers, body });
      response.writeHead(status, { "retry-after": "600" }).end();
    });
  })
    .listen(0, "127.0.0.1")
    .unref();
  await once(receiver, "listening");
  const notifiers = page.getByRole("table", { name: "Notifiers" });
  registerTable(["notified", "first"]);

  await visit("keeper", "/admin/notifiers");
  await expect(page.getByText("No notifiers yet")).toBeVisible();
  await button(page, "New notifier").click();
  await page.getByLabel("Datasets").check();
  await submit(page, { Name: "ops", Address: "nowhere", "Only within": "mcp:space:(registered,lab,notified)" });
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("must begin with https://");
  await expectAccessible(page, "notifier form");
  await submit(page, { Address: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hunter2` });
  const key = (await page.getByRole("dialog").getByText("whsec_").innerText()).trim();
  await button(page, "Done").click();
  await expect(notifiers).toContainText(/Datasets, within .*notified as keeper/);

  await button(page, "Test ops").click();
  await expect(toast(page)).toContainText("The test message was accepted");
  const { headers, body } = received[0] ?? { headers: {}, body: "" };
  const signature = createHmac("sha256", Buffer.from(key.slice("whsec_".length), "base64"))
    .update([headers["webhook-id"], headers["webhook-timestamp"], body].join("."))
    .digest("base64");
  expect(headers["webhook-signature"]).toBe(`v1,${signature}`);

  status = 503;
  const ref = registerTable(["notified", "second"]);
  await expect(notifiers).toContainText("Failing");
  await page.setViewportSize({ width: 375, height: 800 });
  await notifiers.getByText("Failing").click({ trial: true });
  expect(await notifiers.evaluate((table) => table.parentElement?.scrollLeft)).toBe(0);
  await expect(section(page, "Deliveries")).toContainText("the receiver answered HTTP 503");
  await button(page, "Test ops").click();
  await expect(page.getByRole("alert").or(toast(page)).filter({ hasText: "HTTP 503" }).first()).toBeVisible();
  await expectAccessible(page, "notifiers");

  status = 200;
  await button(page, "Test ops").click();
  await expect(section(page, "Deliveries")).toContainText("Delivered");
  await expect(notifiers).toContainText("OK");
  expect(received.at(-1)?.body).toContain(ref);
  expect(await page.content()).not.toMatch(/hunter2|whsec_/);

  await button(page, "Drop ops").click();
  await submit(page, {});
  await expect(page.getByText("No notifiers yet")).toBeVisible();
  expect(sql`SELECT count(*) FROM catalog.notifiers`).toBe("0");
});
