import { useLayoutEffect, useState } from "preact/hooks";

/** An observable value that lives outside the component tree. */
export class Store<T> {
  readonly listeners = new Set<() => void>();
  constructor(public value: T) {}

  set(value: T) {
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }
}

/** Returns a store's value, and renders the component again when it changes. */
export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(store.value);
  useLayoutEffect(() => {
    const listener = () => show(store.value);
    store.listeners.add(listener);
    listener();
    return () => void store.listeners.delete(listener);
  }, [store]);
  return store.value;
}
