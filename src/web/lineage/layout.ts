// Positions the nodes and edges of a lineage graph from left to right, using dagre.

import dagre from "@dagrejs/dagre";
import type { Graph, Link, Node } from "./graph";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A node with its size and the position of its top left corner. */
export type PositionedNode = Node & Point & Size;

export interface Layout extends Size {
  nodes: PositionedNode[];
  links: (Link & { curve: string })[];
}

/** How many traced columns a node lists. One more line counts the others. */
export const SHOWN_COLUMNS = 5;

/** Returns a node's size in pixels. The numbers must match .node in lineage.css. */
const sizeOf = ({ columns }: Node): Size => ({
  width: 176,
  height: 54 + (columns.length > 0 ? 8 + 22 * Math.min(columns.length, SHOWN_COLUMNS + 1) : 0),
});

/** Returns an SVG path through the points. It is horizontal at each one, so it meets a node at a right angle. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const controlOffset = Math.max(Math.abs(x - last.x) / 2, 24);
      return `C${last.x + controlOffset},${last.y} ${x - controlOffset},${y} ${x},${y}`;
    })
    .join("");
}

export function layOut({ nodes, links }: Graph): Layout {
  const graph = new dagre.graphlib.Graph();
  const graphLabel = { rankdir: "LR", nodesep: 22, ranksep: 56, width: 0, height: 0 };
  // dagre writes its results into the objects that it is given.
  const boxes = new Map(nodes.map((node) => [node.ref, { ...sizeOf(node), x: 0, y: 0 }]));
  const routes = links.map((): { points?: Point[] } => ({}));

  graph.setGraph(graphLabel);
  for (const [ref, box] of boxes) graph.setNode(ref, box);
  links.forEach(({ from, to }, index) => graph.setEdge(from, to, routes[index]));
  dagre.layout(graph);

  const boxOf = (ref: string) => boxes.get(ref) ?? { x: 0, y: 0, width: 0, height: 0 };
  return {
    width: graphLabel.width,
    height: graphLabel.height,
    nodes: nodes.map((node) => {
      const { x, y, width, height } = boxOf(node.ref);
      return { ...node, width, height, x: x - width / 2, y: y - height / 2 };
    }),
    links: links.map((link, index) => {
      const [from, to] = [boxOf(link.from), boxOf(link.to)];
      // Every second inner point is in a column of nodes, where dagre left a gap for this edge. An edge that points
      // right runs straight through each gap.
      const gaps = (routes[index]?.points ?? []).slice(1, -1).filter((_, position) => position % 2 === 1);
      const waypoints =
        to.x > from.x
          ? gaps.flatMap(({ x, y }) => [
              { x: x - from.width / 2, y },
              { x: x + from.width / 2, y },
            ])
          : [];
      return {
        ...link,
        curve: curveThrough([
          { x: from.x + from.width / 2, y: from.y },
          ...waypoints,
          { x: to.x - to.width / 2 - 2, y: to.y },
        ]),
      };
    }),
  };
}
