import type { ComponentChildren } from "preact";
import { useTitle } from "../lib/hooks";

interface Props {
  title: string;
  /** The breadcrumb links above the title. */
  breadcrumbs?: ComponentChildren;
  badges?: ComponentChildren;
  actions?: ComponentChildren;
  /** The line under the title. */
  children?: ComponentChildren;
}

/** The top of a page. It also sets the document's title. */
export function PageHeader({ title, breadcrumbs, badges, actions, children }: Props) {
  useTitle(title);
  return (
    <header class="page-header">
      {breadcrumbs && (
        <nav class="breadcrumbs" aria-label="Breadcrumb">
          {breadcrumbs}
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
