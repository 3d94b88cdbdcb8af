import { diffArrays, diffWordsWithSpace } from "diff";
import { useMemo } from "preact/hooks";
import { plain } from "../lib/format";
import { refLabel } from "../lib/ref";

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** An item on one line, without the ids that only programs need. */
function line(value: unknown): string {
  if (Array.isArray(value)) return value.map(line).join(", ");
  if (!isRecord(value)) return plain(value).startsWith("mcp:") ? refLabel(plain(value)) : plain(value);
  const isId = (key: string) =>
    (key === "ref" && "name" in value) || (key === "id" && ("name" in value || "title" in value));
  const rank = (key: string) => (key === "name" || key === "title" ? 0 : key === "sql" ? 2 : 1);
  return Object.entries(value)
    .sort(([a], [b]) => rank(a) - rank(b))
    .filter(([key, part]) => part !== null && !isId(key))
    .map(([, part]) => line(part))
    .join(" · ");
}

function lines(value: unknown): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.map(line);
  if (isRecord(value) && !("ref" in value))
    return Object.entries(value).map(([key, part]) => `${key}: ${isRecord(part) ? line(part) : plain(part)}`);
  return [line(value)];
}

// Past this many edits a comparison is slow and tells a reader little, so all is shown as replaced.
const LIMITS = { maxEditLength: 1000 };

function compare(before: unknown, after: unknown) {
  const [old, now] = [before, after].map((value) => (typeof value === "string" ? value : lines(value).join("\n"))) as [
    string,
    string,
  ];
  if (Array.isArray(before ?? after)) {
    const parts = diffArrays(lines(before), lines(after), LIMITS);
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
