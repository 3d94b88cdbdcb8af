// A mock Trino that can be told to misbehave.  It prints its address, and exits when its
// standard input closes.
//
// Each line of input is a JSON object that replaces some settings.  The reply is one line that
// lists the requests received since the previous line.  The settings are:
//
//   catalogs   {name: connector}
//   tables     [{path, type, comment, columns: [[name, type, comment]], privileges: [[grantee,
//              privilege, is_grantable, grantee_type, grantor]]}]; the schemas follow from the paths
//   page_rows  the number of rows in a result page
//   faults     a list; the first that matches a request applies
//
// A fault matches by "sql" (a regular expression) and "page" (0 is the POST).  It applies at most
// "times" times, and only after a statement that matches "after" was received.  Its effect is any of:
//
//   delay_ms               waits this long before replying
//   status, headers, body  sends these instead of the normal reply
//   redirect               redirects the request to this origin
//   link                   uses this origin in the nextUri
//   members                overrides these members of the page's JSON
//   deaf                   never answers a DELETE, which is how a client cancels a query
//   act                    "hang" never replies; "stall" stops half-way; "cut" disconnects half-way;
//                          "queue" sends an empty page that links to itself; "loop" does so with rows;
//                          "endless" repeats the first page's rows, each time with a new link;
//                          "flood" sends spaces without end
//
// "<0xFF>" anywhere in a page stands for that byte.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const settings = { catalogs: {}, tables: [], page_rows: 1000, faults: [] };
let heard = [];
let origin;

// For each metadata table that a scan queries, a function that returns the rows about one table.
const RELATIONS = {
  tables: (table) => [[table.type ?? "BASE TABLE"]],
  columns: (table) =>
    table.columns.map(([name, type, comment], index) => [name, type, index + 1, "YES", comment ?? null, null]),
  table_comments: (table) => (table.comment ? [[table.comment]] : []),
  views: (table) => (table.type === "VIEW" ? [["SELECT 1"]] : []),
  materialized_views: () => [],
  table_privileges: (table) => table.privileges ?? [],
};

// Returns the tables that pass the statement's filters on catalog, schema and table name.
function tablesAskedFor(sql) {
  const filters = [/(?:FROM "|catalog_name = ')([^"']*)/, /(?:table_schema|schema_name) = '([^']*)/, /(?:table_| )name = '([^']*)/];
  const wanted = filters.map((filter) => filter.exec(sql)?.[1]);
  return settings.tables.filter(({ path }) => wanted.every((name, level) => name === undefined || name === path[level]));
}

function rowsOf(sql) {
  if (sql === "SELECT version()") return [["mock"]];
  if (sql.startsWith("SHOW CREATE TABLE")) {
    const name = /"([^"]*)"$/.exec(sql)[1];
    return [[`CREATE TABLE t (\n   id bigint\n)\nWITH (\n   format = 'ORC',\n   location = 's3://lake/${name}'\n)`]];
  }

  const relation = /FROM \S+\.(\w+)/.exec(sql)[1];
  if (relation === "catalogs") return Object.entries(settings.catalogs);
  const tables = tablesAskedFor(sql);
  if (relation === "schemata") return [...new Set(tables.map(({ path }) => path[1]))].map((name) => [name]);
  if (sql.startsWith("SELECT DISTINCT table_name")) return tables.map(({ path }) => [path[2]]);
  return tables.flatMap((table) => RELATIONS[relation](table).map((values) => [...table.path.slice(1), ...values]));
}

// Builds a result page.  Its nextUri encodes the statement, so that a second mock can continue the same query.
function pageOf(sql, number, fault) {
  const rows = rowsOf(sql);
  const first = fault.act === "endless" ? 0 : (number - 1) * settings.page_rows;
  const data = number === 0 || fault.act === "queue" ? [] : rows.slice(first, first + settings.page_rows);
  const repeats = fault.act === "queue" || fault.act === "loop";
  const goesOn = repeats || fault.act === "endless" || number === 0 || number * settings.page_rows < rows.length;
  const link = `${fault.link ?? origin}/v1/statement/${Buffer.from(sql).toString("base64url")}/${repeats ? number : number + 1}`;
  const page = {
    id: "query",
    nextUri: goesOn ? link : undefined,
    data: data.length > 0 ? data : undefined,
    stats: { state: goesOn ? "RUNNING" : "FINISHED" },
    ...fault.members,
  };
  const bytes = Buffer.from(JSON.stringify(page)).toString("latin1");
  return Buffer.from(bytes.replace(/<0x(..)>/g, (_, hex) => String.fromCharCode(parseInt(hex, 16))), "latin1");
}

function faultFor(sql, page) {
  const fault = settings.faults.find((candidate) =>
    candidate.times !== 0 &&
    new RegExp(candidate.sql ?? "").test(sql) &&
    (candidate.page ?? page) === page &&
    (candidate.after === undefined || heard.some((request) => new RegExp(candidate.after).test(request.sql))));
  if (fault?.times > 0) fault.times--;
  return fault ?? {};
}

function* endlessly(chunk) {
  for (;;) yield chunk;
}

async function answer(request, response) {
  const { method, url, headers } = request;
  const [encoded, number] = url.split("/").slice(-2);
  const sql = method === "POST" ? await text(request) : Buffer.from(encoded, "base64url").toString();
  const page = method === "POST" ? 0 : Number(number);
  heard.push({ method, url, headers, sql, page, at: Date.now() });
  if (method === "DELETE") return settings.faults.some((fault) => fault.deaf) || response.writeHead(204).end();

  const fault = faultFor(sql, page);
  if (fault.delay_ms !== undefined) await sleep(fault.delay_ms);
  if (fault.act === "hang") return;
  if (fault.act === "flood") return pipeline(endlessly(Buffer.alloc(1 << 20, " ")), response);
  if (fault.redirect !== undefined) return response.writeHead(307, { location: fault.redirect + url }).end();

  const body = fault.body === undefined ? pageOf(sql, page, fault) : Buffer.from(fault.body);
  const half = body.subarray(0, body.length >> 1);
  response.writeHead(fault.status ?? 200, { "content-length": body.length, ...fault.headers });
  if (fault.act === "stall") response.write(half);
  else if (fault.act === "cut") response.write(half, () => response.destroy());
  else response.end(body);
}

const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
server.listen(0, "127.0.0.1", async () => {
  origin = `http://127.0.0.1:${server.address().port}`;
  console.log(origin);
  for await (const line of createInterface({ input: process.stdin })) {
    Object.assign(settings, JSON.parse(line));
    console.log(JSON.stringify(heard));
    heard = [];
  }
  process.exit();
});
