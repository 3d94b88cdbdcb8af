// Admin > Catalog > Scans: shows the state of each connection's scan, and requests new scans.

import { Plug, RefreshCw } from "lucide-preact";
import { view } from "../api/client";
import { hasAbility, loadSourceKinds } from "../api/connectionKinds";
import type { Scan } from "../api/generated";
import { useLoad, useRefreshOnChange, write } from "../api/load";
import { count, plural, humanize } from "../lib/format";
import { AsyncContent } from "../ui/AsyncContent";
import { Badge, StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { Tooltip } from "../ui/Tooltip";
import { ExpandableList } from "../ui/ExpandableList";
import { Progress } from "../ui/Progress";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";
import { ScanJobs } from "./ScanJobs";
import { Toolbar } from "./Toolbar";

/** Loads each connection that can be scanned, with its last scan and the progress of a running one. */
async function loadScanStates() {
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

type ScanState = Awaited<ReturnType<typeof loadScanStates>>[number];

/** Requests a scan of one connection, or of all if it is null. */
async function requestScan(connection: string | null) {
  await write("request_scan", { connection });
  toast("Scan requested");
}

function Problems({ scan: { error, unread, warnings } }: { scan: Scan }) {
  return (
    <div class="stack tight">
      {error && <p class="sentence bad-text">{error}</p>}
      <ExpandableList items={unread} initialCount={5}>
        {(shown) =>
          shown.map((part) => (
            <Tooltip key={part.path} text={part.error}>
              Not read: {part.path}
            </Tooltip>
          ))
        }
      </ExpandableList>
      {warnings.length > 0 ? (
        <Tooltip text={warnings.slice(0, 10).join("\n")}>{plural(warnings.length, "warning")}</Tooltip>
      ) : null}
    </div>
  );
}

function Row({ state: { name, scan, running, isDue, paused, next_scan_at } }: { state: ScanState }) {
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        {running ? (
          <Progress label={humanize(running.phase)} done={running.datasets_done} total={running.datasets_total} />
        ) : isDue ? (
          <StatusBadge value="queued" />
        ) : scan ? (
          <StatusBadge value={scan.status} />
        ) : (
          <Badge>Never scanned</Badge>
        )}
      </td>
      <td class="nowrap">{scan && <Time at={scan.finished_at} />}</td>
      <td class="right">{scan && count(scan.written)}</td>
      <td class="right">{scan && count(scan.removed)}</td>
      <td class="wrap">{scan && <Problems scan={scan} />}</td>
      <td class="muted nowrap">{paused ? "Paused" : next_scan_at && !isDue && <Time at={next_scan_at} />}</td>
      <td class="actions">
        <Button variant="quiet" icon={RefreshCw} label={`Scan ${name}`} onClick={() => requestScan(name)} />
      </td>
    </tr>
  );
}

export function Scans() {
  const loaded = useLoad("scans", loadScanStates, {
    poll: (states) => (states.some((state) => state.isDue || state.running) ? 700 : 5000),
  });

  // Reload everything when a scan ends, because it may have changed the browse tree too.
  useRefreshOnChange(loaded.data?.map(({ scan }) => scan?.finished_at).join());

  return (
    <div class="stack compact">
      <Toolbar description="Each connection's last scan.">
        <Button variant="primary" icon={RefreshCw} onClick={() => requestScan(null)}>
          Scan now
        </Button>
      </Toolbar>
      <ScanJobs />
      <AsyncContent loaded={loaded}>
        {(states) =>
          states.length === 0 ? (
            <EmptyState icon={Plug} title="There is nothing to scan">
              <a href="/admin/connections">Add a connection</a> first.
            </EmptyState>
          ) : (
            <Table
              label="Scans"
              headings={["Connection", "Status", "Finished", "#Written", "#Removed", "Problems", "Next", ""]}
            >
              {states.map((state) => (
                <Row key={state.name} state={state} />
              ))}
            </Table>
          )
        }
      </AsyncContent>
    </div>
  );
}
