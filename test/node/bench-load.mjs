// Prints the milliseconds that Node needs to load a schema document that it already holds as text.
// It is the fastest of several loads, so the JIT compiler's warm-up does not count.
//
//   node bench-load.mjs api|graphql FILE

import { readFileSync } from "node:fs";

import { buildSchema } from "graphql";
import { parse } from "yaml";

const [kind, file] = process.argv.slice(2);
const [load, times] = { api: [parse, 3], graphql: [buildSchema, 10] }[kind];
const text = readFileSync(file, "utf8");
let fastest = Infinity;

for (let i = 0; i < times; i++) {
  const start = performance.now();
  load(text);
  fastest = Math.min(fastest, performance.now() - start);
}
console.log(fastest);
