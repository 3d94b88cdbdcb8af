import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { view, type Filter } from "../api/client";
import { useLoad } from "../api/load";
import { Await } from "./Await";
import { ShowMore } from "./Growing";

interface Props<T> {
  /** The view catalog.<of>. */
  of: string;
  filter?: Filter;
  step?: number;
  /** Milliseconds until the rows are read again, or null for never. */
  poll?: (rows: T[]) => number | null;
  empty: ComponentChildren;
  children: (rows: T[]) => ComponentChildren;
}

/** The first rows of a view, and more on request, with the loading, error and empty states. */
export function Listing<T>({ of, filter = {}, step = 100, poll, empty, children }: Props<T>) {
  const [most, setMost] = useState(step);
  const loaded = useLoad(JSON.stringify(["listing", of, filter, most]), () => view<T>(of, filter, most), {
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
