// The kinds of connection that the server supports, from the view catalog.source_kinds.
import { view } from "./client";
import type { SourceAbility, SourceKind } from "./generated";
import { useLoad } from "./load";

export const loadSourceKinds = async () => (await view("source_kinds", { order: "position" })).rows;

export const useSourceKinds = () => useLoad("source_kinds", loadSourceKinds);

/** Looks a kind up by name. One that the server does not list gets no abilities and no form fields. */
export const sourceKind = (kinds: SourceKind[], kind: string): Pick<SourceKind, "label" | "abilities" | "form"> =>
  kinds.find((known) => known.kind === kind) ?? { label: kind, abilities: [], form: [] };

export const hasAbility = (kinds: SourceKind[], { kind }: { kind: string }, ability: SourceAbility) =>
  sourceKind(kinds, kind).abilities.includes(ability);
