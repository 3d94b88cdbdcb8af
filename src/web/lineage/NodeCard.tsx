// The nodes of the lineage graph: an entity, or a group of a hub's neighbours.

import { Layers } from "lucide-preact";
import type { AllDatasetRow } from "../api/generated";
import { count, plural } from "../lib/format";
import { parseRef, refHref, refLocation } from "../lib/ref";
import { hrefWith } from "../lib/router";
import { SHOWN_COLUMNS, type PositionedNode } from "./layout";
import { directions, useNames, type Direction } from "./links";
import { StateIcon, typeName } from "./states";

interface Props {
  node: PositionedNode;
  state?: AllDatasetRow;
  isRoot: boolean;
  /** The entity is not in the catalog, so the node is not a link. */
  isOutside: boolean;
  /** It matches the filter, so its name is highlighted. */
  isMatch: boolean;
  expanded: Record<Direction, string[]>;
  onToggle: (direction: Direction, ref: string) => void;
}

const styleOf = ({ x, y, width, height, nameLines }: PositionedNode) => ({
  left: `${x}px`,
  top: `${y}px`,
  width: `${width}px`,
  minHeight: `${height}px`,
  "--height": `${height}px`,
  "--name-lines": String(nameLines),
});

/** Lists a node's traced columns, or says how it uses the traced column if it has none. */
function TracedUse({ node: { columns, use }, name }: { node: PositionedNode; name: string }) {
  if (use && use !== "value")
    return (
      <ul>
        <li class="mark">{useNames[use]}</li>
      </ul>
    );
  if (columns.length === 0) return null;
  return (
    <ul aria-label={`Columns of ${name} on the path`}>
      {columns.slice(0, SHOWN_COLUMNS).map((column) => (
        <li key={column} class="mono clamp">
          {column}
        </li>
      ))}
      {columns.length > SHOWN_COLUMNS && <li>and {plural(columns.length - SHOWN_COLUMNS, "other")}</li>}
    </ul>
  );
}

/** Stands for the neighbours of a hub that are not drawn, and links to the list of them all. */
export function GroupCard({ node, group }: { node: PositionedNode; group: NonNullable<PositionedNode["group"]> }) {
  const { name } = parseRef(group.hub);
  const list = hrefWith({ view: "list", around: group.hub, direction: group.direction, filter: null, page: null });
  return (
    <li class={node.use ? "node group on-path" : "node group"} style={styleOf(node)}>
      <a class="node-name" href={list} draggable={false}>
        <Layers />
        {count(group.size)} more
      </a>
      <small class="clamp">
        {group.direction} of {name}
      </small>
      <TracedUse node={node} name={name} />
    </li>
  );
}

/** One entity, with its traced columns and the buttons that expand it. */
export function NodeCard({ node, state, isRoot, isOutside, isMatch, expanded, onToggle }: Props) {
  const { name } = parseRef(node.ref);
  const classes = [
    "node",
    isRoot && "root",
    isOutside && "outside",
    state?.removed && "removed",
    node.use && "on-path",
  ];
  const label = (
    <>
      <StateIcon of={node.ref} state={state} />
      <span class="clamp">{isMatch ? <mark>{name}</mark> : name}</span>
    </>
  );
  return (
    <li class={classes.filter(Boolean).join(" ")} style={styleOf(node)}>
      {isOutside ? (
        <span class="node-name" title={node.ref}>
          {label}
        </span>
      ) : (
        <a class="node-name" href={refHref(node.ref, { tab: "lineage" })} title={node.ref} draggable={false}>
          {label}
        </a>
      )}
      <small class="clamp">
        {state?.removed && <strong class="bad-text">Removed · </strong>}
        {state && state.class !== "data" && `${typeName(state)} · `}
        {isOutside ? "Outside the catalog" : refLocation(node.ref)}
      </small>
      <TracedUse node={node} name={name} />
      {directions.map((direction) => {
        const isOpen = expanded[direction].includes(node.ref);
        return (
          (isOpen || node.hidden[direction] > 0) && (
            <button
              key={direction}
              type="button"
              class={direction}
              aria-expanded={isOpen}
              aria-label={`More ${direction} of ${name}`}
              onClick={() => onToggle(direction, node.ref)}
            >
              {isOpen ? "−" : `+${node.hidden[direction]}`}
            </button>
          )
        );
      })}
    </li>
  );
}
