// Writes an impact analysis as text to paste, and as a CSV file. Both include what is not known.

import type { Dependent } from "../api/generated";
import { toCsv, type CsvValue } from "../lib/csv";
import { plural } from "../lib/format";
import { refLabel, refLocation } from "../lib/ref";
import { objectName, objectNames, ownerNames, summarize, viaName, type Impact } from "./wording";

function dependentLine(dependent: Dependent) {
  const { ref, indirect, removed, reason, owners } = dependent;
  const remarks = [
    `via ${viaName(dependent).toLowerCase()}`,
    indirect && "indirect",
    removed && "removed",
    ...objectNames(dependent),
    reason,
    owners.length > 0 && `owned by ${ownerNames(owners).join(", ")}`,
  ];
  return `${refLabel(ref)} (${refLocation(ref)}): ${remarks.filter(Boolean).join("; ")}`;
}

export function impactAsText(impact: Impact): string {
  const { title, detail } = summarize(impact);
  const lists = Object.entries({
    "Blind spots": impact.blind_spots,
    Dependents: impact.dependents.map(dependentLine),
    "Possible dependents": impact.unresolved.map(dependentLine),
    "Dropped with it": impact.also_dropped.map(objectName),
    Owners: ownerNames(impact.owners),
    "Data products": impact.data_products.map(({ name }) => name),
    "Recent readers": impact.recent_readers.map(({ reader, reads }) => `${reader}: ${plural(reads, "read")}`),
  })
    .filter(([, items]) => items.length > 0)
    .map(([heading, items]) => [`${heading}:`, ...items].join("\n- "));
  return `${[`${title}. ${detail}`.trim(), ...lists].join("\n\n")}\n`;
}

const headings = [
  "kind",
  "name",
  "reference",
  "via",
  "through",
  "hops",
  "indirect",
  "removed",
  "owners",
  "detail",
] as const;
type Row = Partial<Record<(typeof headings)[number], CsvValue>>;

const dependentRow = (dependent: Dependent): Row => ({
  ...dependent,
  kind: dependent.reason ? "possible dependent" : "dependent",
  name: refLabel(dependent.ref),
  reference: dependent.ref,
  owners: ownerNames(dependent.owners).join(", "),
  detail: [dependent.reason ?? [], objectNames(dependent)].flat().join(", "),
});

export function impactAsCsv(impact: Impact): string {
  const name = refLabel(impact.ref);
  const { title, detail } = summarize(impact);
  const owners = ownerNames(impact.owners).join(", ");
  const rows: Row[] = [
    { kind: "summary", name, reference: impact.ref, owners, detail: `${title}. ${detail}`.trim() },
    ...impact.blind_spots.map((sentence) => ({ kind: "blind spot", detail: sentence })),
    ...[...impact.dependents, ...impact.unresolved].map(dependentRow),
    ...impact.also_dropped.map((one) => ({ kind: "dropped with it", name: objectName(one), reference: one.dataset })),
    ...impact.data_products.map((product) => ({
      kind: "data product",
      name: product.name,
      reference: product.ref,
      owners: ownerNames(product.owners).join(", "),
    })),
    ...impact.recent_readers.map(({ reader, reads, last_read_at }) => ({
      kind: "reader",
      name: reader,
      detail: `${plural(reads, "read")}, the last at ${last_read_at}`,
    })),
  ];
  return toCsv(headings, rows);
}
