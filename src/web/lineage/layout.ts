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

export type PlacedNode = Node & Point & Size;

export interface Layout extends Size {
  nodes: PlacedNode[];
  links: (Link & { curve: string })[];
}

export const SHOWN_COLUMNS = 5;

// These agree with .node in lineage.css.
const sizeOf = ({ columns }: Node): Size => ({
  width: 176,
  height: 54 + (columns.length > 0 ? 8 + 22 * Math.min(columns.length, SHOWN_COLUMNS + 1) : 0),
});

/** Level at each point, so that it leaves and enters nodes straight. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const pull = Math.max(Math.abs(x - last.x) / 2, 24);
      return `C${last.x + pull},${last.y} ${x - pull},${y} ${x},${y}`;
    })
    .join("");
}

export function layOut({ nodes, links }: Graph): Layout {
  const graph = new dagre.graphlib.Graph();
  const whole = { rankdir: "LR", nodesep: 22, ranksep: 56, width: 0, height: 0 };
  // The library writes positions into the labels that it is given.
  const boxes = new Map(nodes.map((node) => [node.ref, { ...sizeOf(node), x: 0, y: 0 }]));
  const routes = links.map((): { points?: Point[] } => ({}));

  graph.setGraph(whole);
  for (const [ref, box] of boxes) graph.setNode(ref, box);
  links.forEach(({ from, to }, index) => graph.setEdge(from, to, routes[index]));
  dagre.layout(graph);

  const boxOf = (ref: string) => boxes.get(ref) ?? { x: 0, y: 0, width: 0, height: 0 };
  return {
    width: whole.width,
    height: whole.height,
    nodes: nodes.map((node) => {
      const { x, y, width, height } = boxOf(node.ref);
      return { ...node, width, height, x: x - width / 2, y: y - height / 2 };
    }),
    links: links.map((link, index) => {
      const [from, to] = [boxOf(link.from), boxOf(link.to)];
      // Every second point lies in a rank of nodes, where the edge has a lane of its own.
      const lanes = (routes[index]?.points ?? []).slice(1, -1).filter((_, position) => position % 2 === 1);
      const around =
        to.x > from.x
          ? lanes.flatMap(({ x, y }) => [
              { x: x - from.width / 2, y },
              { x: x + from.width / 2, y },
            ])
          : [];
      return {
        ...link,
        curve: curveThrough([
          { x: from.x + from.width / 2, y: from.y },
          ...around,
          { x: to.x - to.width / 2 - 2, y: to.y },
        ]),
      };
    }),
  };
}
