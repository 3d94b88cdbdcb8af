import type { ComponentChildren } from "preact";

/**
 * A table that scrolls sideways. Prefix a heading with # to align it right for numbers, and leave it empty for buttons.
 */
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
                {heading.replace("#", "") || <span class="visually-hidden">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
