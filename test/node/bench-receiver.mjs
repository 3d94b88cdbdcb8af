// Receives a notifier's messages for the benchmark "notify": node bench-receiver.mjs
//
// Prints its address, and exits when its standard input closes.  A GET gives the number of events that have come in the
// order of their cursors.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

let count = 0;
let last = 0;

const server = createServer(async (request, response) => {
  const { events } = request.method === "POST" ? await json(request) : { events: [] };
  for (const { cursor } of events) {
    if (cursor > last) count += 1;
    last = Math.max(last, cursor);
  }
  response.end(String(count));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit(0)).resume();
