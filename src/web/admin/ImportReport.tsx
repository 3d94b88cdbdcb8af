import type { ImportReport as Report } from "../api/generated";
import { entriesOf } from "../lib/collections";
import { count, plain, words } from "../lib/format";
import { Facts } from "../ui/Facts";
import { Growing } from "../ui/Growing";
import { RefLink } from "../ui/RefLink";
import { Table } from "../ui/Table";

const figures = {
  datasets: "Datasets",
  datasets_from_removed: "From removed records",
  definitions: "Definitions",
  lineage_edges: "Lineage edges",
  references_rewritten: "References rewritten",
  aspects_written: "Aspects written",
  aspects_unchanged: "Aspects unchanged",
  aspects_kept: "Aspects kept",
  aspects_removed: "Aspects removed",
  definitions_removed: "Definitions removed",
};

const lists = {
  not_imported: "Not carried over",
  parts_not_imported: "Parts not carried over",
  kept: "Kept, since something else wrote them here",
  took_from_removed: "Curation taken from removed records",
  unresolved_urns: "URNs left as they were",
};

function Cell({ value }: { value: unknown }) {
  if (value == null) return <td />;
  return <td class="wrap">{plain(value).startsWith("mcp:") ? <RefLink to={plain(value)} /> : plain(value)}</td>;
}

function List({ title, items, unlisted }: { title: string; items: unknown[]; unlisted: number }) {
  const rows = items.map((item) => (typeof item === "object" ? item : { dataset: item }) as Record<string, unknown>);
  const keys = [...new Set(rows.flatMap(Object.keys))];
  return (
    <details>
      <summary>
        {title} <span class="count">{count(items.length + unlisted)}</span>
      </summary>
      <div class="stack tight">
        <Growing items={rows} step={20}>
          {(shown) => (
            <Table label={title} headings={keys.map((key) => (key === "urn" ? "URN" : words(key)))}>
              {shown.map((row, index) => (
                <tr key={index}>
                  {keys.map((key) => (
                    <Cell key={key} value={row[key]} />
                  ))}
                </tr>
              ))}
            </Table>
          )}
        </Growing>
        {unlisted > 0 && <small>The report leaves out {count(unlisted)} more.</small>}
      </div>
    </details>
  );
}

export function ImportReport({ report }: { report: Report }) {
  return (
    <>
      <Facts look="figures" facts={entriesOf(figures).map(([key, label]) => [label, count(report[key])])} />
      {entriesOf(lists).map(
        ([key, title]) =>
          report[key].length > 0 && (
            <List key={key} title={title} items={report[key]} unlisted={report.unlisted[key] ?? 0} />
          ),
      )}
    </>
  );
}
