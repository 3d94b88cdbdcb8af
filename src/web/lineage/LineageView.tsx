// The lineage graph of an entity. The expanded nodes and the traced column are stored in the URL.

import { Lock, Waypoints } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { rpc, nullIfNotFound } from "../api/client";
import type { DatasetColumn, Lineage } from "../api/generated";
import { useLoad, useRpc } from "../api/load";
import { toggled } from "../lib/collections";
import { plural } from "../lib/format";
import { setParams, useUrl } from "../lib/router";
import { Badge } from "../ui/Badge";
import { EmptyState } from "../ui/EmptyState";
import { ProblemNotice } from "../ui/Notice";
import { Canvas } from "./Canvas";
import { buildGraph, type Direction } from "./graph";
import { layOut } from "./layout";
import { NodeCard } from "./NodeCard";

/** How many hops a traced column is followed. */
const PATH_HOPS = 10;

/**
 * Fetches the lineage of each expanded node. "outside" lists those that no longer exist: the server's edges lead only
 * to cataloged entities, but one may have been purged since the edges were loaded.
 */
async function fetchExpanded(refs: string[]) {
  const found = await Promise.all(refs.map((ref) => rpc("fetch", { ref }).catch(nullIfNotFound)));
  return {
    lineages: found.flatMap((entity) => (entity && "lineage" in entity ? entity.lineage : [])),
    outside: refs.filter((_, index) => found[index] === null),
  };
}

function ColumnPicker({ columns, chosen }: { columns: DatasetColumn[]; chosen?: DatasetColumn }) {
  return (
    <label class="row">
      <span class="muted">Trace a column</span>
      <select value={chosen?.name ?? ""} onChange={(event) => setParams({ column: event.currentTarget.value })}>
        <option value="">None</option>
        {columns.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

export function LineageView({ root, lineage, columns }: { root: string; lineage: Lineage; columns: DatasetColumn[] }) {
  const { searchParams } = useUrl();
  // The node that was last expanded or collapsed, which stays in view when the graph is laid out again.
  const [lastToggled, setLastToggled] = useState(root);
  const expanded = useMemo(
    () => ({ upstream: searchParams.getAll("upstream"), downstream: searchParams.getAll("downstream") }),
    [searchParams],
  );
  const column = columns.find(({ name }) => name === searchParams.get("column"));
  const opened = [...expanded.upstream, ...expanded.downstream];
  const expansions = useLoad(JSON.stringify(["around", opened]), () => fetchExpanded(opened), { keepPrevious: true });
  const fetched = expansions.data?.lineages;
  const traced = useRpc("lineage", column ? { ref: column.ref, max_hops: PATH_HOPS } : null);

  const layout = useMemo(() => {
    const path = (traced.data ?? []).map((row) => ({ ...row, from: row.from_ref, to: row.to_ref }));
    return layOut(buildGraph({ lineage, expanded, fetched: fetched ?? [], column: column?.ref, path }));
  }, [lineage, expanded, fetched, column, traced.data]);

  const withheld = lineage.withheld > 0 && (
    <span title="Within three hops of here. They lead to what you may not see.">
      <Badge>
        <Lock />
        {plural(lineage.withheld, "edge")} withheld
      </Badge>
    </span>
  );
  if (layout.links.length === 0) {
    return (
      <EmptyState icon={Waypoints} title={withheld ? "No lineage that you may see" : "No lineage is recorded"}>
        {withheld || "Edges come from views, SQL statements, scripts, registrations and OpenLineage events."}
      </EmptyState>
    );
  }

  const toggle = (direction: Direction, ref: string) => {
    setLastToggled(ref);
    setParams({ [direction]: toggled(expanded[direction], ref) });
  };
  const focus = layout.nodes.find(({ ref }) => ref === lastToggled);
  const problem = expansions.problem ?? traced.problem;
  const truncated = [lineage, ...(fetched ?? []), ...(traced.data ?? [])].some((part) => part.truncated);
  return (
    <div class="stack compact">
      <div class="row">
        <div class="row grow">
          {columns.length > 0 && <ColumnPicker columns={columns} chosen={column} />}
          {traced.data?.length === 0 && <span class="muted">No lineage is recorded for this column.</span>}
        </div>
        {truncated && <Badge tone="warn">There are more edges than can be shown</Badge>}
        {withheld}
      </div>
      {problem && <ProblemNotice problem={problem} />}
      <Canvas layout={layout} focus={focus && { x: focus.x + focus.width / 2, y: focus.y + focus.height / 2 }}>
        {layout.nodes.map((node) => (
          <NodeCard
            key={node.ref}
            node={node}
            isRoot={node.ref === root}
            isOutside={expansions.data?.outside.includes(node.ref) ?? false}
            expanded={expanded}
            onToggle={toggle}
          />
        ))}
      </Canvas>
    </div>
  );
}
