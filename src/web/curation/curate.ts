// Applies a curation change, and confirms it with a toast that offers to undo it.

import type { Aspects, SuggestedChange } from "../api/generated";
import { write } from "../api/load";
import { toast } from "../ui/Toasts";
import { undo } from "./undo";

/** The entity that a curation component shows. "editable" is whether the caller may curate it. */
export interface Subject {
  ref: string;
  aspects: Aspects;
  editable: boolean;
}

/** Shows a toast with the message and an Undo button, or "Nothing changed" if no changeset was written. */
export function toastWithUndo(message: string, { changeset_id }: { changeset_id: number | null }) {
  if (changeset_id === null) toast("Nothing changed");
  else toast(message, () => undo({ changeset_id }));
}

/** Applies one change to an entity, and shows the message on success. */
export async function curate({ ref }: { ref: string }, message: string, change: SuggestedChange) {
  // Send "column" even when null. Without it, the server would read a target such as "column:x" as naming a column.
  toastWithUndo(message, await write("apply", { ref, changes: [{ column: null, ...change }] }));
}
