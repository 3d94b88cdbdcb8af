// Shows the difference between two versions of an aspect: lists item by item, and anything else word by word.

import { diffArrays, diffWordsWithSpace } from "diff";
import { useMemo } from "preact/hooks";
import { toText } from "../lib/format";
import { refLabel } from "../lib/ref";

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** Formats a value on one line, with its name first and its SQL last. An id is left out if there is a name to show. */
function toLine(value: unknown): string {
  if (Array.isArray(value)) return value.map(toLine).join(", ");
  if (!isRecord(value)) return toText(value).startsWith("mcp:") ? refLabel(toText(value)) : toText(value);
  const isId = (key: string) =>
    (key === "ref" && "name" in value) || (key === "id" && ("name" in value || "title" in value));
  const rank = (key: string) => (key === "name" || key === "title" ? 0 : key === "sql" ? 2 : 1);
  return Object.entries(value)
    .sort(([a], [b]) => rank(a) - rank(b))
    .filter(([key, part]) => part !== null && !isId(key))
    .map(([, part]) => toLine(part))
    .join(" · ");
}

/** Formats a value with one line for each item of a list or each key of a map. */
function toLines(value: unknown): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.map(toLine);
  if (isRecord(value) && !("ref" in value))
    return Object.entries(value).map(([key, part]) => `${key}: ${isRecord(part) ? toLine(part) : toText(part)}`);
  return [toLine(value)];
}

/** A diff with more edits than this is slow and hard to read, so the whole value is shown as replaced instead. */
const LIMITS = { maxEditLength: 1000 };

function compare(before: unknown, after: unknown) {
  const [old, now] = [before, after].map((value) =>
    typeof value === "string" ? value : toLines(value).join("\n"),
  ) as [string, string];
  if (Array.isArray(before ?? after)) {
    const parts = diffArrays(toLines(before), toLines(after), LIMITS);
    if (parts) return parts.map((part) => ({ ...part, value: `${part.value.join("\n")}\n` }));
  }
  return (
    diffWordsWithSpace(old, now, LIMITS) ?? [
      { value: old, removed: true, added: false },
      { value: now, added: true, removed: false },
    ]
  );
}

export function Diff({ before, after }: { before: unknown; after: unknown }) {
  const parts = useMemo(() => compare(before, after), [before, after]);
  return (
    <p class="diff">
      {parts.map(({ value, added, removed }, index) =>
        added ? <ins key={index}>{value}</ins> : removed ? <del key={index}>{value}</del> : value,
      )}
    </p>
  );
}
