// The only place that speaks HTTP.
import { href } from "../lib/router";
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
  const body = (await response.json().catch(() => ({}))) as Partial<
    Record<"title" | "detail" | "explanation" | "hint", string>
  >;
  const message = body.detail ?? body.title ?? `The server answered with status ${response.status}`;
  return new Problem(response.status, message, [body.explanation, body.hint].filter(Boolean).join(" "));
}

export async function request<T>(method: string, path: string, body?: object): Promise<T> {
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

/** Calls the SQL function catalog_<name>. */
export const rpc = <T>(name: string, args: object = {}) => request<T>("POST", `rpc/${name}`, args);

/** For catch(): what does not exist is null, and any other failure stays one. */
export function unlessMissing(error: unknown): null {
  if (error instanceof Problem && error.status === 404) return null;
  throw error;
}

export type Filter = Record<string, string>;

export interface Rows<T> {
  rows: T[];
  more: boolean;
}

const PAGE = 1000;

/** The first rows of the view catalog.<name>; by default all of them. */
export async function view<T>(name: string, filter: Filter = {}, most = Infinity): Promise<Rows<T>> {
  const rows: T[] = [];
  let offset: number | null = 0;
  while (offset !== null && rows.length < most) {
    const params = { ...filter, limit: String(Math.min(most - rows.length, PAGE)), offset: String(offset) };
    const page: { rows: T[]; next_offset: number | null } = await request("GET", href(`views/${name}`, params));
    rows.push(...page.rows);
    offset = page.next_offset;
  }
  return { rows, more: offset !== null };
}

/** For a name whose setter would replace a namesake. */
export const exists = async (name: string, filter: Filter) => (await view(name, filter, 1)).rows.length > 0;
