// The lineage as a drawing.

import { useMemo, useState } from "preact/hooks";
import { toggled } from "../lib/collections";
import { plural } from "../lib/format";
import { setParams } from "../lib/router";
import { ProblemNotice } from "../ui/Notice";
import { Canvas } from "./Canvas";
import { buildGraph } from "./graph";
import { layOut, type Layout } from "./layout";
import { matchesFilter, type Direction } from "./links";
import { GroupCard, NodeCard } from "./NodeCard";
import { useDatasetStates } from "./states";
import type { LoadedLinks } from "./useLinks";

/** How far, in pixels, the view may move from a node. The node then still fits on a phone. */
const MAX_SHIFT = 150;

/** Returns the point to show of a graph that does not fit: a node's centre, moved towards the middle of a traced path. */
function focusOn({ nodes }: Layout, ref: string) {
  const node = nodes.find((one) => one.ref === ref);
  if (!node) return undefined;
  const offsets = [0, ...nodes.filter(({ use }) => use).map(({ x }) => x - node.x)];
  const shift = Math.min(Math.max((Math.min(...offsets) + Math.max(...offsets)) / 2, -MAX_SHIFT), MAX_SHIFT);
  return { x: node.x + node.width / 2 + shift, y: node.y + node.height / 2 };
}

export function GraphView({ root, links, filter }: { root: string; links: LoadedLinks; filter: string }) {
  const { own, expanded, fetched, column, traced, outside } = links;
  // The node that was last expanded or collapsed, which stays in view when the graph is laid out again.
  const [lastToggled, setLastToggled] = useState(root);
  const graph = useMemo(
    () => buildGraph({ own, expanded, fetched, column, traced, filter }),
    [own, expanded, fetched, column, traced, filter],
  );
  const layout = useMemo(() => layOut(graph), [graph]);
  const { stateOf, problem } = useDatasetStates(graph.nodes.map(({ ref }) => ref));

  const toggle = (direction: Direction, ref: string) => {
    setLastToggled(ref);
    setParams({ [direction]: toggled(expanded[direction], ref) });
  };
  const isMatch = (ref: string) => filter.trim() !== "" && matchesFilter(filter, ref);
  return (
    <>
      {problem && <ProblemNotice problem={problem} />}
      <Canvas layout={layout} focus={focusOn(layout, lastToggled)}>
        {layout.nodes.map((node) =>
          node.group ? (
            <GroupCard key={node.ref} node={node} group={node.group} />
          ) : (
            <NodeCard
              key={node.ref}
              node={node}
              state={stateOf(node.ref)}
              isRoot={node.ref === root}
              isOutside={outside.has(node.ref)}
              isMatch={isMatch(node.ref)}
              expanded={expanded}
              onToggle={toggle}
            />
          ),
        )}
      </Canvas>
      {graph.omitted > 0 && <p class="muted">The list has {plural(graph.omitted, "more edge")}.</p>}
    </>
  );
}
