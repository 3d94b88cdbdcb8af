import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../lib/format";
import { Button } from "./Button";

export function ShowMore({ onClick, left }: { onClick: () => void; left?: number }) {
  return (
    <div>
      <Button look="quiet" onClick={onClick}>
        {left ? `Show more (${count(left)})` : "Show more"}
      </Button>
    </div>
  );
}

/** Draws the first items of a list that may be long, and more on request. */
export function Growing<T>({
  items,
  step,
  children,
}: {
  items: T[];
  step: number;
  children: (shown: T[]) => ComponentChildren;
}) {
  const [most, setMost] = useState(step);
  return (
    <>
      {children(items.slice(0, most))}
      {items.length > most && <ShowMore left={items.length - most} onClick={() => setMost(most * 3)} />}
    </>
  );
}
