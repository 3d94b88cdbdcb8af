// Setting a scene, and checking what was stored, without the portal.
import { execFileSync } from "node:child_process";

function literal(value: unknown) {
  return `'${(typeof value === "string" ? value : JSON.stringify(value)).replaceAll("'", "''")}'`;
}

/** What psql prints. Each value becomes a literal, and an object goes as JSON. */
export function sql(parts: TemplateStringsArray, ...values: unknown[]): string {
  const input = String.raw({ raw: parts }, ...values.map(literal));
  return execFileSync("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1"], { input, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export const shop = (path: string) => `mcp:dataset:(postgres,shop,shop.${path})`;

/** Registers a table, and returns its reference. */
export function table(path: string[], columns = ["id", "amount"], connection = "lab") {
  sql`SELECT catalog_register(${connection}, ${{ path, columns: columns.map((name) => ({ name, type: "integer" })) }})`;
  return sql`SELECT mcp_dataset('registered', ${connection}, ARRAY(SELECT jsonb_array_elements_text(${path})))`;
}

export const apply = (ref: string, ...changes: object[]) =>
  sql`SELECT catalog_apply(${ref}, ${changes}) ->> 'changeset_id'`;

export const describeAs = (detail: string) => ({ change_type: "update_description", detail });

export const define = (entity: string, definition: object) => sql`SELECT catalog_define(${entity}, ${definition})`;

/** The present value of each aspect. */
export const aspectsOf = (ref: string): unknown =>
  JSON.parse(sql`SELECT coalesce(jsonb_object_agg(aspect, value), '{}') FROM catalog.aspects WHERE ref = ${ref}`);
