// The typed client of the REST API. Every API request of the portal is made here.
import { href } from "../lib/router";
import type { Functions, Problem as ProblemDocument, StartImport, Views } from "./generated";
import { session, signOut } from "./session";

/** An error to show to the user. Its status is an HTTP status code, or 0 if none applies. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly hint = "",
  ) {
    super(message);
  }
}

export const asProblem = (error: unknown) =>
  error instanceof Problem ? error : new Problem(0, error instanceof Error ? error.message : String(error));

/** Converts an error response, whose body is normally a JSON problem document. */
async function problemOf(response: Response): Promise<Problem> {
  const body = (await response.json().catch(() => ({}))) as Partial<ProblemDocument>;
  const message = body.detail ?? body.title ?? `The server answered with status ${response.status}`;
  return new Problem(response.status, message, body.hint);
}

/** The second argument of JSON.parse. "source" is the text of a number or another simple value. */
export type Reviver = (key: string, value: unknown, context?: { source?: string }) => unknown;

/** Sends a request with the session's token and returns its JSON body. A failure is thrown as a Problem. */
async function request<T>(method: string, path: string, body?: object, reviver?: Reviver): Promise<T> {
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
  // Sign out if the token was refused, unless the user has signed in with another since the request was sent.
  if (response.status === 401 && token === session.value.token) signOut(true);
  if (!response.ok) throw await problemOf(response);
  return JSON.parse(await response.text(), reviver) as T;
}

export type FunctionName = keyof Functions;
export type Result<Name extends FunctionName> = Functions[Name]["result"];

/** The arguments of an SQL function. Any may be null, and an optional one then takes its default. */
export type Args<Name extends FunctionName> = {
  [Key in keyof Functions[Name]["args"]]: Functions[Name]["args"][Key] | null;
};

/** Calls the SQL function catalog_<name>. */
export const rpc = <Name extends FunctionName>(name: Name, args: Args<Name>, reviver?: Reviver) =>
  request<Result<Name>>("POST", `rpc/${name}`, args, reviver);

export const startImport = (args: StartImport["args"]) =>
  request<StartImport["result"]>("POST", "admin/catalog/imports", args);

/** A handler for catch() that turns a 404 into null and rethrows any other error. */
export function nullIfNotFound(error: unknown): null {
  if (error instanceof Problem && error.status === 404) return null;
  throw error;
}

export type ViewName = keyof Views;

type ColumnName<Name extends ViewName> = keyof Views[Name] & string;

/**
 * Selects the rows of a view whose columns equal the given values, or one of a list of values. "order" names the column
 * to sort by.
 */
export type Filter<Name extends ViewName> = { [Column in ColumnName<Name>]?: string | string[] } & {
  order?: ColumnName<Name> | `${ColumnName<Name>}.desc`;
};

export interface Rows<T> {
  rows: T[];
  /** Where the view's further rows begin, or null if it has none. */
  cursor: string | null;
}

const PAGE_SIZE = 1000;

/**
 * Reads up to maxRows rows of the view catalog.<name>, with one request for each page. To go on after an earlier result,
 * pass its cursor.
 */
export async function view<Name extends ViewName>(
  name: Name,
  filter?: Filter<Name>,
  maxRows = Infinity,
  cursor: string | null = null,
): Promise<Rows<Views[Name]>> {
  const rows: Views[Name][] = [];
  do {
    const params = { ...filter, limit: String(Math.min(maxRows - rows.length, PAGE_SIZE)), from_cursor: cursor ?? "" };
    const page: { rows: Views[Name][]; next_cursor: string | null } = await request(
      "GET",
      href(`views/${name}`, params),
    );
    rows.push(...page.rows);
    cursor = page.next_cursor;
  } while (cursor !== null && rows.length < maxRows);
  return { rows, cursor };
}

/** Returns whether any row of the view matches the filter. */
export const exists = async <Name extends ViewName>(name: Name, filter: Filter<Name>) =>
  (await view(name, filter, 1)).rows.length > 0;
