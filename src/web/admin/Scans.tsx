import { Plug, RefreshCw } from "lucide-preact";
import { view } from "../api/client";
import { hasAbility, loadSourceKinds } from "../api/connectionKinds";
import type { Scan } from "../api/generated";
import { useLoad, useRefreshOnChange, write } from "../api/load";
import { count, plural, words } from "../lib/format";
import { Await } from "../ui/Await";
import { Badge, Status } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Explained } from "../ui/Explained";
import { Growing } from "../ui/Growing";
import { Progress } from "../ui/Progress";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";
import { ScanJobs } from "./ScanJobs";
import { Toolbar } from "./Toolbar";

async function loadLines() {
  const [connections, scans, running, kinds] = await Promise.all([
    view("connections"),
    view("scans"),
    view("scan_progress"),
    loadSourceKinds(),
  ]);
  const scannable = connections.rows.filter((row) => hasAbility(kinds, row, "scan"));
  return scannable.map((connection) => ({
    ...connection,
    isDue: connection.next_scan_at !== null && !(Date.parse(connection.next_scan_at) > Date.now()),
    scan: scans.rows.find((scan) => scan.connection === connection.name),
    running: running.rows.find((scan) => scan.connection === connection.name),
  }));
}

type Line = Awaited<ReturnType<typeof loadLines>>[number];

async function requestScan(connection: string | null) {
  await write("request_scan", { connection });
  toast("Scan requested");
}

function Problems({ scan: { error, unread, warnings } }: { scan: Scan }) {
  return (
    <div class="stack tight">
      {error && <p class="sentence bad-text">{error}</p>}
      <Growing items={unread} step={5}>
        {(shown) =>
          shown.map((part) => (
            <Explained key={part.path} reason={part.error}>
              Not read: {part.path}
            </Explained>
          ))
        }
      </Growing>
      {warnings.length > 0 ? (
        <Explained reason={warnings.slice(0, 10).join("\n")}>{plural(warnings.length, "warning")}</Explained>
      ) : null}
    </div>
  );
}

function Row({ line: { name, scan, running, isDue, paused, next_scan_at } }: { line: Line }) {
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        {running ? (
          <Progress label={words(running.phase)} done={running.datasets_done} total={running.datasets_total} />
        ) : isDue ? (
          <Status value="queued" />
        ) : scan ? (
          <Status value={scan.status} />
        ) : (
          <Badge>Never scanned</Badge>
        )}
      </td>
      <td class="nowrap">{scan && <Time at={scan.finished_at} />}</td>
      <td class="right">{scan && count(scan.written)}</td>
      <td class="right">{scan && count(scan.removed)}</td>
      <td>{scan && <Problems scan={scan} />}</td>
      <td class="muted nowrap">{paused ? "Paused" : next_scan_at && !isDue && <Time at={next_scan_at} />}</td>
      <td class="actions">
        <Button look="quiet" icon={RefreshCw} label={`Scan ${name}`} onClick={() => requestScan(name)} />
      </td>
    </tr>
  );
}

export function Scans() {
  const loaded = useLoad("scans", loadLines, {
    poll: (lines) => (lines.some((line) => line.isDue || line.running) ? 700 : 5000),
  });

  // The end of a scan changes the browse tree too.
  useRefreshOnChange(loaded.data?.map(({ scan }) => scan?.finished_at).join());

  return (
    <div class="stack close">
      <Toolbar says="Each connection's last scan.">
        <Button look="primary" icon={RefreshCw} onClick={() => requestScan(null)}>
          Scan now
        </Button>
      </Toolbar>
      <ScanJobs />
      <Await loaded={loaded}>
        {(lines) =>
          lines.length === 0 ? (
            <Empty icon={Plug} title="There is nothing to scan">
              <a href="/admin/connections">Add a connection</a> first.
            </Empty>
          ) : (
            <Table
              label="Scans"
              headings={["Connection", "Status", "Finished", "#Written", "#Removed", "Problems", "Next", ""]}
            >
              {lines.map((line) => (
                <Row key={line.name} line={line} />
              ))}
            </Table>
          )
        }
      </Await>
    </div>
  );
}
