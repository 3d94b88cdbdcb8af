// Visits the portal's pages in Chromium as a reader, and prints the API requests that they send, as a JSON array.
// The benchmark "crowd" replays them for other readers and datasets (see bench-crowd.mjs).
//
//   node bench-visit.mjs URL TOKEN TERM     TERM is the reference of a glossary term

import { chromium } from "playwright-core";

import { VISITED } from "./bench-visited.mjs";

const [url, token, term] = process.argv.slice(2);
const { database, schema, table, words } = VISITED;

const dataset = `mcp:dataset:(trino,estate,${database}.area_${schema}.table_${table})`;
const view = (ref, more = {}) => `/view?${new URLSearchParams({ ref, ...more })}`;
const PAGES = [
  `/?q=${words[0]}`,
  `/?q=${words[1]}+${words[2]}`,
  view(dataset),
  ...["lineage", "profile", "schema", "history", "access"].map((tab) => view(dataset, { tab })),
  view(`mcp:space:(trino,estate,${database}.area_${schema})`),
  view(term),
  "/glossary",
  "/pages",
];

const browser = await chromium.launch({ executablePath: "/usr/bin/chromium-headless-shell", args: ["--disable-gpu"] });
const page = await browser.newPage();
const requests = [];
let lastActivity = Date.now();
let unfinished = 0;

page.on("request", () => {
  unfinished++;
  lastActivity = Date.now();
});
page.on("requestfailed", () => unfinished--);
page.on("requestfinished", async (request) => {
  const { pathname, search } = new URL(request.url());
  const status = (await request.response()).status();
  if (/^\/(api|v1)\//.test(pathname)) requests.push({ path: pathname + search, body: request.postData(), status });
  unfinished--;
  lastActivity = Date.now();
});

async function waitUntilQuiet() {
  do await page.waitForTimeout(500);
  while (unfinished > 0 || Date.now() - lastActivity < 500);
}

await page.goto(`${url}/#token=${token}`);
await waitUntilQuiet();
for (const path of PAGES) {
  // Go there as a link does, without loading the portal again.
  await page.evaluate(`history.pushState(null, "", ${JSON.stringify(path)}); dispatchEvent(new PopStateEvent("popstate"))`);
  await waitUntilQuiet();
}
await browser.close();
console.log(JSON.stringify(requests));
