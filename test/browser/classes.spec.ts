// Tests the pages of dashboards and pipelines, and how they are found.

import { registerTable, sql } from "./database";
import { expect, link, row, section, test, title, urlOf } from "./portal";

test("a dashboard is found by its class and in its space, and links to its tool", async ({ page, visit }) => {
  const upstream = [registerTable(["boards", "margins"])];
  const url = "https://bi.example.com/d/7";
  sql`SELECT catalog_register('lab', ${{ path: ["boards", "Weekly margins"], class: "dashboard", url, upstream }})`;

  await visit("keeper", "/?q=margins");
  const results = page.getByRole("list", { name: "Results" });
  await expect(link(results, "margins")).toBeVisible();
  await page.getByRole("group", { name: "Class", exact: true }).getByLabel("Dashboard").check();
  await expect(results.getByRole("listitem")).toHaveCount(1);
  await link(results, "Weekly margins").click();

  await expect(link(page, "Open")).toHaveAttribute("href", url);
  await expect(section(page, "Columns")).toHaveCount(0);
  await link(page.locator(".page-header"), "boards").click();
  await expect(title(page)).toHaveText("boards");
  await expect(link(section(page, "Also here"), "Weekly margins")).toBeVisible();
});

test("a pipeline shows its last runs and its data", async ({ page, visit }) => {
  sql`SELECT catalog_add_connection('jobs', 'registered', '{"namespaces": "jobs"}')`;
  const [inputs, outputs] = ["raw", "clean"].map((name) => {
    registerTable(["db", "s", name], ["id"], "jobs");
    return [{ namespace: "jobs", name: `db.s.${name}` }];
  });
  const job = { namespace: "airflow", name: "nightly" };
  for (const [runId, eventType] of Object.entries({ first: "COMPLETE", second: "FAIL" }))
    sql`SELECT catalog_record_openlineage(${{ eventType, run: { runId }, job, inputs, outputs }})`;

  await visit("keeper", urlOf("mcp:dataset:(registered,jobs,airflow.nightly)"));
  await expect(row(page, "first")).toContainText("Succeeded");
  await expect(row(page, "second")).toContainText("Failed");
  await expect(section(page, "Data")).toContainText(/Reads.*raw.*Writes.*clean/);
  sql`SELECT catalog_drop_connection('jobs'), catalog_purge('jobs')`;
});
