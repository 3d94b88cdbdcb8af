// General hooks: the document's title, debouncing, and the open state of editors.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { setParams, useParam } from "./router";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Catalog`;
  }, [title]);
}

/** Returns the value once it has stayed the same for "delay" milliseconds, and the previous one until then. */
export function useDebounced<T>(value: T, delay: number): T {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), delay);
    return () => clearTimeout(timer);
  }, [value, delay]);
  return debounced;
}

/** Returns an editor's controls. Attach "opener" to the button that opens it, which gets the focus back on closing. */
function useEditorControls(isOpen: boolean, setOpen: (open: boolean) => void) {
  const opener = useRef<HTMLButtonElement>(null);
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (wasOpen.current && !isOpen) opener.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);
  return { isOpen, opener, open: () => setOpen(true), close: () => setOpen(false) };
}

/** The controls of an editor that opens in place. */
export const useEditor = () => useEditorControls(...useState(false));

/**
 * The controls of an editor that fills the page. Its open state is the URL parameter "edit", so it survives a reload.
 */
export const useEditorInUrl = () =>
  useEditorControls(useParam("edit") !== null, (open) => setParams({ edit: open ? "true" : null }));
