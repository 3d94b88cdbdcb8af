// Receives notifiers' messages on a loopback port, and checks their signatures with the library of the Standard
// Webhooks project: node receiver.mjs SIGNING_KEY
//
// Prints its address, answers each line of JSON on its standard input with one line, and exits when that input closes.
//
//   {"path": "/a", "replies": [...]}  sets the next replies at that path.  The last one is repeated.
//   {"path": "/a"}                    gives the requests that have come to that path
//
// A reply has a status (200 by default), headers and a body.  With "hang" it never comes, and with "endless" its body
// never ends.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const webhook = new Webhook(process.argv[2]);
const paths = new Map();

function stateOf(path) {
  if (!paths.has(path)) paths.set(path, { replies: [{}], requests: [] });
  return paths.get(path);
}

function isVerified(body, headers) {
  try {
    webhook.verify(body, headers);
    return true;
  } catch {
    return false;
  }
}

function writeEndlessly(response) {
  response.write("x".repeat(16384), (error) => error || writeEndlessly(response));
}

async function answer(request, response) {
  const { method, headers, url } = request;
  const body = await text(request);
  const { replies, requests } = stateOf(url);
  const reply = replies.length > 1 ? replies.shift() : replies[0];
  const status = reply.hang ? 0 : (reply.status ?? 200);
  requests.push({ method, headers, body, status, at: Date.now() / 1000, verified: isVerified(body, headers) });
  if (reply.hang) return;
  response.writeHead(status, reply.headers);
  if (reply.endless) writeEndlessly(response);
  else response.end(reply.body);
}

const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

for await (const line of createInterface({ input: process.stdin })) {
  const { path, replies } = JSON.parse(line);
  if (replies) stateOf(path).replies = replies;
  console.log(JSON.stringify(replies ? true : stateOf(path).requests));
}
process.exit(0);
