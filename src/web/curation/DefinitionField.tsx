import { useState } from "preact/hooks";
import type { DefinitionKind } from "../api/generated";
import { groupBy } from "../lib/collections";
import { Field } from "../ui/Field";
import { useDefinitionChoices } from "./definitionChoices";

/**
 * A field for a definition's name that suggests the existing ones. If two share a name, it suggests their slugs or
 * references.
 */
export function DefinitionField({ entity, label }: { entity: DefinitionKind; label: string }) {
  const [typed, setTyped] = useState("");
  const { choices = [] } = useDefinitionChoices(entity, typed);
  const suggestions = [...groupBy(choices, ({ name }) => name.toLowerCase()).values()].flatMap((rows) =>
    rows.map(({ ref, name, slug = ref }) => ({ value: rows.length > 1 ? slug : name, label: name })),
  );
  return <Field required name="name" label={label} suggestions={suggestions} onChange={setTyped} />;
}
