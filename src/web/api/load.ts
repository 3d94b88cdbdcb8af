// Reading for components: what was seen before shows at once while it is read again, and a write rereads all that shows.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import {
  asProblem,
  rpc,
  view,
  type Args,
  type Filter,
  type FunctionName,
  type Problem,
  type Result,
  type ViewName,
} from "./client";
import type { Views } from "./generated";
import { session } from "./session";

export interface Loaded<T> {
  data?: T;
  problem?: Problem;
  /** The data is that of an earlier key. */
  stale: boolean;
  retry: () => void;
}

interface Options<T> {
  /** Keep showing the data of the last key until that of the new one is here. */
  keep?: boolean;
  /** Milliseconds until it is read again, or null for never. */
  poll?: (data: T) => number | null;
}

const CACHED = 60;
const RETRY_MS = 5000;
const cache = new Map<string, unknown>();
const underWay = new Map<string, Promise<unknown>>();
const readers = new Set<() => Promise<void>>();

function forget() {
  cache.clear();
  underWay.clear();
}
session.listeners.add(forget);

/** Resolves when the page shows what a write has done. */
export async function refresh() {
  forget();
  await Promise.all([...readers].map((read) => read()));
}

export async function write<Name extends FunctionName>(name: Name, args: Args<Name>): Promise<Result<Name>> {
  const result = await rpc(name, args);
  await refresh();
  return result;
}

/** Rereads all that shows when a polled mark of background work, such as the time of its end, changes. */
export function useRefreshOnChange(mark: string | undefined) {
  const seen = useRef(mark);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== mark) void refresh();
    seen.current = mark;
  }, [mark]);
}

async function shared<T>(key: string, load: () => Promise<T>): Promise<T> {
  const promise = (underWay.get(key) as Promise<T> | undefined) ?? load();
  underWay.set(key, promise);
  try {
    const data = await promise;
    if (underWay.get(key) === promise) {
      cache.delete(key);
      cache.set(key, data);
      for (const oldest of [...cache.keys()].slice(0, -CACHED)) cache.delete(oldest);
    }
    return data;
  } finally {
    if (underWay.get(key) === promise) underWay.delete(key);
  }
}

/** The key names what load() reads. With a null key nothing is read. */
export function useLoad<T>(key: string | null, load: () => Promise<T>, options: Options<T> = {}): Loaded<T> {
  const [state, setState] = useState<{ key?: string; data?: T; problem?: Problem }>({});
  const [attempt, setAttempt] = useState(0);
  const latest = useRef({ load, options });
  latest.current = { load, options };

  useLayoutEffect(() => {
    if (key === null) return;
    let turn = 0;
    let timer: number | undefined;
    const read = async () => {
      const mine = ++turn;
      const { load, options } = latest.current;
      clearTimeout(timer);
      const next = await shared(key, load).then(
        (data) => ({ key, data, wait: options.poll?.(data) }),
        (error: unknown) => ({ key, problem: asProblem(error), wait: options.poll && RETRY_MS }),
      );
      if (mine !== turn) return;
      // A failed rereading leaves the page, and any draft on it, in place, unless the thing itself is gone.
      setState((old) =>
        "problem" in next && next.problem.status !== 404 && old.key === key ? { ...old, ...next } : next,
      );
      if (next.wait != null) timer = setTimeout(() => void read(), next.wait);
    };
    readers.add(read);
    void read();
    return () => {
      turn++;
      clearTimeout(timer);
      readers.delete(read);
    };
  }, [key, attempt]);

  const retry = () => {
    setState({ ...state, problem: undefined });
    setAttempt(attempt + 1);
  };
  if (state.key === key) return { data: state.data, problem: state.problem, stale: false, retry };
  if (key !== null && cache.has(key)) return { data: cache.get(key) as T, stale: false, retry };
  return { data: options.keep ? state.data : undefined, stale: true, retry };
}

/** With null arguments nothing is called. */
export const useRpc = <Name extends FunctionName>(
  name: Name,
  args: Args<Name> | null,
  options?: Options<Result<Name>>,
) => useLoad(args && JSON.stringify([name, args]), () => rpc(name, args as Args<Name>), options);

/** All the rows of a view. */
export const useView = <Name extends ViewName>(name: Name, filter?: Filter<Name>, options?: Options<Views[Name][]>) =>
  useLoad(JSON.stringify(["view", name, filter]), async () => (await view(name, filter)).rows, options);

/** Undefined until it is known, so that a page can wait and never show the wrong controls first. */
export function useMay(capability: "curate" | "profile", ref?: string) {
  const { data, problem } = useRpc("may", { capability, ref });
  return data ?? (problem && false);
}
