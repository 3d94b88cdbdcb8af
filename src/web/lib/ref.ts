// Reads references for display. The server alone decides whether one is valid.
import { href, type Params } from "./router";

export interface Ref {
  entity: string;
  name: string;
  kind?: string;
  connection?: string;
  path: string[];
}

const split = (text: string, part: RegExp) => text.match(part) ?? [];
// Not trim(): to the server, a no-break space is part of a name.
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

function print(entity: string, { kind = "", connection = "" }: Ref, path: string[]) {
  return `mcp:${entity}:(${quote(kind)},${quote(connection)},${path.map(quote).join(".")})`;
}

/** The spaces above a dataset or a space, outermost first. */
export function spacesAbove(text: string): string[] {
  const ref = parseRef(text);
  return ref.path.slice(0, -1).map((_, depth) => print("space", ref, ref.path.slice(0, depth + 1)));
}

/** A column's dataset; any other reference as it is. */
export function withoutColumn(text: string): string {
  const ref = parseRef(text);
  return ref.entity === "column" ? print("dataset", ref, ref.path) : text;
}

export const tagRef = (name: string) => `mcp:tag:${quote(name)}`;

/** A column has no page of its own: it is open on its dataset's. */
export function refHref(text: string, params: Params = {}): string {
  const { entity, name } = parseRef(text);
  return href("/view", { ref: withoutColumn(text), column: entity === "column" ? name : null, ...params });
}

/** Short, but enough to tell it from its namesakes nearby. */
export function refLabel(text: string): string {
  const { entity, name, path } = parseRef(text);
  if (entity === "column") return `${path.at(-1) ?? ""}.${name}`;
  if (entity === "call" || entity === "insight" || entity === "memory") return `${entity} ${name}`;
  return entity === "dataset" ? path.slice(-2).join(".") : name;
}

/** Where it lies: the connection, and the path above it. */
export function refPlace(text: string): string {
  const { entity, connection, path } = parseRef(text);
  if (connection === undefined) return entity.replaceAll("_", " ");
  return [connection, (entity === "column" ? path : path.slice(0, -1)).join(".")].filter(Boolean).join(" · ");
}
