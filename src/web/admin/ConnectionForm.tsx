import { useState } from "preact/hooks";
import { canBeProfiled, connectionKinds, isScanned } from "../api/connectionKinds";
import { write } from "../api/load";
import type { Connection } from "../api/types";
import { bytes, plain } from "../lib/format";
import { DialogForm } from "../ui/Dialog";
import { Checkbox, Field, Select, TextArea } from "../ui/Field";
import type { Values } from "../ui/Form";
import { toast } from "../ui/Toasts";

const kindChoices = Object.entries(connectionKinds).map(([value, { label }]) => ({ value, label }));

const switches = [
  { name: "governed", label: "Governed: each dataset takes a grant", offered: () => true },
  { name: "paused", label: "Paused: scan only on request", offered: isScanned },
  { name: "profile", label: "Profile its tables after each scan", offered: canBeProfiled },
];

export function ConnectionForm({ old }: { old?: Connection }) {
  const [kind, setKind] = useState(old?.kind ?? "postgres");
  const { options = [], secrets = [] } = connectionKinds[kind] ?? {};
  const offered = switches.filter((flag) => flag.offered({ kind }));
  const stored = (name: string) => plain(old?.options?.[name] ?? "");
  const isOn = (name: string) => Boolean(name === "governed" || name === "paused" ? old?.[name] : old?.options?.[name]);

  // Only what differs is sent, since sending an address again could clear the secrets.
  const save = async ({ text, optional, raw, checked }: Values) => {
    const changes = {
      options: Object.fromEntries([
        ...options.filter(({ name }) => text(name) !== stored(name)).map(({ name }) => [name, optional(name)] as const),
        ...offered.filter(({ name }) => checked(name) !== isOn(name)).map(({ name }) => [name, checked(name)] as const),
      ] as [string, unknown][]),
      secrets: Object.fromEntries(secrets.filter(({ name }) => raw(name)).map(({ name }) => [name, raw(name)])),
    };
    if (old) await write("alter_connection", { name: old.name, ...changes });
    else await write("add_connection", { name: text("name"), kind, ...changes });
    toast(old ? "Connection saved" : "Connection added");
  };

  return (
    <DialogForm submit={old ? "Save" : "Add"} onSubmit={save}>
      {!old && (
        <div class="fields">
          <Field required name="name" label="Name" />
          <Select name="kind" label="Kind" choices={kindChoices} onChange={setKind} />
        </div>
      )}
      {options.map(({ long, ...option }) =>
        long ? (
          <TextArea
            key={kind + option.name}
            code
            {...option}
            hint={old?.document_bytes ? `Leave it empty to keep the stored ${bytes(old.document_bytes)}.` : undefined}
          />
        ) : (
          <Field key={kind + option.name} {...option} value={stored(option.name)} />
        ),
      )}
      {secrets.map((secret) => (
        <Field
          key={kind + secret.name}
          secret
          {...secret}
          hint={
            old?.secret_names?.includes(secret.name)
              ? "One is stored. It is kept unless you type another, or change the address."
              : undefined
          }
        />
      ))}
      <div>
        {offered.map(({ name, label }) => (
          <Checkbox key={name} name={name} label={label} checked={isOn(name)} />
        ))}
      </div>
    </DialogForm>
  );
}
