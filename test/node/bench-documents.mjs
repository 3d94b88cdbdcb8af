// Generates an OpenAPI or GraphQL document of at least the given size for the scan benchmarks, and prints how many
// datasets it declares.  The document is the same on every run.
//
//   node bench-documents.mjs api|graphql BYTES FILE

import { writeFileSync } from "node:fs";

import { stringify } from "yaml";

import { Random } from "./bench-random.mjs";

const random = new Random(1);
const resources = new Set();

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const pascal = (name) => camel(`_${name}`);
const paragraphs = () => random.several(1, 3, () => random.several(1, 4, () => random.sentence()).join(" ")).join("\n\n");
const earlierResource = () => pascal(random.pick([...resources]));

// Returns an object with between "least" and "most" random keys, whose values come from make().
function named(least, most, make) {
  const taken = new Set();
  return Object.fromEntries(random.several(least, most, () => [random.newName(taken), make()]));
}

function property() {
  const description = random.sentence();
  return random.pick([
    () => ({ type: "string", description, example: random.word() }),
    () => ({ type: "string", description, format: "date-time", nullable: true }),
    () => ({ type: "string", description, enum: Object.keys(named(2, 6, () => null)) }),
    () => ({ type: "integer", description, format: "int64", example: random.below(10000) }),
    () => ({ type: "boolean", description, default: false }),
    () => ({ type: "array", items: { $ref: `#/components/schemas/${earlierResource()}` } }),
  ])();
}

function operation(verb, resource, { hasBody, hasId }) {
  const json = (schema) => ({ "application/json": { schema } });
  const filters = Object.entries(named(0, hasBody ? 0 : 4, property));
  return {
    operationId: `${resource}/${verb}`,
    summary: random.sentence(),
    description: paragraphs(),
    tags: [resource.split("_")[0]],
    parameters: [
      { $ref: `#/components/parameters/${hasId ? "id" : "page"}` },
      ...filters.map(([name, schema]) => ({ name, in: "query", description: random.sentence(), schema })),
    ],
    requestBody: hasBody ? { required: true, content: json({ type: "object", properties: named(2, 8, property) }) } : undefined,
    responses: {
      200: { description: "Response", content: json({ $ref: `#/components/schemas/${pascal(resource)}` }) },
      404: { $ref: "#/components/responses/not_found" },
    },
  };
}

// Returns an OpenAPI document in YAML, and its number of operations.
function openapi(bytes) {
  const paths = {};
  const schemas = {};
  const components = {
    parameters: {
      id: { name: "id", in: "path", required: true, schema: { type: "integer" } },
      page: { name: "page", in: "query", schema: { type: "integer", default: 1 } },
    },
    responses: { not_found: { description: "Resource not found" } },
    schemas,
  };

  for (let size = 0; size < bytes; ) {
    const resource = random.newName(resources);
    const schema = { [pascal(resource)]: { type: "object", description: paragraphs(), properties: named(8, 40, property) } };
    const items = {
      [`/${resource}`]: { get: operation("list", resource, {}), post: operation("create", resource, { hasBody: true }) },
      [`/${resource}/{id}`]: {
        get: operation("get", resource, { hasId: true }),
        patch: operation("update", resource, { hasId: true, hasBody: true }),
        delete: operation("delete", resource, { hasId: true }),
      },
    };
    Object.assign(paths, items);
    Object.assign(schemas, schema);
    size += stringify({ paths: items, components: { schemas: schema } }).length - "paths:\ncomponents:\n  schemas:\n".length;
  }
  return [stringify({ openapi: "3.0.3", info: { title: "Estate", version: "1" }, paths, components }), 5 * resources.size];
}

const SCALARS = ["String", "String!", "Int", "Boolean!", "DateTime", "[String!]", "ID"];
const PAGING = ["first: Int", "after: String", "last: Int", "before: String"];

const described = (text, indent) => ['"""', random.sentence(), '"""', text].map((line) => indent + line).join("\n");
const block = (head, members) => described(`${head} {\n${members.map((m) => described(m, "  ")).join("\n\n")}\n}`, "");
const withArguments = (name, list, type) => `${name}(\n${list.map((a) => described(a, "    ")).join("\n")}\n  ): ${type}`;

function fields(least, most, mayLink) {
  return Object.keys(named(least, most, () => null)).map((name) =>
    mayLink && random.percent(15)
      ? withArguments(camel(name), PAGING, `${earlierResource()}Connection!`)
      : `${camel(name)}: ${random.pick(SCALARS)}`);
}

// Returns a GraphQL schema in SDL, and its number of queries and mutations.
function graphql(bytes) {
  const types = ["scalar DateTime", block("interface Node", ["id: ID!"]), block("type PageInfo", ["endCursor: String"])];
  const queries = [];
  const mutations = [];
  const text = () => `${[block("type Query", queries), block("type Mutation", mutations), ...types].join("\n\n")}\n`;

  while (text().length < bytes) {
    const resource = random.newName(resources);
    const type = pascal(resource);
    types.push(
      block(`type ${type} implements Node`, ["id: ID!", `state: ${type}State!`, ...fields(8, 30, true)]),
      block(`enum ${type}State`, Object.keys(named(2, 8, () => null)).map((name) => name.toUpperCase())),
      block(`type ${type}Edge`, ["cursor: String!", `node: ${type}`]),
      block(`type ${type}Connection`, [`edges: [${type}Edge]`, "pageInfo: PageInfo!", "totalCount: Int!"]),
      block(`input ${type}Input`, fields(3, 12, false)),
      block(`type ${type}Payload`, ["success: Boolean!", `result: ${type}`]),
    );
    queries.push(
      withArguments(camel(resource), ["id: ID!"], type),
      withArguments(`all${type}`, [...PAGING, `state: ${type}State`], `${type}Connection!`),
    );
    for (const verb of ["create", "update", "delete"]) {
      mutations.push(withArguments(verb + type, [`input: ${type}Input!`], `${type}Payload`));
    }
  }
  return [text(), queries.length + mutations.length];
}

const [kind, bytes, file] = process.argv.slice(2);
const [document, datasets] = { api: openapi, graphql }[kind](Number(bytes));
writeFileSync(file, document);
console.log(datasets);
