// How a profile's figures are printed: a value of the data exactly, and anything rounded or estimated with a mark.
import type { Reviver } from "../api/client";

/** The keys of a profile that hold values of the profiled data. */
const valueKeys = new Set(["min", "max", "median", "value"]);

/** Keeps such a number as the text that the server sent, since a JavaScript number has only about 16 digits. */
export const keepDigits: Reviver = (key, value, context) =>
  typeof value === "number" && valueKeys.has(key) ? (context?.source ?? value) : value;

export const markEstimate = (text: string, isEstimate: boolean) => (isEstimate && text ? `≈ ${text}` : text);

/**
 * Prints a value of the data with all its digits, and without separators, since it may be a year or an id. A long run of
 * zeros at either end becomes an exponent.
 */
export function exactValue(value: number | string | null | undefined): string {
  const text = String(value ?? "");
  const [, sign, first, rest = "", zeros = ""] = /^(-?)([1-9])(\d*[1-9])?(0{20,})$/.exec(text) ?? [];
  if (first) return `${sign ?? ""}${first}${rest && `.${rest}`}e${rest.length + zeros.length}`;
  return text.replace(
    /^(-?)0\.(0{20,})([1-9])(\d*)$/,
    (_, minus: string, leading: string, digit: string, more: string) =>
      `${minus}${digit}${more && `.${more}`}e-${leading.length + 1}`,
  );
}

/** Prints a computed figure, such as a mean, with two decimals or six significant digits, whichever is more. */
export function roundedFigure(value: number | null, isEstimate: boolean): string {
  if (value === null) return "";
  const rounded = Number(Math.abs(value) >= 1e4 ? value.toFixed(2) : value.toPrecision(6));
  return markEstimate(String(rounded), isEstimate || rounded !== value || Math.abs(value) > Number.MAX_SAFE_INTEGER);
}
