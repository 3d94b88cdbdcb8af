// Admin > Catalog > Settings: edits the scan interval, each connection's exclusions, and how long records are kept.

import { rpc, view } from "../api/client";
import { hasAbility, loadSourceKinds } from "../api/connectionKinds";
import { useLoad, write } from "../api/load";
import { AsyncContent } from "../ui/AsyncContent";
import { Field } from "../ui/Field";
import { Form, type FormValues } from "../ui/Form";
import { toast } from "../ui/Toasts";

/** The kinds of record that can expire, by their keys in the setting "retention". */
const RECORDS = [
  { kind: "audit", label: "Audit trail", hint: "Who changed connections, settings and access." },
  { kind: "insights", label: "Decided insights", hint: "From when they were rejected or applied. Their edits stay." },
  { kind: "memories", label: "Memories", hint: "The private notes that people and their assistants save." },
  { kind: "access_requests", label: "Decided access requests", hint: "The access that was granted stays." },
  { kind: "deliveries", label: "Deliveries", hint: "The record of what notifiers have posted." },
  { kind: "tokens", label: "Revoked and expired tokens", hint: "From when they stopped working." },
  { kind: "events", label: "Changes", hint: "What the Changes page lists. Edits and schema histories stay." },
  { kind: "imports", label: "Imports that changed nothing", hint: "Dry runs included." },
] as const;

async function loadSettings() {
  const [settings, connections, kinds] = await Promise.all([
    rpc("settings", {}),
    view("connections"),
    loadSourceKinds(),
  ]);
  const exclusions = new Map(Object.entries(settings.exclusions));
  return {
    interval: settings.scan_interval,
    retention: settings.retention,
    scanned: connections.rows
      .filter((row) => hasAbility(kinds, row, "scan"))
      .map(({ name }) => ({ name, excluded: exclusions.get(name) ?? "" })),
  };
}

function SettingsForm({ interval, retention, scanned }: Awaited<ReturnType<typeof loadSettings>>) {
  const save = async ({ text, optional }: FormValues) => {
    const changed = scanned.filter(({ name, excluded }) => text(`exclude ${name}`) !== excluded);
    const exclusions = Object.fromEntries(changed.map(({ name }) => [name, optional(`exclude ${name}`)]));
    const kept = RECORDS.filter(({ kind }) => text(`keep ${kind}`) !== (retention[kind] ?? ""));
    await write("update_settings", {
      settings: {
        scan_interval: optional("interval"),
        exclusions,
        retention: Object.fromEntries(kept.map(({ kind }) => [kind, optional(`keep ${kind}`)])),
      },
    });
    toast("Settings saved");
  };
  return (
    <Form submit="Save" onSubmit={save}>
      <Field name="interval" label="Scan every" value={interval} hint="A duration such as 6h or 90m, at least 5m." />
      <fieldset class="form group">
        <legend>Exclusions</legend>
        <p class="muted">
          Prefixes to leave out, separated by commas: a catalog (<code>hive</code>), a schema (<code>hive.tmp</code>), a
          table, or <code>mutation</code> for GraphQL. The next scan marks what they cover as removed.
        </p>
        {scanned.map(({ name, excluded }) => (
          <Field key={name} name={`exclude ${name}`} label={name} value={excluded} />
        ))}
      </fieldset>
      <fieldset class="form group">
        <legend>How long to keep</legend>
        <p class="muted">
          A time such as <code>90 days</code> or <code>52 weeks</code>, at least one day. Older records are deleted soon
          after you save, and cannot be brought back. Leave a field empty to keep everything. Edits are always kept. The
          server’s configuration says how long recorded queries, scans and profiles are kept.
        </p>
        {RECORDS.map(({ kind, label, hint }) => (
          <Field
            key={kind}
            name={`keep ${kind}`}
            label={label}
            value={retention[kind]}
            placeholder="For ever"
            hint={hint}
          />
        ))}
      </fieldset>
    </Form>
  );
}

export function Settings() {
  return (
    <div class="narrow">
      <AsyncContent loaded={useLoad("settings", loadSettings)}>
        {(data) => <SettingsForm key={JSON.stringify(data)} {...data} />}
      </AsyncContent>
    </div>
  );
}
