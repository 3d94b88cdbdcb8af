import { plural } from "../lib/format";
import { parseRef, refHref, refLocation } from "../lib/ref";
import { EntityIcon } from "../ui/EntityIcon";
import { directions, type Direction } from "./graph";
import { SHOWN_COLUMNS, type PositionedNode } from "./layout";

interface Props {
  node: PositionedNode;
  isRoot: boolean;
  /** The entity is not in the catalog, so the node is not a link. */
  isOutside: boolean;
  expanded: Record<Direction, string[]>;
  onToggle: (direction: Direction, ref: string) => void;
}

/** One node of the lineage graph, with its traced columns and the buttons that expand it. */
export function NodeCard({ node, isRoot, isOutside, expanded, onToggle }: Props) {
  const { entity, name } = parseRef(node.ref);
  const { columns } = node;
  const style = { left: `${node.x}px`, top: `${node.y}px`, width: `${node.width}px`, height: `${node.height}px` };
  const classes = ["node", isRoot && "root", isOutside && "outside", columns.length > 0 && "on-path"];
  const label = (
    <>
      <EntityIcon type={entity} />
      <span class="truncate">{name}</span>
    </>
  );
  return (
    <li class={classes.filter(Boolean).join(" ")} style={style}>
      {isOutside ? (
        <span class="node-name" title={node.ref}>
          {label}
        </span>
      ) : (
        <a class="node-name" href={refHref(node.ref, { tab: "lineage" })} title={node.ref} draggable={false}>
          {label}
        </a>
      )}
      <small class="truncate">{isOutside ? "Outside the catalog" : refLocation(node.ref)}</small>
      {columns.length > 0 && (
        <ul aria-label={`Columns of ${name} on the path`}>
          {columns.slice(0, SHOWN_COLUMNS).map((column) => (
            <li key={column} class="mono truncate">
              {column}
            </li>
          ))}
          {columns.length > SHOWN_COLUMNS && <li>and {plural(columns.length - SHOWN_COLUMNS, "other")}</li>}
        </ul>
      )}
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
