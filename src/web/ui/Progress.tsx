import { count } from "../lib/format";

/** A progress bar with its counts. Without a total, the bar is indeterminate. */
export function Progress({ label, done, total }: { label: string; done?: number | null; total?: number | null }) {
  return (
    <span class="row">
      {total ? <progress aria-label={label} value={done ?? 0} max={total} /> : <progress aria-label={label} />}
      <small>
        {label}
        {done ? `, ${count(done)}${total ? ` of ${count(total)}` : ""}` : ""}
      </small>
    </span>
  );
}
