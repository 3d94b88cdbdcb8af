// A stand-in for Trino that misbehaves on request.  It prints its address, and ends when its
// standard input closes.
//
// Each line of input is a JSON object that replaces settings, and is answered with a line that
// lists the requests heard since the one before.  The settings:
//
//   catalogs   {name: connector}
//   tables     [{path, type, comment, columns: [[name, type, comment]], privileges: [[grantee,
//              privilege, is_grantable, grantee_type, grantor]]}]; they make the schemas
//   page_rows  the rows in a page
//   faults     a list; the first that matches a request applies
//
// A fault matches by "sql" (a regular expression) and "page" (0 is the POST), at most "times"
// times, and only once a statement matching "after" was heard.  It has any of:
//
//   delay_ms               a pause before the reply
//   status, headers, body  another reply altogether
//   redirect               an origin to send the same request to
//   link                   an origin for the nextUri
//   members                replace the page's own
//   deaf                   a DELETE is never answered
//   act                    "hang", "stall" (half-way), "cut" (half-way), "queue" (a page with no
//                          rows that links to itself), "loop" (the same, with its rows), "endless"
//                          (the first page's rows, always with a new link) or "flood"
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

// The rows that one table adds to each relation.
const RELATIONS = {
  tables: (table) => [[table.type ?? "BASE TABLE"]],
  columns: (table) =>
    table.columns.map(([name, type, comment], index) => [name, type, index + 1, "YES", comment ?? null, null]),
  table_comments: (table) => (table.comment ? [[table.comment]] : []),
  views: (table) => (table.type === "VIEW" ? [["SELECT 1"]] : []),
  materialized_views: () => [],
  table_privileges: (table) => table.privileges ?? [],
};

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

// A link holds its statement, so that a second mock can take a query over.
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
