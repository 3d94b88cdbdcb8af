import { Search } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { href, navigate, setParams, useUrl } from "../lib/router";
import { focusHit } from "./keyboard";

/** Returns whether the key is a search shortcut: Ctrl+K or Cmd+K, or "/" outside a form field. */
function opensSearch(event: KeyboardEvent) {
  if (event.key === "k" && (event.metaKey || event.ctrlKey)) return true;
  return event.key === "/" && !(event.target instanceof Element && event.target.matches("input, textarea, select"));
}

/** The search field in the top bar. Its text is the URL parameter "q", and typing opens the search page. */
export function SearchBox() {
  const { pathname, searchParams } = useUrl();
  const input = useRef<HTMLInputElement>(null);
  const searching = pathname === "/";

  useEffect(() => {
    const listen = (event: KeyboardEvent) => {
      if (!opensSearch(event)) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);

  const type = (q: string) => (searching ? setParams({ q, page: null }) : navigate(href("/", { q })));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    focusHit(1);
  };

  return (
    <div class="search-box" role="search">
      <Search />
      <input
        ref={input}
        id="search"
        type="search"
        aria-label="Search the catalog"
        placeholder="Search tables, columns, terms and pages"
        autocomplete="off"
        spellcheck={false}
        value={searching ? (searchParams.get("q") ?? "") : ""}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <kbd aria-hidden="true">/</kbd>
    </div>
  );
}
