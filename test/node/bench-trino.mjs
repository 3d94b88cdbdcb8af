// A mock Trino that serves COUNT generated tables (see bench-tables.mjs) as one catalog, for the benchmarks.
// It prints its address, and exits when its standard input closes.
//
//   node bench-trino.mjs COUNT

import { createServer } from "node:http";

import { CATALOG, TABLES_IN_A_SCHEMA, columnsOf, schemaOf, tableOf } from "./bench-tables.mjs";

const count = Number(process.argv[2]);

// Up to this many tables, all result pages are generated at start-up, so that a timed scan does not wait for them.
const MOST_TABLES_PREPARED = 100_000;

// For each metadata table that a scan queries, a function that returns the rows about one generated table.
// A result page covers one schema, which for "columns" is about 1 MB.
const RELATIONS = {
  catalogs: (table, number) => (number === 0 ? [[CATALOG, "postgresql"]] : []),
  schemata: (table, number) => (number % TABLES_IN_A_SCHEMA === 0 ? [[schemaOf(number)]] : []),
  tables: (table) => [[table.schema, table.name, "BASE TABLE"]],
  table_comments: (table) => (table.comment ? [[table.schema, table.name, table.comment]] : []),
  columns: (table, number) =>
    columnsOf(number).map(({ name, type, nullable, comment }, index) =>
      [table.schema, table.name, name, type, index + 1, nullable ? "YES" : "NO", comment, null]),
  views: () => [],
  materialized_views: () => [],
  table_privileges: () => [],
};

const prepared = new Map();
let address;

function pageOf(relation, first) {
  const end = Math.min(first + TABLES_IN_A_SCHEMA, count);
  const data = [];
  for (let number = first; number < end; number++) data.push(...RELATIONS[relation](tableOf(number), number));

  const goesOn = end < count && data.length > 0;
  return Buffer.from(JSON.stringify({
    id: relation,
    nextUri: goesOn ? `${address}/${relation}/${end}` : undefined,
    data,
    stats: { state: goesOn ? "RUNNING" : "FINISHED" },
  }));
}

async function answer(request) {
  if (request.method === "POST") {
    let sql = "";
    for await (const chunk of request) sql += chunk;
    const relation = /FROM \S+\.(\w+)/.exec(sql)[1];
    return JSON.stringify({ id: relation, nextUri: `${address}/${relation}/0`, stats: { state: "QUEUED" } });
  }
  const [, relation, first] = request.url.split("/");
  return prepared.get(request.url) ?? pageOf(relation, Number(first));
}

const server = createServer(async (request, response) => {
  response.setHeader("Content-Type", "application/json");
  response.end(await answer(request));
});

server.listen(0, "127.0.0.1", () => {
  address = `http://127.0.0.1:${server.address().port}`;
  for (const relation of count <= MOST_TABLES_PREPARED ? Object.keys(RELATIONS) : []) {
    for (let first = 0; first < count; first += TABLES_IN_A_SCHEMA) {
      prepared.set(`/${relation}/${first}`, pageOf(relation, first));
    }
  }
  console.log(address);
});
process.stdin.on("end", () => process.exit()).resume();
