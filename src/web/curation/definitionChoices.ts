// Finds definitions without loading them all, since a glossary may have a hundred thousand terms.

import { view } from "../api/client";
import type { DefinitionKind, DefinitionRow } from "../api/generated";
import { useLoad, useRpc } from "../api/load";
import { useDebounced } from "../lib/hooks";

/** How many definitions of one kind are loaded at a time. */
export const DEFINITIONS_STEP = 100;

export interface DefinitionChoice extends Pick<DefinitionRow, "ref" | "name"> {
  slug?: string;
}

/** Searches the definitions of these kinds for what was typed. It loads nothing while that is blank. */
export function useDefinitionSearch(entity: DefinitionKind[], typed: string) {
  const query = useDebounced(typed.trim(), 120);
  const args = query ? { query, filters: { entity }, max_results: DEFINITIONS_STEP } : null;
  return useRpc("search", args, { keepPrevious: true });
}

/**
 * Returns the definitions to choose from, or undefined while they are loading. If there are too many to list, isPartial
 * is true, and the choices are the first ones by name, or those that match what was typed.
 */
export function useDefinitionChoices(entity: DefinitionKind, typed: string) {
  const first = useLoad(`choices of ${entity}`, () =>
    view("definitions", { entity, order: "name" }, DEFINITIONS_STEP),
  ).data;
  const isPartial = first?.cursor != null;
  const searched = isPartial ? typed.trim() : "";
  const found = useDefinitionSearch([entity], searched).data?.results;
  const choices: DefinitionChoice[] | undefined = searched && found ? found : first?.rows;
  return { choices, isPartial };
}
