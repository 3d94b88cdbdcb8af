// Parses references, to show them and link to them. Nothing is validated here; the server does that.
import { href, type Params } from "./router";

/** The parts of a reference. Only something in a connection has a kind, a connection and a non-empty path. */
export interface Ref {
  entity: string;
  name: string;
  kind?: string;
  connection?: string;
  path: string[];
}

const split = (text: string, part: RegExp) => text.match(part) ?? [];
/**
 * Strips ASCII white space and quotes. trim() would also strip a no-break space, which the server treats as part of a
 * name.
 */
const unquote = (part: string) =>
  part.replace(/^[ \t\n\r]+|[ \t\n\r]+$/g, "").replace(/^"(.*)"$/s, (_, inner: string) => inner.replaceAll('""', '"'));
const quote = (part: string) => (/[.,()"]|^\s|\s$/.test(part) ? `"${part.replaceAll('"', '""')}"` : part);

export function parseRef(text: string): Ref {
  const [, entity = "", rest = text] = /^mcp:(\w+):(.*)$/s.exec(text) ?? [];
  if (!rest.startsWith("(")) return { entity, name: unquote(rest), path: [] };

  const [kind = "", connection = "", dotted = "", column] = split(rest.slice(1, -1), /(?:"[^"]*"|[^",])+/g);
  const path = entity === "schema_document" ? [unquote(dotted)] : split(dotted, /(?:"[^"]*"|[^".])+/g).map(unquote);
  const name = column === undefined ? (path.at(-1) ?? "") : unquote(column);
  return { entity, name, kind: unquote(kind), connection: unquote(connection), path };
}

/** Returns a path as a dotted name. */
export const pathText = (path: string[]) => path.map(quote).join(".");

function print(entity: string, { kind = "", connection = "" }: Ref, path: string[]) {
  return `mcp:${entity}:(${quote(kind)},${quote(connection)},${pathText(path)})`;
}

/** Returns the references of the spaces that contain a dataset or a space, outermost first. */
export function parentSpaces(text: string): string[] {
  const ref = parseRef(text);
  return ref.path.slice(0, -1).map((_, depth) => print("space", ref, ref.path.slice(0, depth + 1)));
}

/** Returns the reference of a column's dataset. Any other reference is returned as it is. */
export function withoutColumn(text: string): string {
  const ref = parseRef(text);
  return ref.entity === "column" ? print("dataset", ref, ref.path) : text;
}

export const columnRef = (dataset: string, name: string) =>
  `${dataset.replace("mcp:dataset:", "mcp:column:").slice(0, -1)},${quote(name)})`;

export const tagRef = (name: string) => `mcp:tag:${quote(name)}`;

/** Returns the URL of an entity's page. For a column, that is its dataset's page with the column open. */
export function refHref(text: string, params: Params = {}): string {
  const { entity, name } = parseRef(text);
  return href("/view", { ref: withoutColumn(text), column: entity === "column" ? name : null, ...params });
}

/** Returns a short label, such as schema.table for a dataset or table.column for a column. */
export function refLabel(text: string): string {
  const { entity, name, path } = parseRef(text);
  if (entity === "column") return `${path.at(-1) ?? ""}.${name}`;
  if (entity === "call" || entity === "insight" || entity === "memory") return `${entity} ${name}`;
  return entity === "dataset" ? path.slice(-2).join(".") : name;
}

/** Returns the connection and path that contain an entity, or its type if it is not in a connection. */
export function refLocation(text: string): string {
  const { entity, connection, path } = parseRef(text);
  if (connection === undefined) return entity.replaceAll("_", " ");
  return [connection, (entity === "column" ? path : path.slice(0, -1)).join(".")].filter(Boolean).join(" · ");
}
