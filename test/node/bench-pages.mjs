// Part of the import's baseline: downloads every page of datasets from a DataHub without parsing it, and prints the
// milliseconds that this took.
//
//   node bench-pages.mjs URL TOKEN
const [address, token] = process.argv.slice(2);
const start = performance.now();
let scrollId = "";
do {
  const after = scrollId && `&scrollId=${encodeURIComponent(scrollId)}`;
  const response = await fetch(`${address}/openapi/v3/entity/dataset?count=200&includeSoftDelete=true&aspects=${after}`, {
    headers: { Authorization: `Bearer ${token}` },
  });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  scrollId = /^\{"scrollId":"([^"]*)"/.exec(await response.text())?.[1];
} while (scrollId);
console.log(performance.now() - start);
