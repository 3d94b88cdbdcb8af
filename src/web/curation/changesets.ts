// Loads a changeset and works out whether it has been undone.

import { view } from "../api/client";
import type { Changeset as Row } from "../api/generated";
import { useLoad } from "../api/load";

interface Changeset extends Row {
  /**
   * The changeset that rolled this one back, and whether it undid all of it. Unset if that rollback was itself undone.
   */
  undone?: { by: number; wholly: boolean };
}

/** Returns null if none of the changeset's changes is visible to the caller. */
export async function readChangeset(id: number): Promise<Changeset | null> {
  const [row] = (await view("changesets", { id: String(id) })).rows;
  if (!row) return null;
  const rollback = row.last_rollback === null ? null : await readChangeset(row.last_rollback);
  if (!rollback || rollback.undone?.wholly) return row;
  return { ...row, undone: { by: rollback.id, wholly: !rollback.undone && rollback.change_count >= row.change_count } };
}

export const useChangeset = (id: number) => useLoad(`changeset ${id}`, () => readChangeset(id)).data;
