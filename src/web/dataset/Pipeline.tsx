// What the page of a pipeline shows in place of columns: its last runs, and the datasets that they moved.

import type { Dataset, Edge, PipelineRun } from "../api/generated";
import { StatusBadge } from "../ui/Badge";
import { ExpandableList } from "../ui/ExpandableList";
import { KeyValueList } from "../ui/KeyValueList";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";

function Runs({ runs }: { runs: PipelineRun[] }) {
  if (runs.length === 0) return <p class="muted">No run has been reported.</p>;
  return (
    <Table label="Last runs" headings={["Run", "Status", "Started", "Ended"]}>
      {runs.map((run, index) => (
        <tr key={index}>
          <th scope="row" class="mono">
            {run.run_id}
          </th>
          <td>
            <StatusBadge value={run.status} />
          </td>
          <td class="muted">{run.started_at && <Time at={run.started_at} />}</td>
          <td class="muted">{run.finished_at && <Time at={run.finished_at} />}</td>
        </tr>
      ))}
    </Table>
  );
}

function Ends({ edges, end, pipeline }: { edges: Edge[]; end: "from" | "to"; pipeline: string }) {
  const refs = [...new Set(edges.map((edge) => edge[end]))].filter((ref) => ref !== pipeline);
  if (refs.length === 0) return <span class="muted">Nothing that is cataloged</span>;
  return (
    <ExpandableList items={refs} initialCount={10}>
      {(shown) =>
        shown.map((ref) => (
          <div key={ref}>
            <RefLink to={ref} />
          </div>
        ))
      }
    </ExpandableList>
  );
}

export function Pipeline({ dataset: { ref, runs = [], job_lineage } }: { dataset: Dataset }) {
  const edges = job_lineage?.downstream ?? [];
  return (
    <>
      <Section title="Last runs">
        <Runs runs={runs} />
      </Section>
      {edges.length > 0 && (
        <Section title="Data">
          <KeyValueList
            items={[
              ["Reads", <Ends key="from" edges={edges} end="from" pipeline={ref} />],
              ["Writes", <Ends key="to" edges={edges} end="to" pipeline={ref} />],
            ]}
          />
        </Section>
      )}
    </>
  );
}
