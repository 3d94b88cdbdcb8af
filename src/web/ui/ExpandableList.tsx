import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../lib/format";
import { Button } from "./Button";

export function ShowMore({ onClick, remaining }: { onClick: () => void; remaining?: number }) {
  return (
    <div>
      <Button variant="quiet" onClick={onClick}>
        {remaining ? `Show more (${count(remaining)})` : "Show more"}
      </Button>
    </div>
  );
}

/** Renders the first items of an array, with a "Show more" button that triples their number. */
export function ExpandableList<T>({
  items,
  initialCount,
  children,
}: {
  items: T[];
  initialCount: number;
  children: (shown: T[]) => ComponentChildren;
}) {
  const [limit, setLimit] = useState(initialCount);
  return (
    <>
      {children(items.slice(0, limit))}
      {items.length > limit && <ShowMore remaining={items.length - limit} onClick={() => setLimit(limit * 3)} />}
    </>
  );
}
