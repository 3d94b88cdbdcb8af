// Admin > Catalog > Documents: lists the stored schema documents, each with a download button.

import { FileCode } from "lucide-preact";
import { DownloadButton } from "../dataset/DownloadButton";
import { bytes } from "../lib/format";
import { EmptyState } from "../ui/EmptyState";
import { ViewRows } from "../ui/ViewRows";
import { RefLink } from "../ui/RefLink";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";

export function Documents() {
  return (
    <ViewRows
      of="documents"
      filter={{ order: "connection" }}
      empty={
        <EmptyState icon={FileCode} title="No schema documents">
          A scan of an API or a GraphQL connection keeps its document here.
        </EmptyState>
      }
    >
      {(rows) => (
        <Table
          label="Documents"
          headings={["Document", "Connection", "Media type", "#Version", "#Size", "Updated", ""]}
        >
          {rows.map((row) => (
            <tr key={row.ref}>
              <th scope="row">
                <RefLink to={row.ref} />
              </th>
              <td>{row.connection}</td>
              <td class="muted">{row.media_type}</td>
              <td class="right">{row.version}</td>
              <td class="right">{bytes(row.size_bytes)}</td>
              <td class="nowrap">
                <Time at={row.updated_at} />
              </td>
              <td class="actions">
                <DownloadButton of={row.ref} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </ViewRows>
  );
}
