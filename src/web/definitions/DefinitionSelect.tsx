import { useState } from "preact/hooks";
import type { Definition, DefinitionKind } from "../api/generated";
import { useRpc } from "../api/load";
import { useDefinitionChoices, type DefinitionChoice } from "../curation/definitionChoices";
import { Field, Select } from "../ui/Field";
import { kinds } from "./kinds";

interface Props {
  of: DefinitionKind;
  name: string;
  label: string;
  value?: string | null;
  /** A reference that is not offered. */
  except?: string;
}

/** A select of the definitions of one kind. If there are too many to list, a field before it searches for others. */
export function DefinitionSelect({ of, name, label, value, except }: Props) {
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(value ?? "");
  const { choices = [], isPartial } = useDefinitionChoices(of, typed);

  // The chosen one is always offered, even while the list is loading, so that a save does not clear it.
  const isUnlisted = chosen !== "" && !choices.some(({ ref }) => ref === chosen);
  const unlisted = useRpc("fetch", isUnlisted && isPartial ? { ref: chosen } : null).data as
    Definition | null | undefined;
  const rows: DefinitionChoice[] = isUnlisted ? [unlisted ?? { ref: chosen, name: "…" }, ...choices] : choices;
  const offered = rows.filter(({ ref }) => ref !== except).map((row) => ({ value: row.ref, label: row.name }));
  return (
    <div class="fields">
      {isPartial && <Field name={`find_${name}`} label={`Find a ${kinds[of].noun}`} onChange={setTyped} />}
      <Select
        name={name}
        label={label}
        value={value ?? ""}
        onChange={setChosen}
        choices={[{ value: "", label: "None" }, ...offered]}
      />
    </div>
  );
}
