// Hooks that load data for components. Cached data is shown at once while it is loaded again in the background. After a
// write, the cache is cleared and all data on the screen is reloaded.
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

/** The state of a load. Both data and problem are set if a reload failed after an earlier success. */
export interface Loaded<T> {
  data?: T;
  problem?: Problem;
  /** True until there is a result for the current key. Any data then belongs to the previous key. */
  stale: boolean;
  retry: () => void;
}

interface Options<T> {
  /** Keep returning the previous key's data until the new key's has arrived. */
  keepPrevious?: boolean;
  /** Returns the milliseconds to wait before loading again, or null to stop polling. */
  poll?: (data: T) => number | null;
}

const CACHE_SIZE = 60;
/** How long a polling load waits after a failure. */
const RETRY_MS = 5000;
const cache = new Map<string, unknown>();
const inFlight = new Map<string, Promise<unknown>>();
/** The reload function of each mounted useLoad. */
const reloaders = new Set<() => Promise<void>>();

function clearCache() {
  cache.clear();
  inFlight.clear();
}
// One role must never be shown data that was loaded for another.
session.listeners.add(clearCache);

/** Clears the cache and reloads all data on the screen. Resolves when every reload has ended. */
export async function refresh() {
  clearCache();
  await Promise.all([...reloaders].map((read) => read()));
}

/** Calls an SQL function that changes something, then reloads all data on the screen. */
export async function write<Name extends FunctionName>(name: Name, args: Args<Name>): Promise<Result<Name>> {
  const result = await rpc(name, args);
  await refresh();
  return result;
}

/**
 * Reloads all data on the screen whenever the marker changes. Pass a polled value that changes when background work
 * ends, such as its end time, or undefined while that is loading.
 */
export function useRefreshOnChange(marker: string | undefined) {
  const previous = useRef(marker);
  useEffect(() => {
    if (previous.current !== undefined && previous.current !== marker) void refresh();
    previous.current = marker;
  }, [marker]);
}

/** Runs load() and caches its result, evicting the oldest entries. Concurrent calls with one key share one request. */
async function loadAndCache<T>(key: string, load: () => Promise<T>): Promise<T> {
  const promise = (inFlight.get(key) as Promise<T> | undefined) ?? load();
  inFlight.set(key, promise);
  try {
    const data = await promise;
    // If the cache was cleared meanwhile, this result may be out of date and is not cached.
    if (inFlight.get(key) === promise) {
      cache.delete(key);
      cache.set(key, data);
      for (const oldest of [...cache.keys()].slice(0, -CACHE_SIZE)) cache.delete(oldest);
    }
    return data;
  } finally {
    if (inFlight.get(key) === promise) inFlight.delete(key);
  }
}

/**
 * Runs load() on mount, when the key changes and after each write. The key is the cache key, so it must include
 * everything that the result depends on. With a null key nothing is loaded.
 */
export function useLoad<T>(key: string | null, load: () => Promise<T>, options: Options<T> = {}): Loaded<T> {
  const [state, setState] = useState<{ key?: string; data?: T; problem?: Problem }>({});
  const [attempt, setAttempt] = useState(0);
  const latest = useRef({ load, options });
  latest.current = { load, options };

  useLayoutEffect(() => {
    if (key === null) return;
    // Requests are numbered so that a response is ignored once a newer request has started or the effect has ended.
    let lastRequest = 0;
    let timer: number | undefined;
    const read = async () => {
      const thisRequest = ++lastRequest;
      const { load, options } = latest.current;
      clearTimeout(timer);
      const next = await loadAndCache(key, load).then(
        (data) => ({ key, data, wait: options.poll?.(data) }),
        (error: unknown) => ({ key, problem: asProblem(error), wait: options.poll && RETRY_MS }),
      );
      if (thisRequest !== lastRequest) return;
      // If a reload fails, keep the old data so that the page and any unsaved form stay. A 404 discards it.
      setState((old) =>
        "problem" in next && next.problem.status !== 404 && old.key === key ? { ...old, ...next } : next,
      );
      if (next.wait != null) timer = setTimeout(() => void read(), next.wait);
    };
    reloaders.add(read);
    void read();
    return () => {
      lastRequest++;
      clearTimeout(timer);
      reloaders.delete(read);
    };
  }, [key, attempt]);

  const retry = () => {
    setState({ ...state, problem: undefined });
    setAttempt(attempt + 1);
  };
  if (state.key === key) return { data: state.data, problem: state.problem, stale: false, retry };
  if (key !== null && cache.has(key)) return { data: cache.get(key) as T, stale: false, retry };
  return { data: options.keepPrevious ? state.data : undefined, stale: true, retry };
}

/** Loads the result of the SQL function catalog_<name>. With null arguments nothing is called. */
export const useRpc = <Name extends FunctionName>(
  name: Name,
  args: Args<Name> | null,
  options?: Options<Result<Name>>,
) => useLoad(args && JSON.stringify([name, args]), () => rpc(name, args as Args<Name>), options);

/** Loads all rows of a view that match the filter. */
export const useView = <Name extends ViewName>(name: Name, filter?: Filter<Name>, options?: Options<Views[Name][]>) =>
  useLoad(JSON.stringify(["view", name, filter]), async () => (await view(name, filter)).rows, options);

/**
 * Returns whether the caller has a capability, or false if the check fails. It is undefined while loading, so that a
 * page can wait instead of briefly showing the wrong controls.
 */
export function useCapability(capability: "curate" | "profile", ref?: string) {
  const { data, problem } = useRpc("may", { capability, ref });
  return data ?? (problem && false);
}
