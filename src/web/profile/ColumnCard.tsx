import { Lock } from "lucide-preact";
import type { ColumnProfile } from "../api/generated";
import { formatStatistic, percent, humanize } from "../lib/format";
import { KeyValueList } from "../ui/KeyValueList";
import { Histogram, TopValues } from "./Charts";

/** The explanation for each value of values_withheld. */
const reasons: Record<string, string> = {
  permission: "Its values take the right to profile.",
  restricted: "Its values are not kept: it is restricted.",
  sensitive: "Its values are not kept: it looks sensitive.",
};

/** The statistics and chart of one profiled column. */
export function ColumnCard({ column }: { column: ColumnProfile }) {
  const { histogram, top_values, values_withheld, null_ratio, min_length, max_length } = column;
  return (
    <article class="card column-profile" aria-label={column.name}>
      <div class="stack compact">
        <header class="row labels">
          <h3 class="mono wrap">{column.name}</h3>
          <small class="mono">{column.type}</small>
        </header>
        <KeyValueList
          variant="statistics"
          items={[
            ["Null", null_ratio !== null && percent(null_ratio)],
            ["Distinct", formatStatistic(column.distinct_count)],
            ["Min", formatStatistic(column.min)],
            ["Max", formatStatistic(column.max)],
            ["Mean", formatStatistic(column.mean)],
            ["Median", formatStatistic(column.median)],
            ["Std. dev.", formatStatistic(column.stddev)],
            ["Length", min_length !== null && [...new Set([min_length, max_length])].map(formatStatistic).join("–")],
            [
              "Patterns",
              column.patterns
                ?.map(({ pattern, percentage }) => `${humanize(pattern)} ${percent(percentage)}`)
                .join(", "),
            ],
          ]}
        />
        {column.error && <p class="sentence bad-text">{column.error}</p>}
      </div>
      {values_withheld && (
        <p class="muted withheld">
          <Lock />
          {reasons[values_withheld]}
        </p>
      )}
      {/* A numeric column with few distinct values has both charts. The top values are the more useful one. */}
      {top_values?.length ? <TopValues values={top_values} /> : histogram && <Histogram buckets={histogram.buckets} />}
    </article>
  );
}
