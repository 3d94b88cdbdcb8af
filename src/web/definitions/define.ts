import { rpc, view } from "../api/client";
import type { Definition } from "../api/generated";
import { write } from "../api/load";
import { announce } from "../curation/curate";

/** catalog_define answers with a reference, so its changeset is looked up. */
async function lastEdit(subject: string, written_by: string) {
  const { rows } = await view("changes", { subject, written_by, order: "change_id.desc" }, 1);
  return rows[0]?.changeset_id ?? null;
}

/**
 * Changes some keys of a definition, and offers to undo it. A list is written whole, so the keys are made from the
 * definition as it is now: the page may lack what others have added since it was opened.
 */
export async function redefine<D extends Definition>({ entity, ref }: D, done: string, keysFrom: (now: D) => object) {
  const { role } = await rpc("whoami", {});
  const [now, before] = await Promise.all([rpc("fetch", { ref }), lastEdit(ref, role)]);
  await write("define", { entity, definition: { ref, ...keysFrom(now as D) } });
  const after = await lastEdit(ref, role);
  announce(done, { changeset_id: after === before ? null : after });
}
