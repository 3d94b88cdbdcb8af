import { ChevronLeft, ChevronRight } from "lucide-preact";
import { count } from "../lib/format";
import { hrefWith, navigate, useParam } from "../lib/router";
import { Button } from "./Button";

/** Returns the page number in the URL, counted from 1, or null if there is no valid one. */
export function usePage(): number | null {
  const page = Number(useParam("page"));
  return Number.isSafeInteger(page) && page > 0 ? page : null;
}

/** The previous and next buttons of a list. They scroll to the element that has the attribute data-paged. */
export function Pager({ page, size, total }: { page: number; size: number; total: number }) {
  if (total <= size && page === 1) return null;
  const goToPage = (to: number) => {
    navigate(hrefWith({ page: String(to) }));
    document.querySelector("[data-paged]")?.scrollIntoView();
  };
  return (
    <nav class="pager" aria-label="Pages of the list">
      <span class="muted">
        {count(Math.min((page - 1) * size + 1, total))}–{count(Math.min(page * size, total))} of {count(total)}
      </span>
      <Button
        icon={ChevronLeft}
        label="Previous page"
        disabled={page === 1}
        onClick={() => goToPage(Math.min(page - 1, Math.ceil(total / size)))}
      />
      <Button
        icon={ChevronRight}
        label="Next page"
        disabled={page * size >= total}
        onClick={() => goToPage(page + 1)}
      />
    </nav>
  );
}

/**
 * Returns the current page of an array, and its pager. If the URL names no page, it shows the one with items[index].
 */
export function usePagination<T>(items: T[], size: number, index = 0) {
  const wanted = usePage() ?? Math.floor(Math.max(index, 0) / size) + 1;
  const page = Math.min(wanted, Math.max(Math.ceil(items.length / size), 1));
  return {
    shown: items.slice((page - 1) * size, page * size),
    pager: <Pager page={page} size={size} total={items.length} />,
  };
}
