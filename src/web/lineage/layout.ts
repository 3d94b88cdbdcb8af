// Positions the nodes and links of a lineage graph from left to right, using dagre.

import dagre from "@dagrejs/dagre";
import { parseRef } from "../lib/ref";
import type { Graph, Node } from "./graph";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A node with its size, the position of its top left corner, and the number of lines that its name has. */
export type PositionedNode = Node & Point & Size & { nameLines: number };

export interface Layout extends Size {
  nodes: PositionedNode[];
  links: (Graph["links"][number] & { curve: string })[];
}

/** A node's size and the position of its centre. */
type Box = Point & Size;

/** How many traced columns a node lists. One more line counts the others. */
export const SHOWN_COLUMNS = 5;

// These sizes in pixels must match .node in lineage.css.
const MIN_WIDTH = 176;
const MAX_WIDTH = 260;
const AROUND_NAME = 48;
const NAME_FONT = "600 14px Inter, system-ui, sans-serif";
const MAX_NAME_LINES = 3;
/** How far below a node's centre a link that points left begins and ends. It then clears the buttons that expand. */
const BACKWARD_OFFSET = 18;

const ruler = document.createElement("canvas").getContext("2d");

/** Returns the width of a node's name, with some room to spare for the ends of wrapped lines. */
function nameWidth({ ref, group }: Node) {
  if (group || !ruler) return 0;
  ruler.font = NAME_FONT;
  return Math.ceil(ruler.measureText(parseRef(ref).name).width * 1.06);
}

function sizeOf(node: Node, width: number) {
  const nameLines = Math.min(Math.ceil(nameWidth(node) / (width - AROUND_NAME)), MAX_NAME_LINES) || 1;
  const rows = Math.min(node.columns.length, SHOWN_COLUMNS + 1) || (node.use && node.use !== "value" ? 1 : 0);
  return { width, height: 34 + 20 * nameLines + (rows > 0 ? 8 + 22 * rows : 0), nameLines };
}

/**
 * Returns an SVG path through the points, which go right if "way" is 1 and left if it is -1. It is horizontal at each
 * one, so it meets a node at a right angle.
 */
function curveThrough(points: Point[], way: number): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const controlOffset = way * Math.max(Math.abs(x - last.x) / 2, 24);
      return `C${last.x + controlOffset},${last.y} ${x - controlOffset},${y} ${x},${y}`;
    })
    .join("");
}

/** Returns the path of a link. One that closes a cycle points left, and joins the sides of its nodes that face each other. */
function curveBetween(from: Box, to: Box, route: Point[]): string {
  const way = to.x > from.x ? 1 : -1;
  const half = (way * from.width) / 2;
  const offset = way > 0 ? 0 : BACKWARD_OFFSET;
  // Every second inner point is in a column of nodes, where dagre left a gap for this link. It runs straight through each.
  const gaps = route.slice(1, -1).filter((_, position) => position % 2 === 1);
  const waypoints = gaps.flatMap(({ x, y }) => [
    { x: x - half, y },
    { x: x + half, y },
  ]);
  return curveThrough(
    [{ x: from.x + half, y: from.y + offset }, ...waypoints, { x: to.x - half - 2 * way, y: to.y + offset }],
    way,
  );
}

/** Returns the path of a link from a node to itself, which is an arc above it. */
function loopAbove({ x, y, height }: Box): string {
  const top = y - height / 2;
  return `M${x + 20},${top}C${x + 20},${top - 24} ${x - 20},${top - 24} ${x - 20},${top - 2}`;
}

export function layOut({ nodes, links }: Graph): Layout {
  const graph = new dagre.graphlib.Graph();
  const graphLabel = { rankdir: "LR", nodesep: 22, ranksep: 56, width: 0, height: 0 };
  // All nodes have the width that the longest name needs, so that they line up in columns.
  const width = Math.min(Math.max(...nodes.map((node) => nameWidth(node) + AROUND_NAME), MIN_WIDTH), MAX_WIDTH);
  // dagre writes its results into the objects that it is given.
  const boxes = new Map(nodes.map((node) => [node.ref, { ...sizeOf(node, width), x: 0, y: 0 }]));
  const routes = links.map((): { points?: Point[] } => ({}));

  graph.setGraph(graphLabel);
  for (const [ref, box] of boxes) graph.setNode(ref, box);
  // dagre puts the end of the last link at the top, so the links are given in reverse.
  for (const [index, { from, to }] of [...links.entries()].reverse())
    if (from !== to) graph.setEdge(from, to, routes[index]);
  dagre.layout(graph);

  const boxOf = (ref: string) => boxes.get(ref) ?? { x: 0, y: 0, width: 0, height: 0, nameLines: 1 };
  return {
    width: graphLabel.width,
    height: graphLabel.height,
    nodes: nodes.map((node) => {
      const { x, y, height, nameLines } = boxOf(node.ref);
      return { ...node, width, height, nameLines, x: x - width / 2, y: y - height / 2 };
    }),
    links: links.map((link, index) => {
      const [from, to] = [boxOf(link.from), boxOf(link.to)];
      return { ...link, curve: from === to ? loopAbove(from) : curveBetween(from, to, routes[index]?.points ?? []) };
    }),
  };
}
