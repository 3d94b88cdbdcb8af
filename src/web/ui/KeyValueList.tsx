import type { ComponentChildren } from "preact";

type KeyValue = [label: string, value: ComponentChildren];

export const withoutEmptyValues = (items: KeyValue[]) =>
  items.filter(([, value]) => value != null && value !== false && value !== "");

/**
 * A list of labelled values, which leaves out those that are null, undefined, false or empty. The variants are rows of
 * label and value, large figures in a grid, and compact statistics.
 */
export function KeyValueList({
  items,
  variant = "rows",
}: {
  items: KeyValue[];
  variant?: "rows" | "figures" | "statistics";
}) {
  return (
    <dl class={variant}>
      {withoutEmptyValues(items).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
