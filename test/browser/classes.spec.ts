// Tests the pages of routines, dashboards, charts and pipelines, and how they are found.

import { registerTable, sql } from "./database";
import { expect, link, openTab, row, section, test, title, urlOf } from "./portal";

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
  await openTab(page, "Lineage");
  await expect(page.locator(".node > a")).toHaveText(["raw", "clean"]);
  await openTab(page, "Impact");
  await expect(row(page, "s.clean")).toBeVisible();
  sql`SELECT catalog_drop_connection('jobs'), catalog_purge('jobs')`;
});

test("a view has its own icon in the tree and in its space", async ({ page, visit }) => {
  sql`SELECT catalog_register('lab', ${{ path: ["icons", "seen"], type: "view" }})`;
  registerTable(["icons", "kept"]);
  await visit("analyst", urlOf("mcp:space:(registered,lab,icons)"));
  for (const place of [page.getByRole("navigation", { name: "Browse" }), page.getByRole("main")]) {
    await expect(place.locator(".lucide-eye")).toHaveCount(1);
    await expect(place.locator(".lucide-table-2")).toHaveCount(1);
  }
});

test("a chart has its own icon, and is found by its class", async ({ page, visit }) => {
  sql`SELECT catalog_register('lab', ${{ path: ["boards", "Gnu sightings"], class: "chart", type: "line" }})`;
  await visit("analyst", "/?q=gnu&class=chart");
  await expect(page.locator(".hit .lucide-chart-column")).toHaveCount(1);
  await link(page, "Gnu sightings").click();
  await expect(page.locator(".page-header .badge")).toHaveText(["Chart", "Line"]);
});

test("a routine shows its language, parameters, body and triggers, and is a dependent", async ({ page, visit }) => {
  sql`CREATE DATABASE zoo;
      \\connect zoo
      CREATE TABLE feedings (animal text, fed_at timestamptz);
      CREATE FUNCTION yak_meals(since date) RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM feedings WHERE fed_at > since';
      CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.fed_at := now(); RETURN NEW; END';
      CREATE TRIGGER stamped BEFORE INSERT ON feedings FOR EACH ROW EXECUTE FUNCTION stamp();
      \\connect shop
      SELECT catalog_add_connection('zoo', 'postgres', jsonb_build_object('paused', true, 'conninfo',
          format('host=%s port=%s user=%s dbname=zoo', :'HOST', :'PORT', current_user)));
      SELECT catalog_scan('zoo')`;

  await visit("keeper", "/?q=yak_meals&class=routine");
  await expect(page.locator(".hit .lucide-square-function")).toHaveCount(1);
  await link(page, "yak_meals(date)").click();
  await expect(section(page, "Structure")).toContainText(/Language\s*sql\s*Parameters\s*since/);
  await expect(section(page, "Definition")).toContainText("FROM feedings");
  await visit("keeper", urlOf('mcp:dataset:(postgres,zoo,zoo.public."stamp()")'));
  await expect(section(page, "Structure")).toContainText("stamped on public.feedings");
  await link(section(page, "Structure"), "public.feedings").click();
  await openTab(page, "Impact");
  await expect(page.getByRole("row", { name: /^public.yak_meals/ })).toContainText(/Function.*Routine/);
  sql`SELECT catalog_drop_connection('zoo'), catalog_purge('zoo')`;
});
