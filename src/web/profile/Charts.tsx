// The bar charts of a column's profile: its histogram and its most frequent values.

import type { Bucket, ColumnProfile } from "../api/generated";
import { count, toText, plural } from "../lib/format";
import { exactValue } from "./figures";

/** Returns a bar's CSS length. It is at least 2px, so that a small count does not look like zero. */
const barLength = (value: number, maxCount: number) => (value > 0 ? `max(2px, ${(100 * value) / maxCount}%)` : "0");

export function Histogram({ buckets }: { buckets: Bucket[] }) {
  const maxCount = Math.max(...buckets.map((bucket) => bucket.count));
  const labels = buckets.map(
    (bucket) => `${exactValue(bucket.min)} to ${exactValue(bucket.max)}: ${plural(bucket.count, "row")}`,
  );
  return (
    <figure>
      <div class="histogram" role="img" aria-label={`Histogram. ${labels.join("; ")}`}>
        {buckets.map((bucket, index) => (
          <span key={index} title={labels[index]}>
            <i style={{ height: barLength(bucket.count, maxCount) }} />
          </span>
        ))}
      </div>
      <figcaption>
        <small>{exactValue(buckets[0]?.min)}</small>
        <small>{exactValue(buckets.at(-1)?.max)}</small>
      </figcaption>
    </figure>
  );
}

export function TopValues({ values }: { values: NonNullable<ColumnProfile["top_values"]> }) {
  const maxCount = Math.max(...values.map((top) => top.count));
  return (
    <ul class="top-values" aria-label="Top values">
      {values.map((top, index) => (
        <li key={index}>
          <span class="mono truncate" title={toText(top.value)}>
            {top.pattern ? `(${top.pattern}, withheld)` : toText(top.value) || "(empty)"}
          </span>
          <span>
            <i style={{ width: barLength(top.count, maxCount) }} />
          </span>
          <small class="right">{count(top.count)}</small>
        </li>
      ))}
    </ul>
  );
}
