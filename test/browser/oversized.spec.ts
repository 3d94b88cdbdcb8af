// Tests how an administrator deletes an insight, and clears oversized values.

import { sql } from "./database";
import { button, completeForm, expect, row, test, toast } from "./portal";

test("an administrator deletes an insight, and a curator cannot", async ({ page, visit }) => {
  const ref = sql`SELECT catalog_capture('{"text": "Sent by mistake"}')`;
  const card = page.getByRole("article").filter({ hasText: "Sent by mistake" });
  await visit("steward", "/review");
  await expect(button(card, "Approve")).toBeVisible();
  await expect(button(card, "Delete this insight")).toHaveCount(0);

  await visit("keeper", "/review");
  await completeForm(card, "Delete this insight");
  await expect(card).toHaveCount(0);
  expect(sql`SELECT actor FROM catalog.audit WHERE action = 'delete_insight' AND object = ${ref}`).toBe("keeper");
});

test("an administrator finds and clears an oversized value", async ({ page, visit }) => {
  const ref = sql`SELECT catalog_capture('{"entity": "memory", "text": "Too many digits"}')`;
  sql`UPDATE catalog_store.capture SET suggested_changes = ('[' || repeat('1e131000,', 8300) || '1]')::jsonb
      WHERE text = 'Too many digits'`;
  await visit("keeper", "/admin/catalog?tab=oversized");
  await button(page, "Look for them").click();
  await expect(row(page, "Suggested changes")).toContainText(ref);
  await completeForm(page, "Clear them all");
  await expect(toast(page)).toContainText("Cleared 1 value");
  await expect(page.getByText("No oversized values")).toBeVisible();
});
