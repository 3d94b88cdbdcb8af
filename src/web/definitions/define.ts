// Updates an existing definition through catalog_define.

import { rpc, view } from "../api/client";
import type { Definition } from "../api/generated";
import { write } from "../api/load";
import { toastWithUndo } from "../curation/curate";

/** Returns the last changeset that a role wrote on a definition. catalog_define does not return its changeset. */
async function lastChangesetId(subject: string, written_by: string) {
  const { rows } = await view("changes", { subject, written_by, order: "change_id.desc" }, 1);
  return rows[0]?.changeset_id ?? null;
}

/**
 * Changes some keys of a definition, and shows a toast that offers to undo it. keysFrom gets a freshly fetched
 * definition: a list is always written whole, and the page's copy may lack items that others have added since.
 */
export async function updateDefinition<D extends Definition>(
  { entity, ref }: D,
  message: string,
  keysFrom: (now: D) => object,
) {
  const { role } = await rpc("whoami", {});
  const [now, before] = await Promise.all([rpc("fetch", { ref }), lastChangesetId(ref, role)]);
  await write("define", { entity, definition: { ref, ...keysFrom(now as D) } });
  const after = await lastChangesetId(ref, role);
  toastWithUndo(message, { changeset_id: after === before ? null : after });
}
