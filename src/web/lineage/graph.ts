// Chooses which nodes and edges of the loaded lineage to draw. layout.ts positions them.
import type { Edge, Lineage } from "../api/generated";
import { groupBy } from "../lib/collections";
import { parseRef, withoutColumn } from "../lib/ref";

export const directions = ["upstream", "downstream"] as const;
export type Direction = (typeof directions)[number];

/** One drawn arrow, which stands for all edges from one node to another. */
export interface Link {
  from: string;
  to: string;
  origins: Set<string>;
  /** Whether it is on the path of the traced column. */
  onPath: boolean;
}

export interface Node {
  ref: string;
  /** The names of its columns that are on the traced path. */
  columns: string[];
  /** How many arrows expanding it would add, in each direction. */
  hidden: Record<Direction, number>;
}

export interface Graph {
  nodes: Node[];
  links: Link[];
}

/** The hops drawn at first. A fetch returns three, and the third tells which nodes can be expanded. */
const FIRST_HOPS = 2;
/** If one direction has more edges than this at first, only direct edges are drawn, and at most this many. */
const MAX_FIRST_EDGES = 30;

const keyOf = ({ from, to }: { from: string; to: string }) => JSON.stringify([from, to]);
const edgesOf = (lineage: Lineage) => [...lineage.upstream, ...lineage.downstream];
/** Returns a function that gives the node from which an edge is followed in this direction. */
const nearEnd = (direction: Direction) => (edge: Edge) => (direction === "upstream" ? edge.to : edge.from);

interface GraphInput {
  lineage: Lineage;
  /** The nodes that the user has expanded. */
  expanded: Record<Direction, string[]>;
  /** The lineage of the expanded nodes. */
  fetched: Lineage[];
  /** The reference of the traced column. */
  column?: string;
  /** The edges between columns on its path. */
  path: Edge[];
}

export function buildGraph({ lineage, expanded, fetched, column, path }: GraphInput): Graph {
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
    const first =
      near.length <= MAX_FIRST_EDGES ? near : near.filter(({ hops }) => hops <= 1).slice(0, MAX_FIRST_EDGES);
    for (const edge of first) draw(edge, false);
  }
  for (const edge of path) draw({ ...edge, from: withoutColumn(edge.from), to: withoutColumn(edge.to) }, true);

  // Add the edges of the expanded nodes that are drawn. The loop also visits the nodes that it adds to the set.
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
