// Tests cancelling a scan and a profile whose source hangs. import.spec.ts tests cancelling an import.
import { expectAccessible } from "./accessibility";
import { sql } from "./database";
import { button, expect, toast, urlOf, row, test } from "./portal";
import { silentServer } from "./silentServer";

const purgeConnection = (name: string) => sql`SELECT catalog_drop_connection(${name}); SELECT catalog_purge(${name})`;

test("a requested scan is cancelled", async ({ page, visit }) => {
  sql`SELECT catalog_add_connection('stuck', 'api', ${{ url: await silentServer(), paused: true }})`;
  await visit("keeper", "/admin/catalog");
  await button(page, "Scan stuck").click();
  await expect(row(page, "stuck").getByRole("progressbar", { name: "Reading" })).toBeVisible();
  await expectAccessible(page, "requested scan");
  await button(page, "Cancel the scan of stuck").click();
  await expect(toast(page)).toContainText("Cancelled");
  await expect(row(page, "stuck")).toContainText('the scan was cancelled by "keeper"');
  await expect(button(page, "Cancel the scan of stuck")).toHaveCount(0);
  purgeConnection("stuck");
});

test("a profile is cancelled", async ({ page, visit }) => {
  sql`CREATE DATABASE sleepy TEMPLATE template0`;
  sql`\\connect sleepy
      CREATE VIEW nap AS SELECT pg_sleep(600)::text AS late`;
  sql`SELECT catalog_add_connection('sleepy', 'postgres', jsonb_build_object('paused', true, 'conninfo',
          format('host=%s port=%s dbname=sleepy user=%s', ${process.env.PGHOST}, current_setting('port'), current_user)));
      SELECT catalog_scan('sleepy')`;
  await visit("keeper", urlOf("mcp:dataset:(postgres,sleepy,sleepy.public.nap)", { tab: "profile" }));
  await button(page, "Profile now").click();
  await expect(page.getByRole("progressbar", { name: "Profiling" })).toBeVisible();
  await button(page, "Cancel the profile").click();
  await expect(page.getByRole("main")).toContainText('the job was cancelled by "keeper"');
  await expect(button(page, "Profile now")).toBeVisible();
  purgeConnection("sleepy");
  sql`DROP DATABASE sleepy WITH (FORCE)`;
});
