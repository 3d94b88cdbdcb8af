// The baseline for scanning a schema document: prints the milliseconds that Node's libraries need to parse it from
// memory.  It takes the fastest of several runs, so that the JIT compiler's warm-up does not count.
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
