import { SearchX, SlidersHorizontal } from "lucide-preact";
import { useState } from "preact/hooks";
import { useCaller } from "../api/caller";
import { useRpc } from "../api/load";
import { plural } from "../lib/format";
import { useDebounced, useTitle } from "../lib/hooks";
import { href, useUrl } from "../lib/router";
import { AsyncContent } from "../ui/AsyncContent";
import { EmptyState } from "../ui/EmptyState";
import { Pager, usePage } from "../ui/Pager";
import { Facets } from "./Facets";
import { HitRow } from "./HitRow";
import { moveAmongHits } from "./keyboard";
import { facetNames } from "./facetNames";

const PAGE_SIZE = 20;
/** How long typing must pause before a search is sent. */
const DEBOUNCE_MS = 60;

function filtersOf(params: URLSearchParams) {
  const chosen = facetNames.filter((name) => params.has(name)).map((name) => [name, params.getAll(name)] as const);
  return { ...Object.fromEntries(chosen), ...(params.has("removed") && { removed: true }) };
}

/** Explains which looser kind of matching the server used. */
function fallbackNote(fallback: string, corrections: string[]) {
  if (corrections.length > 0) return `No exact match. Searched for “${corrections.join("”, “")}” instead.`;
  return fallback === "prefix"
    ? "Matching the beginnings of words."
    : "Nothing has all of these words. These have some.";
}

function NoHits({ narrowed }: { narrowed: boolean }) {
  const { admin } = useCaller();
  if (narrowed)
    return (
      <EmptyState icon={SearchX} title="Nothing matches">
        Try other words, or fewer filters.
      </EmptyState>
    );
  return (
    <EmptyState icon={SearchX} title="There is nothing to show yet">
      {admin ? (
        <>
          <a href="/admin/connections">Add a connection</a> to fill the catalog.
        </>
      ) : (
        "An administrator decides which connections you may see."
      )}
    </EmptyState>
  );
}

export function SearchPage() {
  const { searchParams } = useUrl();
  const typed = searchParams.get("q") ?? "";
  const query = useDebounced(typed, DEBOUNCE_MS);
  const page = usePage() ?? 1;
  const filters = filtersOf(searchParams);
  const filtered = Object.keys(filters).length > 0;
  const [filtersOpen, setFiltersOpen] = useState(false);
  const loaded = useRpc(
    "search",
    { query, filters: { class: "*", ...filters }, max_results: PAGE_SIZE, skip: (page - 1) * PAGE_SIZE },
    { keepPrevious: true },
  );
  useTitle(query || "Search");

  return (
    <div class={filtersOpen ? "search filters-open" : "search"} aria-busy={loaded.stale || query !== typed} data-paged>
      <header class="row">
        <h1>{query || filtered ? "Search" : "Everything"}</h1>
        <span class="muted grow" role="status">
          {loaded.data && plural(loaded.data.total, "result")}
        </span>
        {filtered && <a href={href("/", { q: typed })}>Clear filters</a>}
        <button
          type="button"
          class="button narrow-only"
          aria-expanded={filtersOpen}
          onClick={() => setFiltersOpen(!filtersOpen)}
        >
          <SlidersHorizontal />
          Filters
        </button>
      </header>
      <div class="stack compact results">
        <AsyncContent loaded={loaded}>
          {({ results, total, fallback, corrections }) => (
            <>
              {fallback && total > 0 && <p class="muted">{fallbackNote(fallback, Object.values(corrections))}</p>}
              {total === 0 ? (
                <NoHits narrowed={query !== "" || filtered} />
              ) : (
                <ul aria-label="Results" onKeyDown={moveAmongHits}>
                  {results.map((hit) => (
                    <HitRow key={hit.ref} hit={hit} />
                  ))}
                </ul>
              )}
              <Pager page={page} size={PAGE_SIZE} total={total} />
            </>
          )}
        </AsyncContent>
      </div>
      <section class="facets" aria-label="Filters">
        <Facets facets={loaded.data?.facets} />
      </section>
    </div>
  );
}
