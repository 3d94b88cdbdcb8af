// The Sensitive data page: every column that is confidential or restricted, or has a tag such as PII.

import { Download, ShieldAlert } from "lucide-preact";
import { view, type Filter } from "../api/client";
import type { SensitiveColumn } from "../api/generated";
import { useView } from "../api/load";
import { toCsv } from "../lib/csv";
import { saveFile } from "../lib/download";
import { parseRef, pathText, refLocation } from "../lib/ref";
import { setParams, useParam } from "../lib/router";
import { StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { PageHeader } from "../ui/PageHeader";
import { RefLink } from "../ui/RefLink";
import { Table } from "../ui/Table";
import { TagChips } from "../ui/TagChips";
import { ViewRows } from "../ui/ViewRows";

const headings = [
  "connection",
  "table",
  "column",
  "classification",
  "tags",
  "inherited",
  "inherited_from",
  "ref",
] as const;

/** Saves all columns that match the filter, and not only those that are shown. */
async function download(filter: Filter<"sensitive_columns">) {
  const { rows } = await view("sensitive_columns", filter);
  const lines = rows.map((row) => {
    const { path, name } = parseRef(row.ref);
    return { ...row, table: pathText(path), column: name, tags: row.tags.join(", ") };
  });
  saveFile("sensitive data.csv", toCsv(headings, lines));
}

function ColumnLine({ column: { ref, classification, tags, inherited, inherited_from } }: { column: SensitiveColumn }) {
  return (
    <tr>
      <th scope="row">
        <RefLink to={ref} />
      </th>
      <td>
        <div class="row labels">
          {classification && <StatusBadge value={classification} />}
          <TagChips tags={tags} />
        </div>
      </td>
      <td class="muted">{refLocation(ref)}</td>
      <td>
        {inherited_from ? (
          <RefLink to={inherited_from} />
        ) : (
          inherited && <span class="muted">Data that you may not see</span>
        )}
      </td>
    </tr>
  );
}

function ConnectionPicker({ chosen }: { chosen?: string }) {
  const { data: connections } = useView("connections");
  return (
    <select
      aria-label="Connection"
      value={chosen ?? ""}
      onChange={(event) => setParams({ connection: event.currentTarget.value })}
    >
      <option value="">All connections</option>
      {connections?.map(({ name }) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function SensitivePage() {
  const filter = { connection: useParam("connection") ?? undefined };
  const actions = (
    <>
      <ConnectionPicker chosen={filter.connection} />
      <Button icon={Download} label="Download as CSV" onClick={() => download(filter)}>
        CSV
      </Button>
    </>
  );
  const empty = (
    <EmptyState icon={ShieldAlert} title="No column is marked as sensitive">
      Classify a column as confidential or restricted, or tag it PII. It then shows here with all its copies.
    </EmptyState>
  );
  return (
    <>
      <PageHeader title="Sensitive data" actions={actions}>
        The columns that are confidential or restricted, or have a tag such as PII, and their known copies. Columns that
        are computed from them wait under <a href="/review">Review</a>.
      </PageHeader>
      <ViewRows of="sensitive_columns" filter={filter} empty={empty}>
        {(rows) => (
          <Table label="Sensitive columns" headings={["Column", "Labels", "Where", "Inherited from"]}>
            {rows.map((column) => (
              <ColumnLine key={column.ref} column={column} />
            ))}
          </Table>
        )}
      </ViewRows>
    </>
  );
}
