import { useRpc } from "../api/load";
import { words } from "../lib/format";
import { Await } from "../ui/Await";
import { Badge } from "../ui/Badge";
import { Growing } from "../ui/Growing";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";

const toneOf = (change: string) => (change.endsWith("REMOVED") ? "bad" : change.endsWith("CHANGED") ? "warn" : "good");

export function SchemaHistory({ of }: { of: string }) {
  return (
    <Await loaded={useRpc("schema_history", { ref: of })}>
      {(rows) => (
        <Growing items={rows} step={100}>
          {(shown) => (
            <Table label="Schema history" headings={["Version", "Change", "Column", "Type", "Noticed", "By"]}>
              {shown.map((row, index) => (
                <tr key={index}>
                  <td>{row.version}</td>
                  <td>
                    <Badge tone={toneOf(row.change_type)}>{words(row.change_type)}</Badge>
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
        </Growing>
      )}
    </Await>
  );
}
