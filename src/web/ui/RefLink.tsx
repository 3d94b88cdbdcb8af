import type { Entity } from "../api/generated";
import { useRpc } from "../api/load";
import { parseRef, refHref, refLabel } from "../lib/ref";
import { EntityIcon } from "./EntityIcon";

/** The entity types whose references hold an id instead of a readable name. */
const referencedById = new Set(["glossary_term", "glossary_node", "domain", "data_product", "knowledge_page"]);

const nameOf = (entity: Entity) => ("title" in entity ? entity.title : "name" in entity ? entity.name : undefined);

/**
 * Returns the name to show for a reference. It fetches the entity only if no name is given and the reference has none.
 */
export function useRefName(ref: string, known?: string): string {
  const unnamed = known === undefined && referencedById.has(parseRef(ref).entity);
  const { data } = useRpc("fetch", unnamed ? { ref } : null);
  return known ?? (data && nameOf(data)) ?? refLabel(ref);
}

export function RefLink({ to, name }: { to: string; name?: string }) {
  return (
    <a class="ref" href={refHref(to)} title={to}>
      <EntityIcon type={parseRef(to).entity} />
      {useRefName(to, name)}
    </a>
  );
}
