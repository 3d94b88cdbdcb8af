import { ChevronLeft, ChevronRight } from "lucide-preact";
import { count } from "../lib/format";
import { hrefWith, navigate, useParam } from "../lib/router";
import { Button } from "./Button";

/** The page in the address, from 1, or null. */
export function usePage(): number | null {
  const page = Number(useParam("page"));
  return Number.isSafeInteger(page) && page > 0 ? page : null;
}

export function Pager({ page, size, total }: { page: number; size: number; total: number }) {
  if (total <= size && page === 1) return null;
  const turn = (to: number) => {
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
        onClick={() => turn(Math.min(page - 1, Math.ceil(total / size)))}
      />
      <Button icon={ChevronRight} label="Next page" disabled={page * size >= total} onClick={() => turn(page + 1)} />
    </nav>
  );
}

/** One page of a list that is all here. Until the address names a page, it is that of the item at the index. */
export function useSlice<T>(items: T[], size: number, index = 0) {
  const wanted = usePage() ?? Math.floor(Math.max(index, 0) / size) + 1;
  const page = Math.min(wanted, Math.max(Math.ceil(items.length / size), 1));
  return {
    shown: items.slice((page - 1) * size, page * size),
    pager: <Pager page={page} size={size} total={items.length} />,
  };
}
