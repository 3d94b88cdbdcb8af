import type { Bucket, ColumnProfile } from "../api/generated";
import { count, figure, plain, plural } from "../lib/format";

// The least size keeps a rare value from looking like none.
const share = (value: number, most: number) => (value > 0 ? `max(2px, ${(100 * value) / most}%)` : "0");

export function Histogram({ buckets }: { buckets: Bucket[] }) {
  const most = Math.max(...buckets.map((bucket) => bucket.count));
  const labels = buckets.map(
    (bucket) => `${figure(bucket.min)} to ${figure(bucket.max)}: ${plural(bucket.count, "row")}`,
  );
  return (
    <figure>
      <div class="histogram" role="img" aria-label={`Histogram. ${labels.join("; ")}`}>
        {buckets.map((bucket, index) => (
          <span key={index} title={labels[index]}>
            <i style={{ height: share(bucket.count, most) }} />
          </span>
        ))}
      </div>
      <figcaption>
        <small>{figure(buckets[0]?.min)}</small>
        <small>{figure(buckets.at(-1)?.max)}</small>
      </figcaption>
    </figure>
  );
}

export function TopValues({ values }: { values: NonNullable<ColumnProfile["top_values"]> }) {
  const most = Math.max(...values.map((top) => top.count));
  return (
    <ul class="top-values" aria-label="Top values">
      {values.map((top, index) => (
        <li key={index}>
          <span class="mono clip" title={plain(top.value)}>
            {top.pattern ? `(${top.pattern}, withheld)` : plain(top.value) || "(empty)"}
          </span>
          <span>
            <i style={{ width: share(top.count, most) }} />
          </span>
          <small class="right">{count(top.count)}</small>
        </li>
      ))}
    </ul>
  );
}
