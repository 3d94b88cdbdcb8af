// Admin > Catalog > Unmatched edges: the names in recorded lineage that match no dataset.

import { CircleCheck } from "lucide-preact";
import type { Result } from "../api/client";
import { useRpc } from "../api/load";
import { count, plural } from "../lib/format";
import { parseRef } from "../lib/ref";
import { AsyncContent } from "../ui/AsyncContent";
import { EmptyState } from "../ui/EmptyState";
import { Notice } from "../ui/Notice";
import { RefLink } from "../ui/RefLink";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { Toolbar } from "./Toolbar";

function Found({ edges, ends, listed }: Result<"unmatched_edges">) {
  if (ends === 0) return <EmptyState icon={CircleCheck} title="Every edge matches a dataset" />;
  return (
    <>
      <Notice tone="warn" title={`${plural(edges, "edge has", "edges have")} an end that matches no dataset`}>
        If a name is on a connection, scan or register that dataset, or correct the name in the job. If it is on none,
        add its namespace to the connection that it belongs to.
      </Notice>
      <Table label="Unmatched names" headings={["Name", "Connection", "#Edges", "Recorded by", "Last seen"]}>
        {listed.map((end, index) => (
          <tr key={index}>
            <th scope="row">
              <div class="mono wrap">{end.name}</div>
            </th>
            <td class="wrap">
              {end.ref ? (
                parseRef(end.ref).connection
              ) : (
                <>
                  <span class="muted">No connection for</span> <code>{end.namespace}</code>
                </>
              )}
            </td>
            <td class="right">{count(end.edges)}</td>
            <td class="wrap">
              <RefLink to={end.recorded_by} />
            </td>
            <td class="muted nowrap">
              <Time at={end.last_seen_at} />
            </td>
          </tr>
        ))}
      </Table>
      {ends > listed.length && (
        <p class="muted">
          Of {plural(ends, "name")}, these {count(listed.length)} have the most edges.
        </p>
      )}
    </>
  );
}

export function UnmatchedEdges() {
  return (
    <div class="stack compact">
      <Toolbar description="Recorded lineage can name a table that the catalog does not have. The graph leaves such an edge out." />
      <AsyncContent loaded={useRpc("unmatched_edges", {})}>{(found) => <Found {...found} />}</AsyncContent>
    </div>
  );
}
