import { Check, Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Problem } from "../api/client";

interface Props {
  tone?: "info" | "good" | "warn" | "bad";
  title: ComponentChildren;
  action?: ComponentChildren;
  /** Makes screen readers announce the notice when it appears. */
  alert?: boolean;
  children?: ComponentChildren;
}

/** A boxed message within a page. */
export function Notice({ tone = "info", title, action, alert, children }: Props) {
  return (
    <div class={`notice ${tone}`} role={alert ? "alert" : undefined}>
      {tone === "info" ? <Info /> : tone === "good" ? <Check /> : <TriangleAlert />}
      <div class="grow">
        <strong>{title}</strong>
        {children && <div>{children}</div>}
      </div>
      {action}
    </div>
  );
}

export function ProblemNotice({ problem, action }: { problem: Problem; action?: ComponentChildren }) {
  return (
    <Notice alert tone="bad" title={<span class="sentence">{problem.message}</span>} action={action}>
      {problem.hint}
    </Notice>
  );
}
