import { useState } from "preact/hooks";
import { sourceKind } from "../api/connectionKinds";
import type { Connection, FormField, SourceAbility, SourceKind } from "../api/generated";
import { write } from "../api/load";
import { bytes, toText } from "../lib/format";
import { DialogForm } from "../ui/Dialog";
import { Checkbox, Field, Select, TextArea } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { toast } from "../ui/Toasts";

/** The checkboxes that all kinds share. One with "needs" is offered only if the kind has that ability. */
const commonSwitches: { name: string; label: string; needs?: SourceAbility }[] = [
  { name: "governed", label: "Governed: each dataset takes a grant" },
  { name: "paused", label: "Paused: scan only on request", needs: "scan" },
  { name: "follow_renames", label: "Move curation to new names after each scan", needs: "scan" },
  { name: "profile", label: "Profile its tables after each scan", needs: "profile" },
];

const fieldProps = ({ name, label, hint, placeholder }: FormField) => ({
  name,
  label,
  hint: hint ?? undefined,
  placeholder: placeholder ?? undefined,
});

/** Adds a connection, or edits the one given as "old". Options that have no field here are left as they are. */
export function ConnectionForm({ kinds, old }: { kinds: SourceKind[]; old?: Connection }) {
  const [kind, setKind] = useState(old?.kind ?? kinds[0]?.kind ?? "");
  const kindChoices = kinds.map(({ kind, label }) => ({ value: kind, label }));
  const { form, abilities } = sourceKind(kinds, kind);
  const options = form.filter(({ type }) => type !== "boolean" && type !== "secret");
  const secrets = form.filter(({ type }) => type === "secret");
  const offered = [
    ...form.filter(({ type }) => type === "boolean"),
    ...commonSwitches.filter(({ needs }) => !needs || abilities.includes(needs)),
  ];
  const stored = (name: string) => toText(old?.options?.[name] ?? "");
  const isOn = (name: string) => Boolean(old?.options?.[name]);

  // Send only what changed: a secret field that is left empty must keep the stored secret.
  const save = async ({ text, optional, raw, checked }: FormValues) => {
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
      {options.map((option) =>
        option.type === "document" ? (
          <TextArea
            key={kind + option.name}
            code
            {...fieldProps(option)}
            hint={
              old?.document_bytes
                ? `Leave it empty to keep the stored ${bytes(old.document_bytes)}.`
                : (option.hint ?? undefined)
            }
          />
        ) : (
          <Field key={kind + option.name} {...fieldProps(option)} value={stored(option.name)} />
        ),
      )}
      {secrets.map((secret) => (
        <Field
          key={kind + secret.name}
          secret
          {...fieldProps(secret)}
          hint={
            old?.secret_names?.includes(secret.name)
              ? "One is stored. It is kept unless you type another, or change the address."
              : (secret.hint ?? undefined)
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
