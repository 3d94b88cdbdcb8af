import type { DefinitionKind } from "../api/generated";
import { useView } from "../api/load";
import { groupBy } from "../lib/collections";
import { Field } from "../ui/Field";

export const useDefinitions = (entity: DefinitionKind) => useView("definitions", { entity, order: "name" });

/** A field for a definition's name that suggests the existing ones. If two share a name, it suggests their slugs. */
export function DefinitionField({ entity, label }: { entity: DefinitionKind; label: string }) {
  const byName = groupBy(useDefinitions(entity).data ?? [], ({ name }) => name.toLowerCase());
  const suggestions = [...byName.values()].flatMap((rows) =>
    rows.map(({ name, slug }) => ({ value: rows.length > 1 ? slug : name, label: name })),
  );
  return <Field required name="name" label={label} suggestions={suggestions} />;
}
