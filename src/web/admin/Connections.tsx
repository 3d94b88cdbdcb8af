import { Plug, Plus } from "lucide-preact";
import { Problem, rpc } from "../api/client";
import { connectionKinds, isScanned } from "../api/connectionKinds";
import type { Connection } from "../api/types";
import { bytes, plain } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Empty } from "../ui/Empty";
import { Listing } from "../ui/Listing";
import { Table } from "../ui/Table";
import { toast } from "../ui/Toasts";
import { ConnectionForm } from "./ConnectionForm";
import { RowActions } from "./RowActions";
import { Toolbar } from "./Toolbar";

async function test(name: string) {
  const { ok, detail, error } = await rpc<{ ok: boolean; detail?: string; error?: string }>("test_connection", {
    name,
  });
  if (!ok) throw new Problem(502, error ?? "The test failed");
  toast(`It answers: ${detail ?? name}`);
}

function addressOf({ kind, options, document_bytes }: Connection) {
  const address = options?.url ?? options?.sdl_url ?? options?.conninfo;
  if (address) return plain(address);
  if (document_bytes) return `A stored document of ${bytes(document_bytes)}`;
  return kind === "postgres" ? "This database" : "";
}

function Row({ connection }: { connection: Connection }) {
  const { name, kind, governed, paused } = connection;
  return (
    <tr>
      <th scope="row">
        <div class="row">
          {name}
          {governed && <Badge tone="info">Governed</Badge>}
          {paused && <Badge tone="warn">Paused</Badge>}
        </div>
      </th>
      <td>{connectionKinds[kind]?.label ?? kind}</td>
      <td class="muted wrap">{addressOf(connection)}</td>
      <td class="actions">
        {isScanned(connection) && (
          <Button look="quiet" label={`Test ${name}`} onClick={() => test(name)}>
            Test
          </Button>
        )}
        <RowActions
          of="connection"
          name={name}
          form={<ConnectionForm old={connection} />}
          consequence="Its datasets are marked removed, and its secrets and grants are deleted. Adding it again brings the curation back."
        />
      </td>
    </tr>
  );
}

export function Connections() {
  return (
    <div class="stack close">
      <Toolbar says="The sources that the catalog describes.">
        <Button look="primary" icon={Plus} onClick={() => openDialog("New connection", <ConnectionForm />)}>
          New connection
        </Button>
      </Toolbar>
      <Listing<Connection>
        of="connections"
        empty={
          <Empty icon={Plug} title="No connections yet">
            Add one, and it is scanned at once.
          </Empty>
        }
      >
        {(rows) => (
          <Table label="Connections" headings={["Name", "Kind", "Address", ""]}>
            {rows.map((row) => (
              <Row key={row.name} connection={row} />
            ))}
          </Table>
        )}
      </Listing>
    </div>
  );
}
