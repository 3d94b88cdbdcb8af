// Turns the server's edges into links, which the graph draws and the list shows.

import type { Result } from "../api/client";
import type { Dependent, Lineage, LineageStep } from "../api/generated";
import { groupBy } from "../lib/collections";
import { hasText } from "../lib/format";
import { parseRef, refLabel, refLocation, withoutColumn } from "../lib/ref";

export const directions = ["upstream", "downstream"] as const;
export type Direction = (typeof directions)[number];

/**
 * How something uses the traced column. It gets its values, or needs it without getting them, or may use it. They are
 * listed from the strongest to the weakest.
 */
const uses = ["value", "indirect", "possible"] as const;
export type Use = (typeof uses)[number];
export const useNames = { indirect: "Indirect", possible: "May use it" };

/** All edges from one entity to another. */
export interface Link {
  from: string;
  to: string;
  /** The direction in which it was reached, and after how many hops. */
  direction: Direction;
  hops: number;
  /** It is empty if impact analysis gave the link. */
  origins: string[];
  /** Set if the link is on the path of the traced column. */
  use?: Use;
}

export const keyOf = ({ from, to }: Link) => JSON.stringify([from, to]);
export const nearEnd = (link: Link, direction = link.direction) => (direction === "upstream" ? link.to : link.from);
export const farEnd = (link: Link, direction = link.direction) => (direction === "upstream" ? link.from : link.to);
export const strongestUse = (links: Link[]) => uses.find((use) => links.some((link) => link.use === use));
export const matchesFilter = (filter: string, ref: string) => hasText(filter, refLabel(ref), refLocation(ref));

const originLabels: Record<string, string | undefined> = {
  sql: "a SQL statement",
  view: "the view's definition",
  routine: "a routine",
  trigger: "a trigger",
  rule: "a rule",
  script: "a script",
  registration: "a registration",
  declared: "a registration",
  openlineage: "OpenLineage",
  datahub: "DataHub",
  dbt: "dbt",
  manual: "a person",
};

export const originNames = (origins: string[]) => origins.map((origin) => originLabels[origin] ?? origin).join(", ");

/** Merges the links that have the same ends. The first of them gives the direction and the hops. */
export const merged = (links: Link[]): Link[] =>
  [...groupBy(links, keyOf).values()].map((same) => ({
    ...(same[0] as Link),
    origins: [...new Set(same.flatMap(({ origins }) => origins))],
    use: strongestUse(same),
  }));

export const linksOf = (lineage: Lineage): Link[] =>
  directions.flatMap((direction) =>
    lineage[direction].map(({ from, to, hops, origin }) => ({ from, to, direction, hops, origins: [origin] })),
  );

/**
 * Returns the links of a traced column. A walk gives those that carry its values. Impact analysis adds the datasets
 * that need the column in another way, such as a view that filters on it.
 */
export function tracedLinks(steps: LineageStep[], impact?: Result<"impact">): Link[] {
  const values = steps.map(({ from_ref: from, to_ref: to, direction, hops, origin }): Link => {
    return { from, to, direction, hops, origins: [origin], use: "value" };
  });
  const getsValues = new Set(
    values.filter(({ direction }) => direction === "downstream").map(({ to }) => withoutColumn(to)),
  );
  // A foreign key or a row policy depends on a column, but no data flows along it.
  const isAdded = ({ ref, through, via }: Dependent) =>
    via !== "foreign_key" &&
    via !== "policy" &&
    withoutColumn(ref) !== withoutColumn(through) &&
    !getsValues.has(withoutColumn(ref));
  const others = [...(impact?.dependents ?? []), ...(impact?.unresolved ?? [])].filter(isAdded);
  return merged([
    ...values,
    ...others.map(({ ref, through, hops, indirect, reason }): Link => {
      const use = reason ? "possible" : indirect || parseRef(ref).entity !== "column" ? "indirect" : "value";
      return { from: through, to: ref, direction: "downstream", hops, origins: [], use };
    }),
  ]);
}
