import type { DefinitionKind } from "../api/generated";
import { useView } from "../api/load";
import { groupBy } from "../lib/collections";
import { Field } from "../ui/Field";

export const useDefinitions = (entity: DefinitionKind) => useView("definitions", { entity, order: "name" });

/** Takes the name of a definition and suggests those that exist. Namesakes are told apart by their slugs. */
export function DefinitionField({ entity, label }: { entity: DefinitionKind; label: string }) {
  const namesakes = groupBy(useDefinitions(entity).data ?? [], ({ name }) => name.toLowerCase());
  const suggestions = [...namesakes.values()].flatMap((rows) =>
    rows.map(({ name, slug }) => ({ value: rows.length > 1 ? slug : name, label: name })),
  );
  return <Field required name="name" label={label} suggestions={suggestions} />;
}
