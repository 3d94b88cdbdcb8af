import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { setParams, useParam } from "./router";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Catalog`;
  }, [title]);
}

/** The value, once it has stopped changing. */
export function useSettled<T>(value: T, delay: number): T {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => settle(value), delay);
    return () => clearTimeout(timer);
  }, [value, delay]);
  return settled;
}

/** When an editor closes, the focus returns to the button that opened it. */
function useOpener(isOpen: boolean, setOpen: (open: boolean) => void) {
  const opener = useRef<HTMLButtonElement>(null);
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (wasOpen.current && !isOpen) opener.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);
  return { isOpen, opener, open: () => setOpen(true), close: () => setOpen(false) };
}

/** An editor that opens in place. */
export const useEditor = () => useOpener(...useState(false));

/** An editor that takes the whole page, and so has an address. */
export const useEditorInAddress = () =>
  useOpener(useParam("edit") !== null, (open) => setParams({ edit: open ? "true" : null }));
