import { useState } from "preact/hooks";
import { useRpc } from "../api/load";
import { useSettled } from "../lib/hooks";
import { refLabel } from "../lib/ref";
import { Field } from "../ui/Field";

/** Takes a reference, and suggests those of the datasets that match what is typed. */
export function RefField({ label }: { label: string }) {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed, 120);
  const args = query && !query.startsWith("mcp:") ? { query, filters: { entity: "dataset" }, max_results: 10 } : null;
  const hits = useRpc("search", args, { keep: true }).data?.results ?? [];
  return (
    <Field
      required
      name="ref"
      label={label}
      onChange={setTyped}
      hint="Type a name and pick it from the list, or paste a reference."
      suggestions={hits.map(({ ref }) => ({ value: ref, label: refLabel(ref) }))}
    />
  );
}
