// The kinds of connection that the server supports, from the view catalog.source_kinds.
import { view } from "./client";
import { useLoad } from "./load";

export type Ability = "scan" | "profile" | "execute" | "local";

export interface FormField {
  name: string;
  type: "text" | "address" | "document" | "boolean" | "secret";
  label: string;
  hint: string | null;
  placeholder: string | null;
}

export interface SourceKind {
  kind: string;
  label: string;
  abilities: Ability[];
  form: FormField[];
}

export const loadSourceKinds = async () => (await view<SourceKind>("source_kinds", { order: "position" })).rows;

export const useSourceKinds = () => useLoad("source_kinds", loadSourceKinds);

/** A kind that the server does not list has no abilities and no fields. */
export const sourceKind = (kinds: SourceKind[], kind: string): SourceKind =>
  kinds.find((known) => known.kind === kind) ?? { kind, label: kind, abilities: [], form: [] };

export const hasAbility = (kinds: SourceKind[], { kind }: { kind: string }, ability: Ability) =>
  sourceKind(kinds, kind).abilities.includes(ability);

// For the pages that do not load the kinds.
export const connectionKinds: Record<string, { label: string }> = {
  postgres: { label: "PostgreSQL" },
  trino: { label: "Trino" },
  api: { label: "OpenAPI" },
  graphql: { label: "GraphQL" },
  registered: { label: "Registered" },
  webhook: { label: "Webhook" },
};
export const isScanned = ({ kind }: { kind: string }) => kind !== "registered" && kind !== "webhook";
export const canBeProfiled = ({ kind }: { kind: string }) => kind === "postgres" || kind === "trino";
