// A mock of DataHub's OpenAPI v3 endpoint that pages through entities.  It prints its address, and exits when
// its standard input closes.
//
//   node datahub-mock.mjs [COUNT [PEM_FILE]]
//
// COUNT adds that many generated datasets.  PEM_FILE holds a key and its certificate, and turns on HTTPS.
//
// Each line of input is a JSON object that replaces some settings.  The reply is the number of requests
// received since the previous line.  The settings are:
//
//   entities    the entities to serve, in the form that the API returns
//   token       the bearer token that a request must carry
//   page_limit  the most entities in one page
//   fail_every  if N, every Nth request fails, with status 429, 503 and 500 in rotation
//   faults      [{type, page, status, body, act}].  The first whose entity type and page (counted from 0) match a
//               request applies.  It replies with its status and body, or does its act: "hang" never replies,
//               "cut" disconnects half-way, and "circle" always returns the first page's scrollId
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { createInterface } from "node:readline";

const ROUTE = /^(?:\/api\/gms)?\/openapi\/v3\/entity\/(\w+)$/;

// Some of the aspects that these entity types do not have.  Old DataHub servers fail when asked for one, as does this mock.
const LACKS = { domain: ["status"], incident: ["status"], tag: ["institutionalMemory"], glossaryNode: ["domains"] };

const settings = { entities: [], token: "secret", page_limit: 10000, fail_every: 0, faults: [] };
let received = 0;

const generatedUrn = (n) => `urn:li:dataset:(urn:li:dataPlatform:trino,lake.area_${Math.floor(n / 500)}.table_${n},PROD)`;

// Returns generated dataset n as JSON text.  Importing it writes 14 aspects and, unless it is the first dataset of
// its schema, one edge.
function generated(n) {
  const fields = Array.from({ length: 10 }, (_, column) => ({
    fieldPath: `c${column}`,
    description: `Column ${column} of table ${n}`,
    type: { type: { "com.linkedin.schema.StringType": {} } },
    nativeDataType: "VARCHAR",
  }));
  const aspects = {
    datasetKey: { platform: "urn:li:dataPlatform:trino", name: `table_${n}`, origin: "PROD" },
    status: { removed: false },
    datasetProperties: { description: `Table ${n}`, customProperties: { ordinal: `${n}` } },
    globalTags: { tags: [{ tag: `urn:li:tag:group${n % 10}` }] },
    ownership: { owners: [{ owner: `urn:li:corpGroup:team${n % 7}`, type: "TECHNICAL_OWNER" }] },
    schemaMetadata: { schemaName: `table_${n}`, version: 0, hash: "", fields },
    upstreamLineage: { upstreams: n % 500 ? [{ dataset: generatedUrn(n - 1), type: "TRANSFORMED" }] : [] },
  };
  return JSON.stringify({ urn: generatedUrn(n), ...Object.fromEntries(Object.entries(aspects).map(([name, value]) => [name, { value }])) });
}

// These are generated at start-up, so that no benchmark times their generation.
const generatedTexts = Array.from({ length: Number(process.argv[2] ?? 0) }, (_, n) => generated(n));

// Returns the JSON text of each entity of a type.  An entity that has none of the requested aspects gives null:
// it counts towards the size of its page, but is left out of the reply.
function textsOf(type, parameters) {
  const wanted = parameters.get("aspects")?.split(",");
  const texts = settings.entities
    .filter((entity) => entity.urn.startsWith(`urn:li:${type}:`))
    .filter((entity) => parameters.get("includeSoftDelete") === "true" || !entity.status?.value.removed)
    .sort((a, b) => (a.urn < b.urn ? -1 : 1))
    .map(({ urn, ...aspects }) => {
      const shown = Object.entries(aspects).filter(([name]) => wanted?.includes(name) ?? true);
      return shown.length > 0 ? JSON.stringify({ urn, ...Object.fromEntries(shown) }) : null;
    });
  return type === "dataset" ? texts.concat(generatedTexts) : texts;
}

// Answers one request.  A scrollId is "PAGE+/OFFSET=", which tests that the client percent-encodes "+", "/" and "=".
function serve(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const type = ROUTE.exec(pathname)?.[1];
  const [, page, start] = /^(\d+)\+\/(\d+)=$/.exec(searchParams.get("scrollId") ?? "0+/0=")?.map(Number) ?? [];
  const fault = settings.faults.find((f) => (f.type ?? type) === type && (f.page ?? page) === page) ?? {};
  const reply = (status, body) => response.writeHead(status).end(body);

  received++;
  if (type === undefined) return reply(200, "<html>The frontend</html>");
  if (received % settings.fail_every === 0) return reply([429, 503, 500][(received / settings.fail_every) % 3], "Later");
  if (request.headers.authorization !== `Bearer ${settings.token}`) return reply(401, "<html>Unauthorized</html>");
  if (page === undefined) return reply(400, '{"error": "Invalid scroll id"}');
  if (searchParams.get("aspects")?.split(",").some((name) => LACKS[type]?.includes(name))) return reply(500, '{"error": "No value present"}');
  if (fault.status) return reply(fault.status, fault.body ?? "");
  if (fault.act === "hang") return undefined;

  const count = Math.min(Number(searchParams.get("count")), settings.page_limit);
  const hits = textsOf(type, searchParams).slice(start, start + count);
  const next = fault.act === "circle" ? "0+/0=" : hits.length === count && `${page + 1}+/${start + count}=`;
  const body = `{${next ? `"scrollId":"${next}",` : ""}"entities":[${hits.filter(Boolean).join(",")}]}`;
  if (fault.act === "cut") return response.write(body.slice(0, body.length / 2), () => response.destroy());
  return reply(200, body);
}

const pem = process.argv[3] && readFileSync(process.argv[3]);
const server = pem ? createTlsServer({ key: pem, cert: pem }, serve) : createServer(serve);
server.listen(0, "127.0.0.1", async () => {
  console.log(`${pem ? "https" : "http"}://127.0.0.1:${server.address().port}`);
  for await (const line of createInterface({ input: process.stdin })) {
    Object.assign(settings, JSON.parse(line));
    console.log(received);
    received = 0;
  }
  process.exit(0);
});
