// Admin > Catalog > Settings: edits the scan interval and each connection's exclusions.

import { rpc, view } from "../api/client";
import { hasAbility, loadSourceKinds } from "../api/connectionKinds";
import { useLoad, write } from "../api/load";
import { AsyncContent } from "../ui/AsyncContent";
import { Field } from "../ui/Field";
import { Form, type FormValues } from "../ui/Form";
import { toast } from "../ui/Toasts";

async function loadSettings() {
  const [settings, connections, kinds] = await Promise.all([
    rpc("settings", {}),
    view("connections"),
    loadSourceKinds(),
  ]);
  const exclusions = new Map(Object.entries(settings.exclusions));
  return {
    interval: settings.scan_interval,
    scanned: connections.rows
      .filter((row) => hasAbility(kinds, row, "scan"))
      .map(({ name }) => ({ name, excluded: exclusions.get(name) ?? "" })),
  };
}

function SettingsForm({ interval, scanned }: Awaited<ReturnType<typeof loadSettings>>) {
  const save = async ({ text, optional }: FormValues) => {
    const changed = scanned.filter(({ name, excluded }) => text(`exclude ${name}`) !== excluded);
    const exclusions = Object.fromEntries(changed.map(({ name }) => [name, optional(`exclude ${name}`)]));
    await write("update_settings", { settings: { scan_interval: optional("interval"), exclusions } });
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
