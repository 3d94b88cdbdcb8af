// The sidebar's tree of connections, spaces and datasets. Each level is loaded when it is opened.

import { ChevronRight } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { BrowseRow } from "../api/generated";
import { useRpc } from "../api/load";
import { isSpace } from "../api/predicates";
import { count } from "../lib/format";
import { parseRef, refHref } from "../lib/ref";
import { href, useParam } from "../lib/router";
import { useTableTypes } from "../lineage/states";
import { AsyncContent } from "../ui/AsyncContent";
import { EntityIcon } from "../ui/EntityIcon";
import { ExpandableList } from "../ui/ExpandableList";

interface NodeProps {
  row: BrowseRow;
  type: string;
  fullPath: string[];
  isOnlyChild: boolean;
}

/**
 * One row of the tree. "fullPath" is its connection's name followed by its path. It starts open if it has no siblings, or
 * if it contains the entity that the page shows.
 */
function TreeNode({ row, type, fullPath, isOnlyChild }: NodeProps) {
  const shown = useParam("ref");
  const { connection, path } = parseRef(shown ?? "");
  const leadsToShown = fullPath.every((part, depth) => part === [connection, ...path][depth]);
  const [isOpen, setOpen] = useState(leadsToShown || isOnlyChild);
  useEffect(() => {
    if (leadsToShown) setOpen(true);
  }, [leadsToShown]);

  const isLeaf = !isSpace(row);
  return (
    <li>
      <div class="tree-row">
        {isLeaf ? (
          <EntityIcon type={type} />
        ) : (
          <button
            type="button"
            aria-label={`Contents of ${row.name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <ChevronRight />
          </button>
        )}
        <a
          class="truncate"
          title={row.name}
          href={row.ref ? refHref(row.ref) : href("/", { connection: row.name })}
          aria-current={row.ref !== null && row.ref === shown ? "page" : undefined}
          onClick={() => setOpen(true)}
        >
          {row.name}
        </a>
        {!isLeaf && <small>{count(row.dataset_count ?? 0)}</small>}
      </div>
      {isOpen && !isLeaf && <TreeLevel fullPath={fullPath} />}
    </li>
  );
}

function TreeRows({ rows, fullPath }: { rows: BrowseRow[]; fullPath: string[] }) {
  const typeOf = useTableTypes(rows);
  return (
    <ul>
      {rows.map((row) => (
        <TreeNode
          key={row.ref ?? row.name}
          row={row}
          type={typeOf(row)}
          fullPath={[...fullPath, row.name]}
          isOnlyChild={rows.length === 1}
        />
      ))}
    </ul>
  );
}

/** The children of the row with this path. An empty path lists the connections. */
function TreeLevel({ fullPath }: { fullPath: string[] }) {
  const [connection, ...path] = fullPath;
  const loaded = useRpc("browse", { connection, path });
  return (
    <AsyncContent loaded={loaded}>
      {(all) => {
        const rows = all.filter(({ level }) => level !== "column");
        if (rows.length === 0) return <p class="muted tree-note">{connection ? "No datasets" : "No connections"}</p>;
        return (
          <ExpandableList items={rows} initialCount={100}>
            {(shown) => <TreeRows rows={shown} fullPath={fullPath} />}
          </ExpandableList>
        );
      }}
    </AsyncContent>
  );
}

export function BrowseTree() {
  return (
    <nav class="tree" aria-label="Browse">
      <h2>Browse</h2>
      <TreeLevel fullPath={[]} />
    </nav>
  );
}
