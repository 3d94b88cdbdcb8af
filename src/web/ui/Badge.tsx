import type { ComponentChildren } from "preact";
import { humanize } from "../lib/format";

type Tone = "good" | "warn" | "bad" | "info";

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}

const tones: [Tone, string[]][] = [
  ["good", ["ok", "approved", "applied", "active", "passed", "met", "public", "resolved", "succeeded"]],
  ["warn", ["partial", "review", "pending", "confidential", "deprecated", "unknown"]],
  ["bad", ["failed", "error", "unreachable", "rejected", "restricted", "missed", "removed", "expired", "critical"]],
  ["info", ["internal", "running", "queued"]],
];

/** A badge for a status or a classification, coloured by its value. */
export function StatusBadge({ value }: { value: string }) {
  const key = value.toLowerCase();
  return (
    <Badge tone={tones.find(([, values]) => values.includes(key))?.[0]}>{key === "ok" ? "OK" : humanize(value)}</Badge>
  );
}
