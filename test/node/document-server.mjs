// Serves the files of a folder over HTTP, with faults on request: node document-server.mjs FOLDER
//
// Prints its address, appends each request to FOLDER/requests.jsonl, and exits when its standard
// input closes.  NAME.how, beside the file NAME, is a JSON object that says how to serve it:
//
//   status, headers  the status and the extra headers of the reply
//   fault            "hang" never answers; "stall" stops half-way; "cut" hangs up half-way;
//                    "endless" repeats the file for ever
//   drip_ms          sends a line at a time, with this pause after each
import { appendFile, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";

const [folder] = process.argv.slice(2);
if (folder === undefined) {
  console.error("usage: node document-server.mjs FOLDER");
  process.exit(2);
}

function* endlessly(body) {
  for (;;) yield body;
}

async function* slowly(body, pause) {
  for (const line of body.toString().split(/(?<=\n)/)) {
    yield line;
    await sleep(pause);
  }
}

async function answer(request, response) {
  const { method, url } = request;
  const record = JSON.stringify({ method, url, headers: request.headersDistinct });
  await appendFile(join(folder, "requests.jsonl"), `${record}\n`);
  request.resume();

  const file = join(folder, basename(decodeURIComponent(url.split("?")[0])));
  const body = await readFile(file);
  const how = JSON.parse(await readFile(`${file}.how`, "utf8"));
  if (how.fault === "hang") return;

  const length = how.fault === "endless" ? {} : { "content-length": body.length };
  response.writeHead(how.status ?? 200, { ...length, ...how.headers });
  const half = body.subarray(0, body.length >> 1);
  if (how.fault === "stall") response.write(half);
  else if (how.fault === "cut") response.write(half, () => response.destroy());
  else if (how.fault === "endless") await pipeline(endlessly(body), response);
  else if (how.drip_ms !== undefined) await pipeline(slowly(body, how.drip_ms), response);
  else response.end(body);
}

const server = createServer((request, response) => {
  answer(request, response).catch((error) => {
    if (response.headersSent) response.destroy();
    else response.writeHead(error.code === "ENOENT" ? 404 : 500).end(error.code);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("close", () => process.exit(0)).resume();
