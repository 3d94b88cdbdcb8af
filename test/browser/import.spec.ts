// Tests starting, cancelling and rolling back an import, against a mock of DataHub.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { expectAccessible } from "./accessibility";
import { aspectsOf, registerTable } from "./database";
import { button, completeForm, expect, submit, test } from "./portal";
import { silentServer } from "./silentServer";

const entity = (platform: string, name: string) => ({
  urn: `urn:li:dataset:(urn:li:dataPlatform:${platform},${name},PROD)`,
  datasetProperties: { value: { description: "Written in DataHub" } },
});

test("an import fails on a wrong token, reports a dry run, writes, and is rolled back", async ({ page, visit }) => {
  const ref = registerTable(["hive", "imported", "events"]);
  const datahub = spawn(process.execPath, [`${__dirname}/../node/datahub-mock.mjs`], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const url = String(await once(datahub.stdout, "data")).trim();
  datahub.stdin.write(
    `${JSON.stringify({ entities: [entity("trino", "lake.imported.events"), entity("tableau", "sheet")] })}\n`,
  );
  await once(datahub.stdout, "data");
  const fields = {
    "DataHub's address": url,
    "Access token": "secret",
    "Onto connection": "lab",
    "Catalog mapping": "hive=lake",
  };
  const latest = page.getByRole("article").first();

  await visit("keeper", "/admin/catalog?tab=import");
  await expect(latest).toContainText("A dbt manifest");
  await latest.getByText("Kept, since").click();
  await expect(latest.getByRole("table")).toContainText("daily_revenue");
  await completeForm(page, "Import from DataHub", { ...fields, "Access token": "wrong" });
  await expect(latest).toContainText(/Failed.*token/);

  await button(page, "Import from DataHub").click();
  await page.getByLabel("Dry run").check();
  await submit(page, fields);
  await expect(latest).toContainText(/Succeeded.*Dry run.*Aspects written1/);
  await expect(button(latest, "Roll back")).toHaveCount(0);
  expect(aspectsOf(ref)).toEqual({});

  await completeForm(page, "Import from DataHub", fields);
  await expect(page.getByRole("article")).toHaveCount(4);
  await latest.getByText("Not carried over").click();
  await expect(latest.getByRole("table")).toContainText("tableau,sheet");
  expect(aspectsOf(ref)).toEqual({ description: "Written in DataHub" });
  await expectAccessible(page, "import");
  datahub.stdin.end();

  await completeForm(latest, "Roll back");
  await expect(latest).toContainText("Rolled back");
  expect(aspectsOf(ref)).toEqual({});
});

test("an import that hangs is cancelled", async ({ page, visit }) => {
  const url = await silentServer();
  const latest = page.getByRole("article").first();
  await visit("keeper", "/admin/catalog?tab=import");
  await completeForm(page, "Import from DataHub", {
    "DataHub's address": url,
    "Access token": "secret",
    "Onto connection": "lab",
  });
  await button(latest, "Cancel the import").click();
  await expect(latest).toContainText(/Failed.*the job was cancelled by "keeper"/);
  await expect(latest).toContainText(url);
});
