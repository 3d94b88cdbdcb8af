// Tests access requests, grants and the owners of a space.

import { sql, registerTable } from "./database";
import { button, completeForm, expect, link, toast, urlOf, section, test, title } from "./portal";

/** Registers a table in a governed connection, in a space that steward owns. Returns the references of both. */
function governedTable(space: string) {
  const ref = registerTable([space, "ledger"], ["id"], "vault");
  const spaceRef = `mcp:space:(registered,vault,${space})`;
  sql`SELECT catalog_set_space_owners(${spaceRef}, '{steward}')`;
  return { ref, spaceRef };
}

test("a reader requests access, the owner approves, and the grant is listed", async ({ page, visit }) => {
  const { ref, spaceRef } = governedTable("asked");
  sql`SELECT catalog_grant(${spaceRef}, 'analyst', 'discover')`;

  await visit("analyst", urlOf(ref, { tab: "access" }));
  await completeForm(page, "Request access", { Level: "read", Reason: "For the audit" });
  await expect(section(page, "Your requests")).toContainText(/For the audit.*Pending/);
  await expect(section(page, "Grants")).toHaveCount(0);

  await visit("steward", "/review?tab=requests");
  await link(page, "asked.ledger").click();
  await link(page, "Access").click();
  await button(section(page, "Requests"), "Approve").click();
  await expect(section(page, "Grants")).toContainText(/analyst\s*Read/);
  await expect(button(page, "Request access")).toHaveCount(0);
});

test("an owner grants and revokes, and the reader sees the dataset only in between", async ({ page, visit }) => {
  const { ref } = governedTable("granted");
  await visit("steward", urlOf(ref, { tab: "access" }));
  await completeForm(page, "Add grant", { Role: "analyst", Level: "discover" });
  await visit("analyst", urlOf(ref));
  await expect(title(page)).toHaveText("ledger");

  await visit("steward", urlOf(ref, { tab: "access" }));
  await button(page, "Remove the grant of analyst").click();
  await expect(toast(page)).toContainText("Grant revoked");
  await visit("analyst", urlOf(ref));
  await expect(title(page)).toHaveText("Not found");
});

test("an administrator rejects a request, and changes a space's owners", async ({ page, visit }) => {
  const { spaceRef } = governedTable("owned");
  sql`SELECT catalog_grant(${spaceRef}, 'analyst', 'discover'); SET ROLE analyst; SELECT catalog_request_access(${spaceRef}, 'manage', 'Why not')`;
  await visit("keeper", urlOf(spaceRef, { tab: "access" }));
  await button(page, "Reject").click();
  await expect(section(page, "Requests")).toContainText("Rejected");
  await completeForm(page, "Add owner", { Role: "stranger" });
  await button(page, "Remove steward").click();
  await expect(section(page, "Owners").getByRole("listitem")).toHaveText(["stranger"]);
});
