import type { ComponentChildren } from "preact";

type Fact = [label: string, value: ComponentChildren];

export const knownFacts = (facts: Fact[]) =>
  facts.filter(([, value]) => value != null && value !== false && value !== "");

/** Labelled values. Those that are unknown are left out. */
export function Facts({ facts, look = "facts" }: { facts: Fact[]; look?: "facts" | "figures" | "statistics" }) {
  return (
    <dl class={look}>
      {knownFacts(facts).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
