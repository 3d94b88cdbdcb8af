import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { count } from "../lib/format";
import { hrefWith, useParam } from "../lib/router";

interface Link {
  label: string;
  href: string;
  current: boolean;
  count?: number;
}

/** A row of links, styled as tabs or as a segmented control. */
export function TabLinks({
  label,
  links,
  variant = "tabs",
}: {
  label: string;
  links: Link[];
  variant?: "tabs" | "segmented";
}) {
  const strip = useRef<HTMLElement>(null);
  const shown = links.findIndex((link) => link.current);
  // Scroll the current link into view, because on a phone the row may be wider than the screen.
  useLayoutEffect(() => {
    const link = strip.current?.querySelector<HTMLElement>("[aria-current]");
    if (link) strip.current?.scrollTo(link.offsetLeft - 96, 0);
  }, [shown]);
  return (
    <nav ref={strip} class={variant} aria-label={label}>
      {links.map((link) => (
        <a key={link.label} href={link.href} aria-current={link.current ? "page" : undefined}>
          {link.label}
          {link.count ? <span class="count">{count(link.count)}</span> : null}
        </a>
      ))}
    </nav>
  );
}

interface Tab {
  id: string;
  label: string;
  count?: number;
  content: ComponentChildren;
}

/** Tabs with their content. The URL parameter "tab" says which is open. Entries that are false are skipped. */
export function Tabs({ tabs }: { tabs: (Tab | false)[] }) {
  const wanted = useParam("tab");
  const offered = tabs.filter((tab) => tab !== false);
  const open = offered.find(({ id }) => id === wanted) ?? offered[0];
  const links = offered.map((tab, index) => ({
    ...tab,
    href: hrefWith({ tab: index > 0 ? tab.id : null, page: null, filter: null, around: null }),
    current: tab === open,
  }));
  return (
    <>
      <TabLinks label="Sections" links={links} />
      <div class="stack" key={open?.id}>
        {open?.content}
      </div>
    </>
  );
}
