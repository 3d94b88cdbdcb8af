// Writes CSV files that spreadsheets open safely.

export type CsvValue = string | number | boolean | null | undefined;

/**
 * Quotes a cell. A spreadsheet runs a cell that begins with =, +, - or @ as a formula, even in quotes, so such a cell
 * gets an apostrophe in front, which marks it as text.
 */
function csvCell(value: CsvValue) {
  const text = String(value ?? "");
  return `"${/^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** Returns a file with a line of headings, and for each row a line of its values under those keys. */
export function toCsv<Heading extends string>(
  headings: readonly Heading[],
  rows: Partial<Record<Heading, CsvValue>>[],
): string {
  const lines = [headings, ...rows.map((row) => headings.map((heading) => csvCell(row[heading])))];
  // Excel reads the file as UTF-8 only if it begins with a byte order mark.
  return `\uFEFF${lines.map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}
