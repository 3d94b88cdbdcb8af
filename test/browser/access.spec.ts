import { sql, table } from "./database";
import { button, complete, expect, link, notice, pageOf, section, test, title } from "./portal";

function governedTable(space: string) {
  const ref = table([space, "ledger"], ["id"], "vault");
  const above = `mcp:space:(registered,vault,${space})`;
  sql`SELECT catalog_set_space_owners(${above}, '{steward}')`;
  return { ref, above };
}

test("a reader requests access, the owner approves, and the grant is listed", async ({ page, visit }) => {
  const { ref, above } = governedTable("asked");
  sql`SELECT catalog_grant(${above}, 'analyst', 'discover')`;

  await visit("analyst", pageOf(ref, { tab: "access" }));
  await complete(page, "Request access", { Level: "read", Reason: "For the audit" });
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
  await visit("steward", pageOf(ref, { tab: "access" }));
  await complete(page, "Add grant", { Role: "analyst", Level: "discover" });
  await visit("analyst", pageOf(ref));
  await expect(title(page)).toHaveText("ledger");

  await visit("steward", pageOf(ref, { tab: "access" }));
  await button(page, "Remove the grant of analyst").click();
  await expect(notice(page)).toContainText("Grant revoked");
  await visit("analyst", pageOf(ref));
  await expect(title(page)).toHaveText("Not found");
});

test("an administrator rejects a request, and changes a space's owners", async ({ page, visit }) => {
  const { above } = governedTable("owned");
  sql`SELECT catalog_grant(${above}, 'analyst', 'discover'); SET ROLE analyst; SELECT catalog_request_access(${above}, 'manage', 'Why not')`;
  await visit("keeper", pageOf(above, { tab: "access" }));
  await button(page, "Reject").click();
  await expect(section(page, "Requests")).toContainText("Rejected");
  await complete(page, "Add owner", { Role: "stranger" });
  await button(page, "Remove steward").click();
  await expect(section(page, "Owners").getByRole("listitem")).toHaveText(["stranger"]);
});
