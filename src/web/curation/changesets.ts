import { view } from "../api/client";
import type { Changeset as Row } from "../api/generated";
import { useLoad } from "../api/load";

interface Changeset extends Row {
  /** Set while a rollback of it stands: one that was itself undone does not count. */
  undone?: { by: number; wholly: boolean };
}

/** Null if the caller may see none of its changes. */
export async function readChangeset(id: number): Promise<Changeset | null> {
  const [row] = (await view("changesets", { id: String(id) })).rows;
  if (!row) return null;
  const rollback = row.last_rollback === null ? null : await readChangeset(row.last_rollback);
  if (!rollback || rollback.undone?.wholly) return row;
  return { ...row, undone: { by: rollback.id, wholly: !rollback.undone && rollback.change_count >= row.change_count } };
}

export const useChangeset = (id: number) => useLoad(`changeset ${id}`, () => readChangeset(id)).data;
