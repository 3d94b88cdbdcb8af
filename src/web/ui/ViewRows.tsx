import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { view, type Filter, type ViewName } from "../api/client";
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
  const loaded = useLoad(JSON.stringify(["listing", of, filter, limit]), () => view(of, filter, limit), {
    keepPrevious: true,
    poll: poll && (({ rows }) => poll(rows)),
  });
  return (
    <AsyncContent loaded={loaded}>
      {({ rows, more }) => (
        <div class="stack compact">
          {rows.length === 0 ? empty : children(rows)}
          {more && <ShowMore onClick={() => setLimit(limit + step)} />}
        </div>
      )}
    </AsyncContent>
  );
}
