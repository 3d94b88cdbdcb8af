import type { ComponentChildren } from "preact";

/** The row above a list: a sentence that describes the list, and its main button as the children. */
export function Toolbar({ description, children }: { description: string; children?: ComponentChildren }) {
  return (
    <div class="row toolbar">
      <p class="muted grow">{description}</p>
      {children}
    </div>
  );
}
