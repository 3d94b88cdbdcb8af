import { Pencil, Plug, Plus, Trash2 } from "lucide-preact";
import { Problem, rpc } from "../api/client";
import { useView, write } from "../api/load";
import type { Connection } from "../api/types";
import { bytes, plain } from "../lib/format";
import { Await } from "../ui/Await";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { confirmThen, openDialog } from "../ui/Dialog";
import { Empty } from "../ui/Empty";
import { Table } from "../ui/Table";
import { toast } from "../ui/Toasts";
import { ConnectionForm } from "./ConnectionForm";
import { connectionKinds, isScanned } from "../api/connectionKinds";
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
  const drop = () =>
    confirmThen(
      `Drop “${name}”?`,
      "Its datasets are marked removed, and its secrets and grants are deleted. Adding it again brings the curation back.",
      "Drop",
      () => write("drop_connection", { name }),
    );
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
        <Button
          look="quiet"
          icon={Pencil}
          label={`Edit ${name}`}
          onClick={() => openDialog(`Edit “${name}”`, <ConnectionForm old={connection} />)}
        />
        <Button look="quiet" icon={Trash2} label={`Drop ${name}`} onClick={drop} />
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
      <Await loaded={useView<Connection>("connections")}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty icon={Plug} title="No connections yet">
              Add one, and it is scanned at once.
            </Empty>
          ) : (
            <Table label="Connections" headings={["Name", "Kind", "Address", ""]}>
              {rows.map((row) => (
                <Row key={row.name} connection={row} />
              ))}
            </Table>
          )
        }
      </Await>
    </div>
  );
}
