// Formatting of numbers, times and text for display, and small text helpers.

const numberFormat = new Intl.NumberFormat("en");
const relativeFormat = new Intl.RelativeTimeFormat("en");

export const count = (value: number) => numberFormat.format(value);
export const plural = (value: number, one: string, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

/** Formats a ratio as a percentage. Only exactly 0 and 1 are shown as 0% and 100%. */
export function percent(ratio: number): string {
  if (ratio > 0 && ratio < 0.001) return "<0.1%";
  if (ratio > 0.999 && ratio < 1) return ">99.9%";
  return `${Math.round(ratio * 1000) / 10}%`;
}

export function bytes(size: number): string {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  const step = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  return `${count(Math.round((size / 1024 ** step) * 10) / 10)} ${units[step] ?? ""}`;
}

const timeUnits = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function duration(seconds: number): string {
  const [unit, length] = timeUnits.find((span) => seconds >= span[1]) ?? ["second", 1];
  return plural(Math.round(seconds / length), unit);
}

export function relativeTime(time: Date): string {
  const seconds = (time.getTime() - Date.now()) / 1000;
  const span = timeUnits.find(([, length]) => Math.abs(seconds) >= length);
  if (span) return relativeFormat.format(Math.round(seconds / span[1]), span[0]);
  return seconds > 5 ? "in a moment" : "just now";
}

/** Turns an identifier into a label: "MATERIALIZED_VIEW" becomes "Materialized view". */
export function humanize(key: string): string {
  const text = key.replaceAll("_", " ").toLowerCase();
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Returns a string as it is, and any other value as JSON. */
export const toText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value ?? null));

/** Removes the Markdown markers for bold and code, for a short preview in plain text. */
export const excerpt = (markdown: string | null) => (markdown ?? "").replace(/\*\*|`/g, "");

export const splitList = (text: string) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** Returns whether any of the texts contains the needle, ignoring letter case. */
export const hasText = (needle: string, ...texts: (string | null | undefined)[]) =>
  texts.some((text) => (text ?? "").toLowerCase().includes(needle.trim().toLowerCase()));

/** Decodes HTML character references such as &amp;. Only the references go to the HTML parser, never the other text. */
export const decodeEntities = (text: string) =>
  text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<i>${entity}`, "text/html").body.textContent,
  );
