import type { ComponentChildren } from "preact";

/** A heading that begins with # is that of numbers, and an empty one that of buttons. */
export function Table({
  label,
  headings,
  children,
}: {
  label: string;
  headings: string[];
  children: ComponentChildren;
}) {
  return (
    <div class="table" tabIndex={0} role="group" aria-label={label}>
      <table aria-label={label}>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col" class={heading.startsWith("#") ? "right" : heading ? "" : "actions"}>
                {heading.replace("#", "") || <span class="hidden">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
