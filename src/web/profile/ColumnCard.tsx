import { Lock } from "lucide-preact";
import type { ColumnProfile } from "../api/generated";
import { figure, percent, words } from "../lib/format";
import { Facts } from "../ui/Facts";
import { Histogram, TopValues } from "./Charts";

const reasons: Record<string, string> = {
  permission: "Its values take the right to profile.",
  restricted: "Its values are not kept: it is restricted.",
  sensitive: "Its values are not kept: it looks sensitive.",
};

export function ColumnCard({ column }: { column: ColumnProfile }) {
  const { histogram, top_values, values_withheld, null_ratio, min_length, max_length } = column;
  return (
    <article class="card column-profile" aria-label={column.name}>
      <div class="stack close">
        <header class="row labels">
          <h3 class="mono wrap">{column.name}</h3>
          <small class="mono">{column.type}</small>
        </header>
        <Facts
          look="statistics"
          facts={[
            ["Null", null_ratio !== null && percent(null_ratio)],
            ["Distinct", figure(column.distinct_count)],
            ["Min", figure(column.min)],
            ["Max", figure(column.max)],
            ["Mean", figure(column.mean)],
            ["Median", figure(column.median)],
            ["Std. dev.", figure(column.stddev)],
            ["Length", min_length !== null && [...new Set([min_length, max_length])].map(figure).join("–")],
            [
              "Patterns",
              column.patterns?.map(({ pattern, percentage }) => `${words(pattern)} ${percent(percentage)}`).join(", "),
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
      {/* A number with few values has both, and its top values say more. */}
      {top_values?.length ? <TopValues values={top_values} /> : histogram && <Histogram buckets={histogram.buckets} />}
    </article>
  );
}
