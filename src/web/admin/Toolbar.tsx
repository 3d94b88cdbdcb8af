import type { ComponentChildren } from "preact";

/** A sentence on what a list is, and its main action. */
export function Toolbar({ says, children }: { says: string; children?: ComponentChildren }) {
  return (
    <div class="row toolbar">
      <p class="muted grow">{says}</p>
      {children}
    </div>
  );
}
