// Adds and removes lineage edges by hand. Both can be undone from their toast.

import { Problem, rpc } from "../api/client";
import type { DatasetColumn } from "../api/generated";
import { useCaller } from "../api/caller";
import { useLoad, write } from "../api/load";
import { toastWithUndo } from "../curation/curate";
import { RefField } from "../definitions/RefField";
import { columnRef, parseRef, refLabel } from "../lib/ref";
import { DialogForm, openDialog } from "../ui/Dialog";
import { Field, Select } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import type { Link } from "./links";

/** Returns those of the targets whose edges the caller may change. The server decides, because grants count too. */
export function useCorrectable(targets: string[]) {
  const { admin, connections } = useCaller();
  const isCurator = Object.values(connections).some((capabilities) => capabilities.includes("curate"));
  const asked = admin || !isCurator ? [] : [...new Set(targets)].sort();
  const load = async () => {
    const answers = await Promise.all(asked.map((ref) => rpc("may", { capability: "curate", ref })));
    return asked.filter((_, index) => answers[index]);
  };
  const { data = [] } = useLoad(JSON.stringify(["correctable", asked]), load, { keepPrevious: true });
  return admin ? targets : data;
}

export async function removeEdge({ from, to }: Link) {
  const edit = await write("remove_edge", { from_ref: from, to_ref: to });
  toastWithUndo(`Removed the edge from ${refLabel(from)} to ${refLabel(to)}`, edit);
}

/** Returns the reference of the other end, which the user gave as a reference or as a dataset's name. */
async function otherEnd({ text }: FormValues) {
  const ref = text("ref").startsWith("mcp:") ? text("ref") : await rpc("resolve", { name: text("ref") });
  if (!ref) throw new Problem(0, `No dataset is named “${text("ref")}”`, "Pick one from the list.");
  return text("other_column") && parseRef(ref).entity === "dataset" ? columnRef(ref, text("other_column")) : ref;
}

/** Opens the form that adds an edge to or from "root". "column" is the reference of the column to start with. */
export function openAddEdge(root: string, columns: DatasetColumn[], column?: string) {
  const { name } = parseRef(root);
  const add = async (values: FormValues) => {
    const ends = [await otherEnd(values), values.raw("own") || root];
    const [from = "", to = ""] = values.text("direction") === "upstream" ? ends : ends.reverse();
    const edit = await write("add_edge", { from_ref: from, to_ref: to, options: { note: values.optional("note") } });
    toastWithUndo(`Added an edge from ${refLabel(from)} to ${refLabel(to)}`, edit);
  };
  const ownEnds = [
    { value: root, label: "All of it" },
    ...columns.map(({ ref, name }) => ({ value: ref, label: name })),
  ];
  openDialog(
    "Add an edge",
    <DialogForm submit="Add edge" onSubmit={add}>
      <Select
        name="direction"
        label="Direction"
        choices={[
          { value: "upstream", label: `${name} is made from the other dataset` },
          { value: "downstream", label: `${name} feeds the other dataset` },
        ]}
      />
      <RefField label="Other dataset" />
      <div class="fields">
        {columns.length > 0 && <Select name="own" label={`Column of ${name}`} value={column} choices={ownEnds} />}
        <Field name="other_column" label="Column of the other" placeholder="All of it" />
      </div>
      <Field name="note" label="Note" placeholder="Why the catalog does not know of it" />
    </DialogForm>,
  );
}
