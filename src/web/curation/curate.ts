import type { Aspects, SuggestedChange } from "../api/generated";
import { write } from "../api/load";
import { toast } from "../ui/Toasts";
import { undo } from "./undo";

/** A dataset, a column or a definition, as its editors need it. */
export interface Subject {
  ref: string;
  aspects: Aspects;
  editable: boolean;
}

/** Says what was done, and offers to undo it. */
export function announce(done: string, { changeset_id }: { changeset_id: number | null }) {
  if (changeset_id === null) toast("Nothing changed");
  else toast(done, () => undo({ changeset_id }));
}

export async function curate({ ref }: { ref: string }, done: string, change: SuggestedChange) {
  // With "column" given, a target such as "column:x" is only a key or a title.
  announce(done, await write("apply", { ref, changes: [{ column: null, ...change }] }));
}
