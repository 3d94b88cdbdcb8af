import type { Check, Rule } from "../api/generated";
import { count, plural, humanize } from "../lib/format";
import { StatusBadge } from "../ui/Badge";
import { Time } from "../ui/Time";

/** A quality rule with the result of its last check, or "Pending" if it has none. */
export function CheckResult({ check }: { check: Rule & Partial<Check> }) {
  const { rule, severity, status, failing_rows, total_rows, checked_at } = check;
  const rows =
    total_rows != null &&
    (failing_rows ? `${count(failing_rows)} of ${plural(total_rows, "row")} fail` : plural(total_rows, "row"));
  return (
    <div class="row grow">
      <div class="stack tight grow">
        <code>{rule}</code>
        <small>
          {[severity && humanize(severity), rows].filter(Boolean).join(" · ")}
          {checked_at && (
            <>
              {" "}
              · <Time at={checked_at} />
            </>
          )}
        </small>
      </div>
      <StatusBadge value={status ?? "pending"} />
    </div>
  );
}
