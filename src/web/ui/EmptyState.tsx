import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";

/** The message that is shown where a list or page has no content. */
export function EmptyState({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
