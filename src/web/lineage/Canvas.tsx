import { Maximize, Minus, Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { refLabel } from "../lib/ref";
import { Button } from "../ui/Button";
import type { Layout, Point } from "./layout";
import { originNames } from "./links";
import { useViewport } from "./useViewport";

/** The smallest scale at which a graph opens, so that its labels stay readable. */
const LEGIBLE_SCALE = 0.7;

/**
 * The area that pans and zooms. It draws the edges, with the nodes (its children) on top. A graph that is too large to
 * fit opens centred on "focus".
 */
export function Canvas({ layout, focus, children }: { layout: Layout; focus?: Point; children: ComponentChildren }) {
  const { frame, view, handlers, zoom, fit } = useViewport();
  // Fit the graph only when its size changes. The ref gives the effect the latest props without depending on them.
  const fitGraph = useRef(() => {});
  fitGraph.current = () => fit(layout, LEGIBLE_SCALE, focus);
  useLayoutEffect(() => fitGraph.current(), [layout.width, layout.height]);

  const tracing = layout.nodes.some(({ use }) => use !== undefined);
  return (
    <div
      ref={frame}
      class={tracing ? "canvas tracing" : "canvas"}
      tabIndex={0}
      role="group"
      aria-label="Lineage graph. The arrow keys pan, and plus and minus zoom."
      {...handlers}
    >
      <div class="graph" style={{ transform: `translate(${view.x}px, ${view.y}px) scale(${view.scale})` }}>
        <svg width={layout.width} height={layout.height} aria-hidden="true">
          {["arrow", "path-arrow"].map((id) => (
            <marker
              key={id}
              id={id}
              viewBox="0 0 8 8"
              refX="7"
              refY="4"
              markerWidth="8"
              markerHeight="8"
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <polygon points="0,0 8,4 0,8" />
            </marker>
          ))}
          {layout.links.map(({ from, to, origins, curve, use }) => (
            <path
              key={from + to}
              d={curve}
              class={use ? `on-path ${use}` : ""}
              marker-end={use ? "url(#path-arrow)" : "url(#arrow)"}
            >
              {origins.length > 0 && <title>Recorded from: {originNames(origins)}</title>}
            </path>
          ))}
        </svg>
        <ul aria-label="Nodes">{children}</ul>
      </div>
      <ul class="visually-hidden" aria-label="Edges">
        {layout.links
          .filter(({ isGroup }) => !isGroup)
          .map(({ from, to }) => (
            <li key={from + to}>
              {refLabel(from)} feeds {refLabel(to)}
            </li>
          ))}
      </ul>
      <div class="zoom">
        <Button icon={Plus} label="Zoom in" onClick={() => zoom(1.25)} />
        <Button icon={Minus} label="Zoom out" onClick={() => zoom(0.8)} />
        <Button icon={Maximize} label="Fit to view" onClick={() => fit(layout)} />
      </div>
    </div>
  );
}
