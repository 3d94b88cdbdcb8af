// Helpers that set up test data and check what was stored, through psql instead of the portal.
import { execFileSync } from "node:child_process";

function literal(value: unknown) {
  return `'${(typeof value === "string" ? value : JSON.stringify(value)).replaceAll("'", "''")}'`;
}

/**
 * A template tag that runs SQL and returns psql's output. Each value is quoted as a literal, and objects become JSON.
 */
export function sql(parts: TemplateStringsArray, ...values: unknown[]): string {
  const input = String.raw({ raw: parts }, ...values.map(literal));
  return execFileSync("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1"], { input, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** Returns the reference of a dataset in the example shop, given as schema.table. */
export const shopRef = (path: string) => `mcp:dataset:(postgres,shop,shop.${path})`;

/** Registers a table, and returns its reference. */
export function registerTable(path: string[], columns = ["id", "amount"], connection = "lab") {
  sql`SELECT catalog_register(${connection}, ${{ path, columns: columns.map((name) => ({ name, type: "integer" })) }})`;
  return sql`SELECT mcp_dataset('registered', ${connection}, ARRAY(SELECT jsonb_array_elements_text(${path})))`;
}

export const addEdge = (from: string, to: string) => sql`SELECT catalog_add_edge(${from}, ${to})`;

/** Applies curation changes, and returns the id of their changeset. */
export const apply = (ref: string, ...changes: object[]) =>
  sql`SELECT catalog_apply(${ref}, ${changes}) ->> 'changeset_id'`;

export const describeAs = (detail: string) => ({ change_type: "update_description", detail });

export const define = (entity: string, definition: object) => sql`SELECT catalog_define(${entity}, ${definition})`;

/** Returns the current value of each of an entity's aspects, by name. */
export const aspectsOf = (ref: string): unknown =>
  JSON.parse(sql`SELECT coalesce(jsonb_object_agg(aspect, value), '{}') FROM catalog.aspects WHERE ref = ${ref}`);
