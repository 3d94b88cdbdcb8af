// Client-side routing. A page keeps its state in the URL, so that any state can be linked to and reloaded.
import { Store, useStore } from "./store";

export type Params = Record<string, string | string[] | null | undefined>;

const readUrl = () => new URL(location.pathname + location.search, location.origin);
const currentUrl = new Store(readUrl());

export const useUrl = () => useStore(currentUrl);
export const useParam = (name: string) => useUrl().searchParams.get(name);

/**
 * Builds a URL by setting the parameters on the query string "base". An empty value removes its parameter. Colons,
 * parentheses and commas are left unescaped, so that references stay readable.
 */
export function href(path: string, params: Params, base = ""): string {
  const query = new URLSearchParams(base);
  for (const [name, value] of Object.entries(params)) {
    query.delete(name);
    for (const item of [value ?? []].flat()) if (item !== "") query.append(name, item);
  }
  const text = query.toString().replace(/%(3A|28|29|2C)/g, decodeURIComponent);
  return text ? `${path}?${text}` : path;
}

/** Returns the current URL with these parameters changed. */
export const hrefWith = (params: Params) => href(location.pathname, params, location.search);

/** Identifies a page by its path and reference. Other parameters, such as the tab, are only state within a page. */
export const pageKey = (url: URL) => `${url.pathname} ${url.searchParams.get("ref") ?? ""}`;

export function navigate(to: string, replace = false) {
  const before = pageKey(currentUrl.value);
  history[replace ? "replaceState" : "pushState"](null, "", to);
  currentUrl.set(readUrl());
  if (pageKey(currentUrl.value) !== before) scrollTo(0, 0);
}

/** Changes parameters of the current URL without adding a history entry. */
export const setParams = (params: Params) => navigate(hrefWith(params), true);

/** Handles a plain click on a link within the portal without a page load. Other clicks are left to the browser. */
function followLink(event: MouseEvent) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || link.origin !== location.origin || link.target || link.hash || link.hasAttribute("download")) return;
  if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  navigate(link.href, link.href === location.href);
}

export function watchNavigation() {
  addEventListener("popstate", () => currentUrl.set(readUrl()));
  addEventListener("click", followLink);
}
