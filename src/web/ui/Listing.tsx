import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { view, type Filter, type ViewName } from "../api/client";
import type { Views } from "../api/generated";
import { useLoad } from "../api/load";
import { Await } from "./Await";
import { ShowMore } from "./Growing";

interface Props<Name extends ViewName> {
  /** The view catalog.<of>. */
  of: Name;
  filter?: Filter<Name>;
  step?: number;
  /** Milliseconds until the rows are read again, or null for never. */
  poll?: (rows: Views[Name][]) => number | null;
  empty: ComponentChildren;
  children: (rows: Views[Name][]) => ComponentChildren;
}

/** The first rows of a view, and more on request, with the loading, error and empty states. */
export function Listing<Name extends ViewName>({ of, filter, step = 100, poll, empty, children }: Props<Name>) {
  const [most, setMost] = useState(step);
  const loaded = useLoad(JSON.stringify(["listing", of, filter, most]), () => view(of, filter, most), {
    keep: true,
    poll: poll && (({ rows }) => poll(rows)),
  });
  return (
    <Await loaded={loaded}>
      {({ rows, more }) => (
        <div class="stack close">
          {rows.length === 0 ? empty : children(rows)}
          {more && <ShowMore onClick={() => setMost(most + step)} />}
        </div>
      )}
    </Await>
  );
}
