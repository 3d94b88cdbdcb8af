// The Schema history tab: how a dataset's columns, keys and definition have changed from version to version.

import { useRpc } from "../api/load";
import { humanize } from "../lib/format";
import { AsyncContent } from "../ui/AsyncContent";
import { Badge } from "../ui/Badge";
import { ExpandableList } from "../ui/ExpandableList";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";

const toneOf = (change: string) =>
  change.endsWith("REMOVED") ? "bad" : /CHANGED|REDEFINED/.test(change) ? "warn" : "good";

export function SchemaHistory({ of }: { of: string }) {
  return (
    <AsyncContent loaded={useRpc("schema_history", { ref: of })}>
      {(rows) => (
        <ExpandableList items={rows} initialCount={100}>
          {(shown) => (
            <Table label="Schema history" headings={["Version", "Change", "Column", "Type or key", "Noticed", "By"]}>
              {shown.map((row, index) => (
                <tr key={index}>
                  <td>{row.version}</td>
                  <td>
                    <Badge tone={toneOf(row.change_type)}>{humanize(row.change_type)}</Badge>
                  </td>
                  <td class="mono">{row.column_name}</td>
                  <td class="mono muted">
                    {[...new Set([row.previous_type, row.new_type])].filter(Boolean).join(" → ")}
                  </td>
                  <td>
                    <Time at={row.changed_at} />
                  </td>
                  <td>{row.changed_by}</td>
                </tr>
              ))}
            </Table>
          )}
        </ExpandableList>
      )}
    </AsyncContent>
  );
}
