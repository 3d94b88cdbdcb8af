// Checks recorded HTTP responses against an OpenAPI document, and prints what it found as JSON.
//
//   node check-responses.mjs DOCUMENT RESPONSES
//
// Each line of RESPONSES has a method, a path, a status, a media type and a body in base64, separated by tabs.
// The published schemas allow unknown keys. This check does not, so that a key without a schema is found.
//
// The output has:
//
//   document_errors  why the document is not valid OpenAPI
//   untyped          schemas that neither constrain nor describe their value
//   mismatches       responses that do not fit their schema
//   checked          how many responses were checked
//   unseen           operations with no successful response that has content, and objects that no response held
import { readFileSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const [documentText, responsesText] = process.argv.slice(2).map((file) => readFileSync(file, "utf8"));
const document = JSON.parse(documentText);

const below = (pointer, ...keys) => [pointer, ...keys.map((key) => key.replaceAll("/", "~1"))].join("/");
const at = (pointer) => pointer.split("/").slice(1).reduce((value, key) => value?.[key.replaceAll("~1", "/")], document);
const resolved = (pointer) => at(pointer)?.$ref ?? pointer;

const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, { operationId, responses }]) => ({
    id: operationId,
    method: method.toUpperCase(),
    pattern: new RegExp(`^${path.replace(/\{\w+\}/, "[^/]+")}$`),
    responses: below("#/paths", path, method, "responses"),
    successes: Object.keys(responses).filter((status) => status.startsWith("2")),
  })));

// Yields the pointers of a schema and of all that are written inside it.
function* schemasIn(pointer) {
  const { properties = {}, anyOf = [], items, additionalProperties } = at(pointer);
  yield pointer;
  for (const key of Object.keys(properties)) yield* schemasIn(below(pointer, "properties", key));
  for (const index of anyOf.keys()) yield* schemasIn(`${pointer}/anyOf/${index}`);
  if (items) yield* schemasIn(`${pointer}/items`);
  if (additionalProperties) yield* schemasIn(`${pointer}/additionalProperties`);
}

const schemas = [
  ...Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`),
  ...operations.flatMap(({ responses, successes }) => successes.flatMap((status) =>
    Object.keys(at(below(responses, status, "content")) ?? {}).map((type) => below(responses, status, "content", type, "schema")))),
].flatMap((pointer) => [...schemasIn(pointer)]);

// The items of an array and the values of a map may be anything.
const untyped = schemas.filter((pointer) => Object.keys(at(pointer)).length === 0 && !/\/(items|additionalProperties)$/.test(pointer));
const objects = schemas.filter((pointer) => at(pointer).properties);
for (const pointer of objects) at(pointer).additionalProperties ??= false;

const ajv = addFormats(new Ajv({ allErrors: true, allowUnionTypes: true, inlineRefs: false }));
ajv.addVocabulary(Object.keys(document)).addSchema(document, "api");
const validatorAt = (pointer) => ajv.getSchema(`api${encodeURI(pointer)}`);

const unseen = new Set([...operations.map(({ id }) => id), ...objects]);

// Notes which schemas a valid value has exercised.
function markSeen(pointer, value) {
  const { $ref, anyOf = [], properties = {}, items, additionalProperties } = at(pointer);
  if (value === null || typeof value !== "object") return;
  unseen.delete(pointer);
  if ($ref) markSeen($ref, value);
  for (const variant of anyOf.map((_, index) => `${pointer}/anyOf/${index}`)) {
    if (validatorAt(variant)(value)) markSeen(variant, value);
  }
  for (const [key, member] of Object.entries(value)) {
    if (items) markSeen(`${pointer}/items`, member);
    else if (Object.hasOwn(properties, key)) markSeen(below(pointer, "properties", key), member);
    else if (additionalProperties) markSeen(`${pointer}/additionalProperties`, member);
  }
}

const hasContent = (value) =>
  value !== null && typeof value === "object" ? Object.values(value).some(hasContent) : value !== null && value !== "";

// A request for which there is no operation must get a problem document.
function responseFor(operation, status) {
  if (!operation) return "#/components/responses/problem";
  return resolved([status, `${status[0]}XX`, "default"].map((key) => below(operation.responses, key)).find(at));
}

// Returns what is wrong with a response, if anything is.
function check(method, path, status, mediaType, body) {
  const operation = operations.find((candidate) => candidate.method === method && candidate.pattern.test(path));
  const response = responseFor(operation, status);
  const { content } = at(response);
  if (!content) return body === "" ? undefined : "it should have no body";

  const listedType = [mediaType, "*/*"].find((type) => type in content);
  if (!listedType) return `it should not be of type ${mediaType}`;

  const pointer = below(response, "content", listedType, "schema");
  const value = listedType.endsWith("json") ? JSON.parse(body) : body;
  const validate = validatorAt(pointer);
  if (!validate(value)) {
    const errors = validate.errors.map(({ instancePath, message, params }) => `${instancePath} ${message} ${params.additionalProperty ?? ""}`.trim());
    return `${[...new Set(errors)].slice(0, 20).join("; ")}, in ${body.slice(0, 2000)}`;
  }
  markSeen(pointer, value);
  if (operation?.successes.includes(status) && hasContent(value)) unseen.delete(operation.id);
}

const lines = responsesText.split("\n").filter(Boolean).map((line) => line.split("\t"));
const mismatches = lines.flatMap(([method, path, status, mediaType, body]) => {
  const problem = check(method, path, status, mediaType, Buffer.from(body, "base64").toString());
  return problem ? [`${method} ${path} ${status}: ${problem}`] : [];
});

const { errors = [] } = await new Validator().validate(JSON.parse(documentText));
console.log(JSON.stringify({ document_errors: [errors].flat(), untyped, mismatches, checked: lines.length, unseen: [...unseen] }));
