// Lets a test drive one of the official MCP clients.  It exits when its standard input closes.
//
//   mcp-client.mjs legacy|negotiating|modern URL
//
// "legacy" uses the older package, @modelcontextprotocol/sdk.  The other two use @modelcontextprotocol/client:
// "negotiating" with its defaults, and "modern" pinned to protocol version 2026-07-28.
//
// It first prints "ready".  Each line of input is {token, method, params}, where "method" names a method of the
// client object.  The reply is one line: {result} or {error, code}.
import { createInterface } from "node:readline";
import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [era, url] = process.argv.slice(2);
const sdk = era === "legacy" ? { Client, StreamableHTTPClientTransport } : current;
const options = era === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const clients = new Map();

async function clientOf(token) {
  if (!clients.has(token)) {
    const client = new sdk.Client({ name: "test", version: "1" }, options);
    const requestInit = { headers: { Authorization: `Bearer ${token}` } };
    await client.connect(new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit }));
    clients.set(token, client);
  }
  return clients.get(token);
}

console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const { token, method, params } = JSON.parse(line);
  try {
    const client = await clientOf(token);
    console.log(JSON.stringify({ result: await client[method](params) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message, code: error.code }));
  }
}
await Promise.all([...clients.values()].map((client) => client.close()));
