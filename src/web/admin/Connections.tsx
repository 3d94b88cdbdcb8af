// Admin > Connections: lists, adds, tests, edits and drops connections.

import { Plug, Plus } from "lucide-preact";
import { Problem, rpc } from "../api/client";
import { sourceKind, useSourceKinds } from "../api/connectionKinds";
import type { Connection, SourceKind } from "../api/generated";
import { bytes, toText } from "../lib/format";
import { AsyncContent } from "../ui/AsyncContent";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { EmptyState } from "../ui/EmptyState";
import { ViewRows } from "../ui/ViewRows";
import { Table } from "../ui/Table";
import { toast } from "../ui/Toasts";
import { ConnectionForm } from "./ConnectionForm";
import { RowActions } from "./RowActions";
import { Toolbar } from "./Toolbar";

async function testConnection(name: string) {
  const { ok, detail, error } = await rpc("test_connection", {
    name,
  });
  if (!ok) throw new Problem(502, error ?? "The test failed");
  toast(`It answers: ${detail ?? name}`);
}

/** Returns the text of the Address column: the connection's address option, or else what it reads instead. */
function addressOf(
  { options, document_bytes }: Connection,
  { form, abilities }: Pick<SourceKind, "form" | "abilities">,
) {
  const address = form.map(({ name, type }) => type === "address" && options?.[name]).find(Boolean);
  if (address) return toText(address);
  if (document_bytes) return `A stored document of ${bytes(document_bytes)}`;
  return abilities.includes("local") ? "This database" : "";
}

function Row({ connection, kinds }: { connection: Connection; kinds: SourceKind[] }) {
  const { name, governed, paused } = connection;
  const kind = sourceKind(kinds, connection.kind);
  return (
    <tr>
      <th scope="row">
        <div class="row">
          {name}
          {governed && <Badge tone="info">Governed</Badge>}
          {paused && <Badge tone="warn">Paused</Badge>}
        </div>
      </th>
      <td>{kind.label}</td>
      <td class="muted wrap">{addressOf(connection, kind)}</td>
      <td class="actions">
        {kind.abilities.includes("scan") && (
          <Button variant="quiet" label={`Test ${name}`} onClick={() => testConnection(name)}>
            Test
          </Button>
        )}
        <RowActions
          of="connection"
          name={name}
          form={<ConnectionForm kinds={kinds} old={connection} />}
          consequence="Its datasets are marked removed, and its secrets and grants are deleted. Adding it again brings the curation back."
        />
      </td>
    </tr>
  );
}

function ConnectionList({ kinds }: { kinds: SourceKind[] }) {
  return (
    <div class="stack compact">
      <Toolbar description="The sources that the catalog describes.">
        <Button
          variant="primary"
          icon={Plus}
          onClick={() => openDialog("New connection", <ConnectionForm kinds={kinds} />)}
        >
          New connection
        </Button>
      </Toolbar>
      <ViewRows
        of="connections"
        empty={
          <EmptyState icon={Plug} title="No connections yet">
            Add one, and it is scanned at once.
          </EmptyState>
        }
      >
        {(rows) => (
          <Table label="Connections" headings={["Name", "Kind", "Address", ""]}>
            {rows.map((row) => (
              <Row key={row.name} connection={row} kinds={kinds} />
            ))}
          </Table>
        )}
      </ViewRows>
    </div>
  );
}

export function Connections() {
  return <AsyncContent loaded={useSourceKinds()}>{(kinds) => <ConnectionList kinds={kinds} />}</AsyncContent>;
}
