// The dialog that starts an import from DataHub.

import { Problem, startImport } from "../api/client";
import { refresh } from "../api/load";
import { splitList } from "../lib/format";
import { DialogForm } from "../ui/Dialog";
import { Checkbox, Field } from "../ui/Field";
import type { FormValues } from "../ui/Form";

/** Parses "a=b, c=d" into { a: "b", c: "d" }. An empty text gives undefined. */
function parseMapping(text: string) {
  const pairs = splitList(text).map((pair) => pair.split("=").map((part) => part.trim()));
  if (pairs.some((pair) => pair.length !== 2)) throw new Problem(400, "A catalog mapping is written as here=there");
  return pairs.length > 0 ? (Object.fromEntries(pairs) as object) : undefined;
}

async function start({ text, checked }: FormValues) {
  const given = (name: string) => text(name) || undefined;
  await startImport({
    url: text("url"),
    token: text("token"),
    platform: given("platform"),
    platform_instance: given("platform_instance"),
    connection: given("connection"),
    catalog_mapping: parseMapping(text("catalog_mapping")),
    dry_run: checked("dry_run"),
  });
  await refresh();
}

export function ImportForm() {
  return (
    <DialogForm submit="Start import" onSubmit={start}>
      <Field required name="url" label="DataHub's address" placeholder="https://datahub.example.com" />
      <Field secret name="token" label="Access token" hint="Used for this run, and not kept." />
      <div class="fields">
        <Field name="platform" label="Platform" placeholder="trino" />
        <Field name="platform_instance" label="Platform instance" />
      </div>
      <div class="fields">
        <Field name="connection" label="Onto connection" hint="By default, each Trino connection." />
        <Field
          name="catalog_mapping"
          label="Catalog mapping"
          placeholder="hive=warehouse"
          hint="The name here = the name in DataHub."
        />
      </div>
      <Checkbox name="dry_run" label="Dry run: report, and write nothing" />
    </DialogForm>
  );
}
