// The only place that speaks HTTP.
import { href } from "../lib/router";
import type { Functions, Problem as ProblemDocument, StartImport, Views } from "./generated";
import { session, signOut } from "./session";

export class Problem extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly advice = "",
  ) {
    super(message);
  }
}

export const asProblem = (error: unknown) =>
  error instanceof Problem ? error : new Problem(0, error instanceof Error ? error.message : String(error));

async function problemOf(response: Response): Promise<Problem> {
  const body = (await response.json().catch(() => ({}))) as Partial<ProblemDocument>;
  const message = body.detail ?? body.title ?? `The server answered with status ${response.status}`;
  return new Problem(response.status, message, body.hint);
}

async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const { token } = session.value;
  const response = await fetch(`/api/v1/${path}`, {
    method,
    headers: {
      Authorization: `Bearer ${encodeURIComponent(token ?? "")}`,
      ...(body && { "Content-Type": "application/json" }),
    },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Problem(0, "The server cannot be reached", "Check your connection, then try again.");
  });
  if (response.status === 401 && token === session.value.token) signOut(true);
  if (!response.ok) throw await problemOf(response);
  return (await response.json()) as T;
}

export type FunctionName = keyof Functions;
export type Result<Name extends FunctionName> = Functions[Name]["result"];

/** Any argument may be null: an optional one then takes its default. */
export type Args<Name extends FunctionName> = {
  [Key in keyof Functions[Name]["args"]]: Functions[Name]["args"][Key] | null;
};

/** Calls the SQL function catalog_<name>. */
export const rpc = <Name extends FunctionName>(name: Name, args: Args<Name>) =>
  request<Result<Name>>("POST", `rpc/${name}`, args);

export const startImport = (args: StartImport["args"]) =>
  request<StartImport["result"]>("POST", "admin/catalog/imports", args);

/** For catch(): what does not exist is null, and any other failure stays one. */
export function unlessMissing(error: unknown): null {
  if (error instanceof Problem && error.status === 404) return null;
  throw error;
}

export type ViewName = keyof Views;

type ColumnName<Name extends ViewName> = keyof Views[Name] & string;

/** The values that a view's columns must have, and the column to sort by. */
export type Filter<Name extends ViewName> = { [Column in ColumnName<Name>]?: string } & {
  order?: ColumnName<Name> | `${ColumnName<Name>}.desc`;
};

export interface Rows<T> {
  rows: T[];
  more: boolean;
}

const PAGE = 1000;

/** The first rows of the view catalog.<name>; by default all of them. */
export async function view<Name extends ViewName>(
  name: Name,
  filter?: Filter<Name>,
  most = Infinity,
): Promise<Rows<Views[Name]>> {
  const rows: Views[Name][] = [];
  let offset: number | null = 0;
  while (offset !== null && rows.length < most) {
    const params = { ...filter, limit: String(Math.min(most - rows.length, PAGE)), offset: String(offset) };
    const page: { rows: Views[Name][]; next_offset: number | null } = await request(
      "GET",
      href(`views/${name}`, params),
    );
    rows.push(...page.rows);
    offset = page.next_offset;
  }
  return { rows, more: offset !== null };
}

/** For a name whose setter would replace a namesake. */
export const exists = async <Name extends ViewName>(name: Name, filter: Filter<Name>) =>
  (await view(name, filter, 1)).rows.length > 0;
