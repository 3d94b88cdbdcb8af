// Replays a recorded visit to the portal (see bench-visit.mjs) from several connections, as fast as the server answers.
// It prints the requests per second, the 50th, 95th and 99th percentile of their milliseconds, and the failures.
//
//   node bench-crowd.mjs FILE
//
// FILE is JSON with url, requests, seconds, connections, schemas (how many the company has), and users: the number and
// token of each reader.  Every request is made by the next reader, about a random schema that is granted to it.

import { readFileSync } from "node:fs";
import { Agent, request as httpRequest } from "node:http";

import { Random } from "./bench-random.mjs";
import { rewriterFor } from "./bench-visited.mjs";

const { url, requests, seconds, connections, schemas, users } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const agent = new Agent({ keepAlive: true });
const random = new Random(1);

// Resolves to the response's status, or to 0 if there was none.
const send = (token, path, body) =>
  new Promise((resolve) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    httpRequest(url + path, { agent, method: body ? "POST" : "GET", headers }, (response) =>
      response.resume().on("end", () => resolve(response.statusCode)),
    )
      .on("error", () => resolve(0))
      .end(body);
  });

const start = performance.now();
const times = [];
let turn = 0;
let failures = 0;

async function keepRequesting() {
  while (performance.now() - start < seconds * 1000) {
    const { number, token } = users[turn++ % users.length];
    const { path, body, status } = random.pick(requests);
    const rewrite = rewriterFor(100 * random.below(schemas / 100) + number, random);
    const sent = performance.now();
    const answered = await send(token, rewrite(path), body && rewrite(body));
    times.push(performance.now() - sent);
    if (answered !== status && failures++ < 5) console.error(`${answered}, not ${status}: ${rewrite(`${path} ${body}`)}`);
  }
}

await Promise.all(Array.from({ length: connections }, keepRequesting));
const perSecond = (1000 * times.length) / (performance.now() - start);
times.sort((a, b) => a - b);
console.log(perSecond, ...[0.5, 0.95, 0.99].map((share) => times[Math.floor(share * times.length)]), failures);
agent.destroy();
