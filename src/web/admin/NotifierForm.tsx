// The form that adds a notifier.

import { useState } from "preact/hooks";
import { useCaller } from "../api/caller";
import { Problem } from "../api/client";
import { write } from "../api/load";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { closeDialog, DialogForm, openDialog } from "../ui/Dialog";
import { Checkbox, Field, Select } from "../ui/Field";
import type { FormValues } from "../ui/Form";

export const FORMATS = { json: "Webhook", slack: "Slack" };

/** The families of events, by the first word of their types. */
export const SUBJECTS: Record<string, string> = {
  dataset: "Datasets",
  column: "Columns",
  key: "Keys",
  curation: "Curation",
  incident: "Incidents",
  check: "Quality checks",
  scan: "Scans",
  run: "Pipeline runs",
  access: "Access requests",
  insight: "Insights",
};

function newSigningKey() {
  return `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;
}

/** Adds the notifier. If it is a webhook and no key was given, makes a key and shows it, this once. */
async function add({ text, optional, all, checked }: FormValues) {
  if (!/^https?:\/\//i.test(text("url"))) throw new Problem(400, "The address must begin with https:// or http://");
  const madeKey = text("format") === "json" && !optional("key") ? newSigningKey() : null;
  const options = {
    format: text("format"),
    as: text("role"),
    types: all("types").length > 0 ? all("types") : undefined,
    under: optional("under") ?? undefined,
    breaking: checked("breaking") || undefined,
  };
  await write("add_notifier", {
    name: text("name"),
    url: text("url"),
    options,
    secrets: { signing_key: optional("key") ?? madeKey },
  });
  if (madeKey)
    openDialog(
      "Copy the signing key now",
      <div class="form">
        <p>The receiver checks each message with it. It is shown only this once.</p>
        <Code text={madeKey} label="Copy signing key" />
        <div class="row">
          <Button variant="primary" onClick={closeDialog}>
            Done
          </Button>
        </div>
      </div>,
    );
}

export function NotifierForm() {
  const [format, setFormat] = useState("json");
  return (
    <DialogForm submit="Add" onSubmit={add}>
      <Field required name="name" label="Name" />
      <Select
        name="format"
        label="Kind"
        choices={Object.entries(FORMATS).map(([value, label]) => ({ value, label }))}
        onChange={setFormat}
      />
      <Field required secret name="url" label="Address" hint="It is kept secret, and is never shown again." />
      {format === "json" && <Field secret name="key" label="Signing key" hint="Leave it empty to have one made." />}
      <Field
        required
        name="role"
        label="Sees as role"
        value={useCaller().role}
        hint="Only the changes that this role may see are posted."
      />
      <fieldset class="form group">
        <legend>Only these changes</legend>
        <p class="muted">Choose none to post them all.</p>
        <div class="checks">
          {Object.entries(SUBJECTS).map(([value, label]) => (
            <Checkbox key={value} name="types" value={value} label={label} />
          ))}
        </div>
        <Field name="under" label="Only within" hint="The reference of a database, schema or dataset." />
        <Checkbox name="breaking" label="Only breaking changes" />
      </fieldset>
    </DialogForm>
  );
}
