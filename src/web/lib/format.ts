const whole = new Intl.NumberFormat("en");
const relative = new Intl.RelativeTimeFormat("en");

export const count = (value: number) => whole.format(value);
export const plural = (value: number, one: string, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

/** Never rounds a few to 0%, or nearly all to 100%. */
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

const spans = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function duration(seconds: number): string {
  const [unit, length] = spans.find((span) => seconds >= span[1]) ?? ["second", 1];
  return plural(Math.round(seconds / length), unit);
}

/** A measured value: whole numbers in full, and others to six digits. */
export function figure(value: number | string | null | undefined): string {
  if (typeof value !== "number") return value ?? "";
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER || (value !== 0 && Math.abs(value) < 1e-4))
    return value.toExponential(3);
  return Math.abs(value) >= 1e5
    ? count(Math.round(value))
    : value.toLocaleString("en", { maximumSignificantDigits: 6 });
}

export function ago(time: Date): string {
  const seconds = (time.getTime() - Date.now()) / 1000;
  const span = spans.find(([, length]) => Math.abs(seconds) >= length);
  if (span) return relative.format(Math.round(seconds / span[1]), span[0]);
  return seconds > 5 ? "in a moment" : "just now";
}

/** "MATERIALIZED_VIEW" as "Materialized view". */
export function words(key: string): string {
  const text = key.replaceAll("_", " ").toLowerCase();
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Any JSON value, with no quotes around a string. */
export const plain = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value ?? null));

/** Markdown on a line or two, without the marks of bold and code. */
export const excerpt = (markdown: string | null) => (markdown ?? "").replace(/\*\*|`/g, "");

export const splitList = (text: string) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

export const hasText = (needle: string, ...texts: (string | null | undefined)[]) =>
  texts.some((text) => (text ?? "").toLowerCase().includes(needle.trim().toLowerCase()));

/** Replaces character references such as &amp;. Only the reference itself is ever parsed. */
export const decodeEntities = (text: string) =>
  text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<i>${entity}`, "text/html").body.textContent,
  );
