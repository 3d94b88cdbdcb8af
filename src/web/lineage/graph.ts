// Chooses which nodes and links of the loaded lineage to draw, and which to group. layout.ts positions them.
import { groupBy } from "../lib/collections";
import { parseRef, withoutColumn } from "../lib/ref";
import { directions, farEnd, keyOf, matchesFilter, merged, nearEnd, strongestUse } from "./links";
import type { Direction, Link, Use } from "./links";

export interface Node {
  /** For a group, this is a key that is no reference. */
  ref: string;
  /** The names of its columns that are on the traced path. */
  columns: string[];
  use?: Use;
  /** How many links expanding it would add, in each direction. */
  hidden: Record<Direction, number>;
  /** Set if the node stands for those neighbours of "hub" that are not drawn. */
  group?: { hub: string; direction: Direction; size: number };
}

export interface Graph {
  nodes: Node[];
  links: (Link & { isGroup?: boolean })[];
  /** How many links are left out, and are in no group, because the graph would start from too many nodes. */
  omitted: number;
}

/** The hops drawn at first. A fetch returns three, and the third tells which nodes can be expanded. */
const FIRST_HOPS = 2;
/** If one direction has more links than this at first, only its direct links are drawn. */
const MAX_FIRST_LINKS = 30;
/** A node with more neighbours than this in one direction is a hub. Some of them are drawn, and the rest are grouped. */
const MAX_NEIGHBOURS = 10;
const DRAWN_OF_HUB = 6;
/** Once this many nodes are drawn, all further neighbours are grouped. */
const MAX_NODES = 150;
/** The graph of a script or a call starts from each dataset that it read, up to this many. */
const MAX_STARTS = 30;

interface GraphInput {
  /** The links around the entity that the page shows. */
  own: Link[];
  /** The nodes that the user has expanded, and the links around them. */
  expanded: Record<Direction, string[]>;
  fetched: Link[];
  /** The reference of the traced column, and its links. */
  column?: string;
  traced: Link[];
  /** Of a hub's neighbours, only those that match this text are drawn. */
  filter: string;
}

/** Returns the keys of the links that are followed in a direction without being expanded. */
function firstLinks(own: Link[], path: Link[], direction: Direction) {
  const near = merged(own.filter((link) => link.direction === direction && link.hops <= FIRST_HOPS));
  const first = near.length <= MAX_FIRST_LINKS ? near : near.filter(({ hops }) => hops <= 1);
  return new Set([...first, ...path.filter((link) => link.direction === direction)].map(keyOf));
}

/** Returns the links of a hub that are drawn. Those to expanded nodes come first, and then those on the traced path. */
function drawnOfHub(links: Link[], direction: Direction, { expanded, filter }: GraphInput) {
  const rank = (link: Link) => (expanded[direction].includes(farEnd(link, direction)) ? 0 : link.use ? 1 : 2);
  return links
    .filter((link) => matchesFilter(filter, farEnd(link, direction)))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, DRAWN_OF_HUB);
}

/** Returns the node that stands for these links of a hub, and its own link. */
function groupOf(hub: string, direction: Direction, members: Link[]) {
  const ref = `${direction} of ${hub}`;
  const use = strongestUse(members);
  const [from, to] = direction === "upstream" ? [ref, hub] : [hub, ref];
  const group = { hub, direction, size: members.length };
  return {
    node: { ref, columns: [], use, hidden: { upstream: 0, downstream: 0 }, group },
    link: { from, to, direction, hops: 1, origins: [], use, isGroup: true },
  };
}

export function buildGraph(input: GraphInput): Graph {
  const { own, expanded, fetched, column, traced } = input;
  const path = traced.map((link) => ({ ...link, from: withoutColumn(link.from), to: withoutColumn(link.to) }));
  const known = merged([...own, ...fetched, ...path]);
  const leaving = { upstream: groupBy(known, ({ to }) => to), downstream: groupBy(known, ({ from }) => from) };
  const first = { upstream: firstLinks(own, path, "upstream"), downstream: firstLinks(own, path, "downstream") };
  const direct = merged([...own, ...path].filter(({ hops }) => hops <= 1));

  const refs = new Set([...new Set(direct.map((link) => nearEnd(link)))].slice(0, MAX_STARTS));
  const drawn = new Set<Link>();
  const grouped = new Set<Link>();
  const groups = [];
  // The loop also visits the nodes that it adds to the set.
  for (const ref of refs) {
    for (const direction of directions) {
      const isExpanded = expanded[direction].includes(ref);
      const wanted = leaving[direction].get(ref)?.filter((link) => isExpanded || first[direction].has(keyOf(link)));
      const toNew = (wanted ?? []).filter((link) => !refs.has(farEnd(link, direction)));
      const isFull = refs.size >= MAX_NODES;
      const kept = isFull ? [] : toNew.length > MAX_NEIGHBOURS ? drawnOfHub(toNew, direction, input) : toNew;
      const members = toNew.filter((link) => !kept.includes(link));

      for (const link of members) grouped.add(link);
      if (members.length > 0) groups.push(groupOf(ref, direction, members));
      for (const link of kept) refs.add(farEnd(link, direction));
      for (const link of wanted ?? []) if (refs.has(farEnd(link, direction))) drawn.add(link);
    }
  }

  const tracedEnds = traced.flatMap(({ from, to, use }) => (use === "value" ? [from, to] : []));
  const columns = groupBy(new Set([column ?? [], tracedEnds].flat()), withoutColumn);
  const isShown = (link: Link) => drawn.has(link) || grouped.has(link);
  const hidden = (direction: Direction, ref: string) =>
    leaving[direction].get(ref)?.filter((link) => !isShown(link)).length ?? 0;
  const nodes = [...refs].map((ref) => ({
    ref,
    columns: columns.get(ref)?.map((name) => parseRef(name).name) ?? [],
    use: columns.has(ref) ? "value" : strongestUse(leaving.upstream.get(ref) ?? []),
    hidden: { upstream: hidden("upstream", ref), downstream: hidden("downstream", ref) },
  }));
  return {
    nodes: [...nodes, ...groups.map(({ node }) => node)],
    links: [...drawn, ...groups.map(({ link }) => link)],
    omitted: direct.filter((link) => !refs.has(nearEnd(link))).length,
  };
}
