import { view } from "../api/client";
import { useLoad } from "../api/load";
import { StatusBadge } from "../ui/Badge";
import { CancelJob } from "../ui/CancelJob";
import { Time } from "../ui/Time";

async function loadJobs() {
  // Queued jobs are read first, so that one that starts between the two reads is not missed.
  const queued = await view("jobs", { kind: "scan", status: "queued" });
  const running = await view("jobs", { kind: "scan", status: "running" });
  return [...running.rows, ...queued.rows.filter(({ id }) => !running.rows.some((job) => job.id === id))];
}

/** Lists the requested scans that have not ended. A scheduled scan has no job, so it is not listed. */
export function ScanJobs() {
  const { data: jobs } = useLoad("scan jobs", loadJobs, { poll: (found) => (found.length > 0 ? 700 : 5000) });
  if (!jobs?.length) return null;
  return (
    <ul class="cards" aria-label="Requested scans">
      {jobs.map(({ id, target, status, requested_by, requested_at }) => (
        <li key={id}>
          <div class="row grow">
            <strong class="wrap">Scan of {target ?? "all connections"}</strong>
            <StatusBadge value={status} />
            <small class="grow right">
              {requested_by}, <Time at={requested_at} />
            </small>
            <CancelJob id={id} what={`the scan of ${target ?? "all connections"}`} />
          </div>
        </li>
      ))}
    </ul>
  );
}
