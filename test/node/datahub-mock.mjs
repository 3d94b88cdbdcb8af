// A stand-in for the entity scroll of DataHub's OpenAPI v3.  It prints its address, and ends when
// its standard input closes.  Its first argument is a number of generated datasets to serve too.
// The second, for https, is a file with a key and its certificate.
//
// Each line of input is a JSON object that replaces settings, and is answered with the number of
// requests heard since the one before.  The settings:
//
//   entities    as the API returns them
//   token       what a request must carry
//   page_limit  the largest page
//   fail_every  every so many requests get a 429, 503 or 500, in turn
//   faults      [{type, page, status, body, act}]: the first that matches applies.  Pages count
//               from 0.  An act is "hang", "cut" (half-way) or "circle" (always the same scrollId)
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { createInterface } from "node:readline";

const ROUTE = /^(?:\/api\/gms)?\/openapi\/v3\/entity\/(\w+)$/;

// Some of the aspects that these types lack.  The oldest servers fail when asked for one.
const LACKS = { domain: ["status"], incident: ["status"], tag: ["institutionalMemory"], glossaryNode: ["domains"] };

const settings = { entities: [], token: "secret", page_limit: 10000, fail_every: 0, faults: [] };
let heard = 0;

const generatedUrn = (n) => `urn:li:dataset:(urn:li:dataPlatform:trino,lake.area_${Math.floor(n / 500)}.table_${n},PROD)`;

// 14 aspects and, for all but the first of a schema, an edge.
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

// Made ahead, so that no measurement includes it.
const generatedTexts = Array.from({ length: Number(process.argv[2] ?? 0) }, (_, n) => generated(n));

// An entity with none of the wanted aspects leaves a gap in its page.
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

// A scrollId has the characters that must be percent-encoded.
function serve(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const type = ROUTE.exec(pathname)?.[1];
  const [, page, start] = /^(\d+)\+\/(\d+)=$/.exec(searchParams.get("scrollId") ?? "0+/0=")?.map(Number) ?? [];
  const fault = settings.faults.find((f) => (f.type ?? type) === type && (f.page ?? page) === page) ?? {};
  const reply = (status, body) => response.writeHead(status).end(body);

  heard++;
  if (type === undefined) return reply(200, "<html>The frontend</html>");
  if (heard % settings.fail_every === 0) return reply([429, 503, 500][(heard / settings.fail_every) % 3], "Later");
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
    console.log(heard);
    heard = 0;
  }
  process.exit(0);
});
