// The address is the state of a page, so that every state can be shared and returned to.
import { Store, useStore } from "./store";

export type Params = Record<string, string | string[] | null | undefined>;

const here = () => new URL(location.pathname + location.search, location.origin);
const address = new Store(here());

export const useAddress = () => useStore(address);
export const useParam = (name: string) => useAddress().searchParams.get(name);

/** An address with these parameters set, or removed if they are empty. A reference stays legible in it. */
export function href(path: string, params: Params, base = ""): string {
  const query = new URLSearchParams(base);
  for (const [name, value] of Object.entries(params)) {
    query.delete(name);
    for (const item of [value ?? []].flat()) if (item !== "") query.append(name, item);
  }
  const text = query.toString().replace(/%(3A|28|29|2C)/g, decodeURIComponent);
  return text ? `${path}?${text}` : path;
}

export const hrefWith = (params: Params) => href(location.pathname, params, location.search);

/** What names the page, as opposed to a state of it. */
export const pageOf = (url: URL) => `${url.pathname} ${url.searchParams.get("ref") ?? ""}`;

export function navigate(to: string, replace = false) {
  const before = pageOf(address.value);
  history[replace ? "replaceState" : "pushState"](null, "", to);
  address.set(here());
  if (pageOf(address.value) !== before) scrollTo(0, 0);
}

export const setParams = (params: Params) => navigate(hrefWith(params), true);

function follow(event: MouseEvent) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || link.origin !== location.origin || link.target || link.hash || link.hasAttribute("download")) return;
  if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  navigate(link.href, link.href === location.href);
}

export function watchNavigation() {
  addEventListener("popstate", () => address.set(here()));
  addEventListener("click", follow);
}
