// Which part of the known lineage is drawn.
import type { Edge, Lineage } from "../api/generated";
import { groupBy } from "../lib/collections";
import { parseRef, withoutColumn } from "../lib/ref";

export const directions = ["upstream", "downstream"] as const;
export type Direction = (typeof directions)[number];

export interface Link {
  from: string;
  to: string;
  origins: Set<string>;
  onPath: boolean;
}

export interface Node {
  ref: string;
  /** Its columns on the traced path. */
  columns: string[];
  /** Its edges that an expansion would add. */
  hidden: Record<Direction, number>;
}

export interface Graph {
  nodes: Node[];
  links: Link[];
}

// A fetch knows three hops. Drawing one less tells which nodes have more behind them.
const FIRST_HOPS = 2;
// Past this many edges on one side, the others wait behind an expansion.
const CROWD = 30;

const keyOf = ({ from, to }: { from: string; to: string }) => JSON.stringify([from, to]);
const edgesOf = (lineage: Lineage) => [...lineage.upstream, ...lineage.downstream];
const nearEnd = (direction: Direction) => (edge: Edge) => (direction === "upstream" ? edge.to : edge.from);

interface Sources {
  lineage: Lineage;
  /** The nodes that the reader has expanded, and the lineage fetched around them. */
  expanded: Record<Direction, string[]>;
  fetched: Lineage[];
  /** The traced column, and the edges between columns on its path. */
  column?: string;
  path: Edge[];
}

export function buildGraph({ lineage, expanded, fetched, column, path }: Sources): Graph {
  const known = [lineage, ...fetched].flatMap(edgesOf);
  const leaving = { upstream: groupBy(known, nearEnd("upstream")), downstream: groupBy(known, nearEnd("downstream")) };
  const links = new Map<string, Link>();
  const draw = (edge: Edge, onPath: boolean) => {
    const link = links.get(keyOf(edge)) ?? { from: edge.from, to: edge.to, origins: new Set(), onPath };
    link.origins.add(edge.origin);
    link.onPath ||= onPath;
    links.set(keyOf(edge), link);
  };

  for (const direction of directions) {
    const near = lineage[direction].filter(({ hops }) => hops <= FIRST_HOPS);
    const first = near.length <= CROWD ? near : near.filter(({ hops }) => hops <= 1).slice(0, CROWD);
    for (const edge of first) draw(edge, false);
  }
  for (const edge of path) draw({ ...edge, from: withoutColumn(edge.from), to: withoutColumn(edge.to) }, true);

  // An expansion counts only while its node is drawn. Iterating a set visits what is added to it meanwhile.
  const refs = new Set([...links.values()].flatMap(({ from, to }) => [from, to]));
  for (const ref of refs) {
    for (const direction of directions.filter((way) => expanded[way].includes(ref))) {
      for (const edge of leaving[direction].get(ref) ?? []) {
        draw(edge, false);
        refs.add(edge.from).add(edge.to);
      }
    }
  }

  const columns = groupBy(new Set([column ?? [], path.flatMap(({ from, to }) => [from, to])].flat()), withoutColumn);
  const undrawn = (direction: Direction, ref: string) =>
    new Set(
      leaving[direction]
        .get(ref)
        ?.map(keyOf)
        .filter((key) => !links.has(key)),
    ).size;

  return {
    links: [...links.values()],
    nodes: [...refs].map((ref) => ({
      ref,
      columns: columns.get(ref)?.map((name) => parseRef(name).name) ?? [],
      hidden: { upstream: undrawn("upstream", ref), downstream: undrawn("downstream", ref) },
    })),
  };
}
