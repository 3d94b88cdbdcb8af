import { useState } from "preact/hooks";
import { useRpc } from "../api/load";
import { useDebounced } from "../lib/hooks";
import { refLabel } from "../lib/ref";
import { Field } from "../ui/Field";

/** A field for a dataset's reference. It searches for what is typed and suggests the matches. */
export function RefField({ label }: { label: string }) {
  const [typed, setTyped] = useState("");
  const query = useDebounced(typed, 120);
  const args =
    query && !query.startsWith("mcp:") ? { query, filters: { entity: "dataset", class: "*" }, max_results: 10 } : null;
  const hits = useRpc("search", args, { keepPrevious: true }).data?.results ?? [];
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
