// The words for an impact analysis, which the page, the copied text and the CSV file share.

import type { Result } from "../api/client";
import type { Dependent, DroppedObject, Owner, Via } from "../api/generated";
import { humanize, plural } from "../lib/format";
import { refLabel } from "../lib/ref";

export type Impact = Result<"impact">;

const viaNames: Record<Via, string> = {
  lineage: "Lineage",
  foreign_key: "Foreign key",
  routine: "Routine",
  trigger: "Trigger or rule",
  policy: "Row policy",
  same_table: "Same table",
};

export const viaName = ({ via }: Dependent) => viaNames[via];
export const ownerNames = (owners: Owner[]) => [...new Set(owners.map(({ id }) => id))];

export const objectName = ({ kind, name }: Pick<DroppedObject, "kind" | "name">) =>
  `${humanize(kind)} ${name ?? "(hidden)"}`;

/** Returns the source's objects through which something depends. A view or routine is the dependent itself. */
export const objectNames = ({ objects }: Dependent) =>
  objects.filter(({ kind }) => kind !== "view" && kind !== "routine").map(objectName);

export const blocksDrop = ({ objects }: Dependent) => objects.some(({ blocks }) => blocks);

/** Sums up an impact. The tone is "good" only if nothing depends on the subject or reads it, and nothing is unknown. */
export function summarize(impact: Impact) {
  const { dependents, unresolved, withheld, truncated, blind_spots, recent_readers: readers } = impact;
  const subject = refLabel(impact.ref);
  const known = dependents.length + withheld;
  const detail = [
    withheld > 0 && `${plural(withheld, "dependent is", "dependents are")} hidden from you.`,
    unresolved.length > 0 && `${plural(unresolved.length, known > 0 ? "more thing" : "thing")} may depend on it.`,
    (blind_spots.length > 0 || truncated) && "The catalog cannot see everything, so there may be others.",
  ]
    .filter(Boolean)
    .join(" ");
  if (known > 0) {
    const title = `${detail && "At least "}${plural(known, "thing depends", "things depend")} on ${subject}`;
    return { tone: "bad", title, detail } as const;
  }
  if (detail) return { tone: "warn", title: `It is not known whether anything depends on ${subject}`, detail } as const;
  const title = `Nothing that the catalog knows depends on ${subject}`;
  return readers.length > 0
    ? ({
        tone: "warn",
        title,
        detail: `But its data had ${plural(readers.length, "reader")} in the last 30 days.`,
      } as const)
    : ({ tone: "good", title, detail: "It does not know of applications whose statements are not recorded." } as const);
}
