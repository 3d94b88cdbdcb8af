import { Lock } from "lucide-preact";
import type { ColumnProfile } from "../api/generated";
import { count, percent, humanize } from "../lib/format";
import { KeyValueList } from "../ui/KeyValueList";
import { Histogram, TopValues } from "./Charts";
import { exactValue, markEstimate, roundedFigure } from "./figures";

/** The explanation for each value of values_withheld. */
const reasons: Record<string, string> = {
  permission: "Its values take the right to profile.",
  restricted: "Its values are not kept: it is restricted, or comes from restricted data.",
  sensitive: "Its values are not kept: it looks sensitive.",
};

/** The statistics and chart of one profiled column. */
export function ColumnCard({ column }: { column: ColumnProfile }) {
  const { histogram, top_values, values_withheld, null_ratio, min_length, max_length } = column;
  const isEstimate = (key: keyof ColumnProfile) => column.estimated.includes(key);
  const counted = (key: "distinct_count" | "non_finite_count") =>
    column[key] != null && markEstimate(count(column[key]), isEstimate(key));
  const exact = (key: "min" | "max" | "median") => markEstimate(exactValue(column[key]), isEstimate(key));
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
            ["Null", null_ratio !== null && markEstimate(percent(null_ratio), isEstimate("null_ratio"))],
            ["NaN or infinite", counted("non_finite_count")],
            ["Distinct", counted("distinct_count")],
            ["Min", exact("min")],
            ["Max", exact("max")],
            ["Mean", roundedFigure(column.mean, isEstimate("mean"))],
            ["Median", exact("median")],
            ["Std. dev.", roundedFigure(column.stddev, isEstimate("stddev"))],
            [
              "Length",
              min_length !== null &&
                markEstimate([...new Set([min_length, max_length])].join("–"), isEstimate("min_length")),
            ],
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
