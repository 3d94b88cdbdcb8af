import { count } from "../lib/format";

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
