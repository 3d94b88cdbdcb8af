// What the recorded visit to the portal is about, and how to turn one of its requests into a request about something
// else.  The names are those of the benchmarks' company: see test/bench/company/setup.sql.

import { createHash } from "node:crypto";

const VOCABULARY = 50_000;

// These two agree with word() and table_path() in setup.sql.
const word = (rank) =>
  createHash("md5")
    .update(String(rank))
    .digest("hex")
    .slice(0, 7)
    .replace(/\d/g, (digit) => "iklmnoprtu"[digit]);
const databaseOf = (schema) => (schema < 20 ? "lake" : schema % 100 === 99 ? "mart" : "archive");

// The visitor is user_99, who is granted this schema.
export const VISITED = { database: "mart", schema: 99, table: 9951, words: [word(300), word(2), word(30)] };

// Returns a function that rewrites a request's path or body for another schema, and for search words that are drawn by
// Zipf's law.  A table keeps its position in its schema.
export function rewriterFor(schema, random) {
  const words = VISITED.words.map(() => word(Math.floor(VOCABULARY ** (random.below(1_000_000) / 1_000_000))));
  return (text) =>
    text
      .replaceAll(VISITED.database, databaseOf(schema))
      .replaceAll(`area_${VISITED.schema}`, `area_${schema}`)
      .replace(/table_(\d+)/g, (_, number) => `table_${Number(number) + 100 * (schema - VISITED.schema)}`)
      .replace(new RegExp(VISITED.words.join("|"), "g"), (found) => words[VISITED.words.indexOf(found)]);
}
