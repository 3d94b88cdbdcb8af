import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { view, type Filter, type Rows, type ViewName } from "../api/client";
import type { Views } from "../api/generated";
import { useLoad } from "../api/load";
import { AsyncContent } from "./AsyncContent";
import { ShowMore } from "./ExpandableList";

interface Props<Name extends ViewName> {
  /** The name of the view in the schema catalog. */
  of: Name;
  filter?: Filter<Name>;
  /** How many rows are loaded at first, and how many each "Show more" adds. */
  step?: number;
  /** Returns the milliseconds to wait before loading again, or null to stop polling. */
  poll?: (rows: Views[Name][]) => number | null;
  empty: ComponentChildren;
  children: (rows: Views[Name][]) => ComponentChildren;
}

/** Loads the first rows of an SQL view, and more on request. It also shows the loading, error and empty states. */
export function ViewRows<Name extends ViewName>({ of, filter, step = 100, poll, empty, children }: Props<Name>) {
  const [limit, setLimit] = useState(step);
  const list = JSON.stringify(["listing", of, filter]);
  // "Show more" leaves the shown rows here, so that the next load asks only for those after them. A later load, as after
  // a write, reads them all again.
  const continued = useRef<{ list: string; shown: Rows<Views[Name]> } | null>(null);
  const load = async () => {
    const shown = continued.current?.list === list ? continued.current.shown : { rows: [], cursor: null };
    continued.current = null;
    const { rows, cursor } = await view(of, filter, limit - shown.rows.length, shown.cursor);
    return { rows: [...shown.rows, ...rows], cursor };
  };
  const showMore = (shown: Rows<Views[Name]>) => {
    continued.current = loaded.stale ? null : { list, shown };
    setLimit(limit + step);
  };
  const loaded = useLoad(`${list} ${limit}`, load, {
    keepPrevious: true,
    poll: poll && (({ rows }) => poll(rows)),
  });
  return (
    <AsyncContent loaded={loaded}>
      {(shown) => (
        <div class="stack compact">
          {shown.rows.length === 0 ? empty : children(shown.rows)}
          {shown.cursor !== null && <ShowMore onClick={() => showMore(shown)} />}
        </div>
      )}
    </AsyncContent>
  );
}
