// A GraphQL endpoint, built on graphql-js, for tests to scan: node graphql-server.mjs SDL_FILE [TOKEN]
//
// Prints its address, reads the file again for each request, and exits when its
// standard input closes.  With a TOKEN it demands "Authorization: Bearer TOKEN".
//
//   /graphql  answers any query
//   /closed   has introspection disabled
//   /2021     rejects the introspection field isOneOf, as servers of the 2021 specification do
//   /old      supports only the introspection of the June 2018 specification
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import {
  GraphQLError,
  NoSchemaIntrospectionCustomRule,
  buildSchema,
  execute,
  parse,
  specifiedRules,
  validate,
} from "graphql";

const [file, token] = process.argv.slice(2);
if (file === undefined) {
  console.error("usage: node graphql-server.mjs SDL_FILE [TOKEN]");
  process.exit(2);
}

// The introspection fields that were added after June 2018, and the fields that gained an argument since then.
const LATER_FIELDS = new Set([
  "__Schema.description",
  "__Type.specifiedByURL",
  "__Type.isOneOf",
  "__Directive.isRepeatable",
  "__InputValue.isDeprecated",
  "__InputValue.deprecationReason",
]);
const LATER_WITH_ARGUMENTS = new Set(["__Type.inputFields", "__Field.args", "__Directive.args"]);

function oldIntrospectionRule(context) {
  return {
    Field(node) {
      const type = context.getParentType()?.name;
      const field = node.name.value;
      const refuse = (message) => context.reportError(new GraphQLError(message, { nodes: node }));

      if (LATER_FIELDS.has(`${type}.${field}`)) {
        refuse(`Cannot query field "${field}" on type "${type}".`);
      } else if (LATER_WITH_ARGUMENTS.has(`${type}.${field}`) && node.arguments.length > 0) {
        refuse(`Unknown argument "${node.arguments[0].name.value}" on field "${type}.${field}".`);
      }
    },
  };
}

function noOneOfRule(context) {
  return {
    Field(node) {
      if (node.name.value !== "isOneOf") return;
      context.reportError(new GraphQLError('Cannot query field "isOneOf" on type "__Type".'));
    },
  };
}

const EXTRA_RULES = new Map([
  ["/graphql", []],
  ["/closed", [NoSchemaIntrospectionCustomRule]],
  ["/2021", [noOneOfRule]],
  ["/old", [oldIntrospectionRule]],
]);

const failure = (status, message) => [status, { errors: [{ message }] }];

async function answer(request) {
  const rules = EXTRA_RULES.get(request.url.split("?")[0]);
  if (rules === undefined) return failure(404, "Not found.");
  if (token !== undefined && request.headers.authorization !== `Bearer ${token}`) {
    return failure(401, "A valid bearer token is required.");
  }
  if (request.method !== "POST") return failure(405, "Only POST is served.");
  if (!request.headers["content-type"]?.startsWith("application/json")) {
    return failure(415, "The body must be application/json.");
  }

  let body, document;
  try {
    body = await json(request);
    document = parse(body.query);
  } catch (error) {
    return failure(400, error.message);
  }

  const schema = buildSchema(await readFile(file, "utf8"));
  const errors = validate(schema, document, [...specifiedRules, ...rules]);
  if (errors.length > 0) return [400, { errors }];
  const { operationName, variables: variableValues } = body;
  return [200, await execute({ schema, document, operationName, variableValues })];
}

const server = createServer(async (request, response) => {
  const [status, reply] = await answer(request).catch((error) => failure(500, error.message));
  response.writeHead(status, { "content-type": "application/json; charset=utf-8" });
  response.end(JSON.stringify(reply));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("close", () => process.exit(0)).resume();
