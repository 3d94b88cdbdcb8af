import type { ComponentChildren } from "preact";
import { useTitle } from "../lib/hooks";

interface Props {
  title: string;
  above?: ComponentChildren;
  badges?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeader({ title, above, badges, actions, children }: Props) {
  useTitle(title);
  return (
    <header class="page-header">
      {above && (
        <nav class="crumbs" aria-label="Breadcrumb">
          {above}
        </nav>
      )}
      <div class="row">
        <div class="row grow">
          <h1>{title}</h1>
          {badges}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children && <div class="muted">{children}</div>}
    </header>
  );
}
