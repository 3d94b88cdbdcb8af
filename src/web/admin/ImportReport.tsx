// The report of a finished import: its counts, and lists of the records that need attention.

import type { ImportReport as Report } from "../api/generated";
import { entriesOf } from "../lib/collections";
import { count, toText, humanize } from "../lib/format";
import { KeyValueList } from "../ui/KeyValueList";
import { ExpandableList } from "../ui/ExpandableList";
import { RefLink } from "../ui/RefLink";
import { Table } from "../ui/Table";

/** The label of each count in the report. */
const countLabels = {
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

/** The title of each list in the report. */
const listTitles = {
  not_imported: "Not carried over",
  parts_not_imported: "Parts not carried over",
  kept: "Kept, since something else wrote them here",
  took_from_removed: "Curation taken from removed records",
  unresolved_urns: "URNs left as they were",
};

function Cell({ value }: { value: unknown }) {
  if (value == null) return <td />;
  return <td class="wrap">{toText(value).startsWith("mcp:") ? <RefLink to={toText(value)} /> : toText(value)}</td>;
}

/**
 * One collapsible list, as a table with a column for each key. "unlisted" counts the items that the server left out.
 */
function ReportList({ title, items, unlisted }: { title: string; items: unknown[]; unlisted: number }) {
  const rows = items.map((item) => (typeof item === "object" ? item : { dataset: item }) as Record<string, unknown>);
  const keys = [...new Set(rows.flatMap(Object.keys))];
  return (
    <details>
      <summary>
        {title} <span class="count">{count(items.length + unlisted)}</span>
      </summary>
      <div class="stack tight">
        <ExpandableList items={rows} initialCount={20}>
          {(shown) => (
            <Table label={title} headings={keys.map((key) => (key === "urn" ? "URN" : humanize(key)))}>
              {shown.map((row, index) => (
                <tr key={index}>
                  {keys.map((key) => (
                    <Cell key={key} value={row[key]} />
                  ))}
                </tr>
              ))}
            </Table>
          )}
        </ExpandableList>
        {unlisted > 0 && <small>The report leaves out {count(unlisted)} more.</small>}
      </div>
    </details>
  );
}

export function ImportReport({ report }: { report: Report }) {
  return (
    <>
      <KeyValueList
        variant="figures"
        items={entriesOf(countLabels).map(([key, label]) => [label, count(report[key])])}
      />
      {entriesOf(listTitles).map(
        ([key, title]) =>
          report[key].length > 0 && (
            <ReportList key={key} title={title} items={report[key]} unlisted={report.unlisted[key] ?? 0} />
          ),
      )}
    </>
  );
}
