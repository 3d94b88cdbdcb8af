// The lineage of an entity, as a graph or a list. The URL holds which of them, the filter, the expanded nodes and the
// traced column.

import { Lock, Plus, Waypoints } from "lucide-preact";
import type { DatasetColumn, Lineage } from "../api/generated";
import { plural } from "../lib/format";
import { parseRef } from "../lib/ref";
import { hrefWith, useParam } from "../lib/router";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { useFilter } from "../ui/filter";
import { ProblemNotice } from "../ui/Notice";
import { TabLinks } from "../ui/Tabs";
import { useColumnPicker } from "./ColumnPicker";
import { openAddEdge } from "./corrections";
import { GraphView } from "./GraphView";
import { ListView } from "./ListView";
import { useLinks, type LoadedLinks } from "./useLinks";

interface Props {
  root: string;
  /** The entity's own lineage, and for a pipeline also that of its runs. */
  lineages: Lineage[];
  columns: DatasetColumn[];
  /** Whether the caller may curate the entity. */
  editable: boolean;
}

const viewHref = (view: "list" | null) => hrefWith({ view, around: null, direction: null, page: null });

/** Explains the marks of a traced column, or says that it has no lineage. */
function TraceNote({ links: { path, traced } }: { links: LoadedLinks }) {
  if (!path.data) return null;
  const notes = [
    traced.length === 0 && "No lineage is recorded for this column.",
    traced.some(({ use }) => use === "indirect") &&
      "Indirect: it gets none of the column's values, but needs the column, for example to filter or join.",
    traced.some(({ use }) => use === "possible") && "May use it: which columns it uses is not known.",
  ].filter(Boolean);
  if (notes.length === 0) return null;
  return (
    <p class="muted">
      {notes.join(" ")}{" "}
      {path.data.hasMoreImpact && <a href={hrefWith({ tab: "impact", filter: null })}>See its impact</a>}
    </p>
  );
}

export function LineageView({ root, lineages, columns, editable }: Props) {
  const isList = useParam("view") === "list";
  const filter = useFilter("Filter by name");
  const { column, picker } = useColumnPicker(columns, "Trace a column", "None");
  const links = useLinks(lineages, column?.ref);

  const isEndOfEdges = !["call", "script"].includes(parseRef(root).entity);
  const addEdge = editable && isEndOfEdges && (
    <Button icon={Plus} onClick={() => openAddEdge(root, columns, column?.ref)}>
      Add edge
    </Button>
  );
  const withheldCount = lineages.reduce((sum, lineage) => sum + lineage.withheld, 0);
  const withheld = withheldCount > 0 && (
    <span title="Within three hops of here. They lead to what you may not see.">
      <Badge>
        <Lock />
        {plural(withheldCount, "edge")} withheld
      </Badge>
    </span>
  );
  const problem = links.problem && <ProblemNotice problem={links.problem} />;
  if (links.own.length === 0 && links.traced.length === 0) {
    return (
      <div class="stack compact">
        {problem}
        <EmptyState icon={Waypoints} title={withheld ? "No lineage that you may see" : "No lineage is recorded"}>
          {withheld ||
            "Edges come from views, routines, SQL statements, scripts, registrations and OpenLineage events."}
        </EmptyState>
        <div class="row">{addEdge}</div>
      </div>
    );
  }

  const views = [
    { label: "Graph", href: viewHref(null), current: !isList },
    { label: "List", href: viewHref("list"), current: isList },
  ];
  return (
    <div class="stack compact">
      <div class="row">
        <div class="row grow">
          <TabLinks variant="segmented" label="View" links={views} />
          {filter.box}
          {picker}
        </div>
        {links.truncated && <Badge tone="warn">There are more edges than can be shown</Badge>}
        {withheld}
        {addEdge}
        {addEdge && !isList && (
          <a class="button" href={viewHref("list")}>
            Remove an edge
          </a>
        )}
      </div>
      {problem}
      <TraceNote links={links} />
      {isList ? (
        <ListView links={links} filter={filter.text} />
      ) : (
        <GraphView root={root} links={links} filter={filter.text} />
      )}
    </div>
  );
}
