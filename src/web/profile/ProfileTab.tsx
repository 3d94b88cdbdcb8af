import { ChartColumn } from "lucide-preact";
import { rpc, nullIfNotFound, view } from "../api/client";
import type { Dataset, Profile } from "../api/generated";
import { useLoad, useCapability, useRefreshOnChange, write } from "../api/load";
import { isInProgress } from "../api/predicates";
import { bytes, count, hasText, percent, plural } from "../lib/format";
import { AsyncContent } from "../ui/AsyncContent";
import { Button } from "../ui/Button";
import { CancelJob } from "../ui/CancelJob";
import { EmptyState } from "../ui/EmptyState";
import { KeyValueList } from "../ui/KeyValueList";
import { useFilter } from "../ui/filter";
import { Notice } from "../ui/Notice";
import { usePagination } from "../ui/Pager";
import { Progress } from "../ui/Progress";
import { Section } from "../ui/Section";
import { Time } from "../ui/Time";
import { CheckResult } from "./CheckResult";
import { ColumnCard } from "./ColumnCard";
import { keepDigits, markEstimate } from "./figures";

/**
 * Returns a dataset's latest profile job. It polls while the job is in progress, and reloads the page's data when it
 * ends.
 */
function useLastJob(target: string) {
  const load = async () => (await view("jobs", { kind: "profile", target, order: "id.desc" }, 1)).rows[0] ?? null;
  const { data } = useLoad(`profile job of ${target}`, load, { poll: (job) => (isInProgress(job) ? 500 : null) });
  useRefreshOnChange(data === undefined ? undefined : (data?.finished_at ?? ""));
  return data;
}

function Figures({ profile, quality }: { profile: Profile; quality: Dataset["quality"] }) {
  const withEstimateMark = (key: "row_count" | "growth_rate") =>
    profile[key] !== null && markEstimate(count(profile[key]), profile.estimated.includes(key));
  return (
    <div class="card">
      <KeyValueList
        variant="figures"
        items={[
          ["Rows", withEstimateMark("row_count")],
          ["Columns", count(profile.column_count)],
          ["Measured size", profile.size_bytes !== null && bytes(profile.size_bytes)],
          ["Quality score", quality?.score != null && percent(quality.score)],
          ["Rows added a day", withEstimateMark("growth_rate")],
          ["Schema changes, 90 days", count(profile.schema_stability)],
          ["Last changed", profile.last_modified && <Time at={profile.last_modified} />],
        ]}
      />
    </div>
  );
}

function ColumnCards({ profile }: { profile: Profile }) {
  const filter = useFilter("Filter columns");
  const { shown, pager } = usePagination(
    profile.columns.filter(({ name }) => hasText(filter.text, name)),
    30,
  );
  return (
    <Section title="Columns" action={filter.box}>
      <div class="stack compact" data-paged>
        {shown.map((column) => (
          <ColumnCard key={column.name} column={column} />
        ))}
        {shown.length === 0 && filter.noMatch}
      </div>
      {pager}
    </Section>
  );
}

export function ProfileTab({ dataset: { ref, quality, removed } }: { dataset: Dataset }) {
  const loaded = useLoad(`profile of ${ref}`, () => rpc("last_profile", { ref }, keepDigits).catch(nullIfNotFound));
  const mayProfile = useCapability("profile", ref) && !removed;
  const job = useLastJob(ref);
  const profile = loaded.data;
  return (
    <>
      <div class="stack compact">
        <div class="row toolbar">
          <p class="muted grow">
            {profile && (
              <>
                Profiled <Time at={profile.profiled_at} />,{" "}
                {profile.sample
                  ? `from a sample of ${plural(profile.sample.rows ?? 0, "row")}. The columns' figures are estimates.`
                  : "from every row."}
              </>
            )}
          </p>
          {job && isInProgress(job) ? (
            <>
              <Progress label={job.status === "queued" ? "Queued" : "Profiling"} done={job.done} total={job.total} />
              <CancelJob id={job.id} what="the profile" />
            </>
          ) : (
            mayProfile && (
              <Button icon={ChartColumn} onClick={() => write("request_profile", { ref })}>
                Profile now
              </Button>
            )
          )}
        </div>
        {job?.error && (
          <Notice tone="bad" title="The last attempt failed">
            <p class="sentence">{job.error}</p>
          </Notice>
        )}
        <AsyncContent loaded={loaded}>
          {(stored) =>
            stored ? (
              <Figures profile={stored} quality={quality} />
            ) : (
              <EmptyState icon={ChartColumn} title="Not profiled yet">
                A profile measures each column at the source.
              </EmptyState>
            )
          }
        </AsyncContent>
      </div>
      {quality?.checks.length ? (
        <Section title="Checks">
          <ul class="cards">
            {quality.checks.map((check) => (
              <li key={check.rule}>
                <CheckResult check={check} />
              </li>
            ))}
          </ul>
        </Section>
      ) : null}
      {profile && <ColumnCards profile={profile} />}
    </>
  );
}
