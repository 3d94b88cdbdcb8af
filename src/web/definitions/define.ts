import { write } from "../api/load";
import type { Definition } from "../api/types";
import { toast } from "../ui/Toasts";

/** Changes the given keys of a definition. */
export async function redefine({ entity, ref }: Definition, done: string, keys: object) {
  await write("define", { entity, definition: { ref, ...keys } });
  toast(done);
}
