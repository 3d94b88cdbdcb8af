// The Schema history tab: how a dataset's columns, keys and definition have changed from version to version.

import { useRpc, useView } from "../api/load";
import { humanize } from "../lib/format";
import { refHref, refLabel } from "../lib/ref";
import { AsyncContent } from "../ui/AsyncContent";
import { Badge } from "../ui/Badge";
import { ExpandableList } from "../ui/ExpandableList";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";

const toneOf = (change: string) =>
  change.endsWith("REMOVED") ? "bad" : /CHANGED|REDEFINED/.test(change) ? "warn" : "good";

/** Links to the schema history of the name that the dataset had before its last rename. */
function EarlierName({ of }: { of: string }) {
  const rename = useView("renames", { to_ref: of, order: "detected_at.desc" }).data?.[0];
  if (rename === undefined) return null;
  return (
    <p class="muted">
      It got this name <Time at={rename.detected_at} />. Earlier changes are in{" "}
      <a href={refHref(rename.from_ref, { tab: "schema" })}>the history of {refLabel(rename.from_ref)}</a>.
    </p>
  );
}

function Versions({ of }: { of: string }) {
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

export function SchemaHistory({ of }: { of: string }) {
  return (
    <div class="stack compact">
      <Versions of={of} />
      <EarlierName of={of} />
    </div>
  );
}
