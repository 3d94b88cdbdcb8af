// The frame around every page: top bar, sidebar, dialogs and toasts.

import { Menu, Contrast } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { pageKey, useUrl } from "../lib/router";
import { SearchBox } from "../search/SearchBox";
import { Button } from "../ui/Button";
import { closeDialog, Dialogs } from "../ui/Dialog";
import { Toasts } from "../ui/Toasts";
import { Routes } from "./Routes";
import { Sidebar } from "./Sidebar";
import { switchTheme } from "./theme";

export function Layout() {
  const url = useUrl();
  const page = pageKey(url);
  const main = useRef<HTMLElement>(null);
  const [menuIsOpen, setMenuOpen] = useState(false);

  useEffect(() => setMenuOpen(false), [url]);
  useLayoutEffect(() => {
    closeDialog();
    // If the clicked link was on the old page, the focus was lost with it. Move it to the new content.
    if (document.activeElement === document.body && history.length > 1) main.current?.focus({ preventScroll: true });
  }, [page]);

  return (
    <div
      class={menuIsOpen ? "layout menu-open" : "layout"}
      onKeyDown={(event) => event.key === "Escape" && setMenuOpen(false)}
    >
      <button type="button" class="skip button" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <header class="topbar">
        <button
          type="button"
          class="button quiet square menu"
          aria-label="Menu"
          aria-expanded={menuIsOpen}
          onClick={() => setMenuOpen(!menuIsOpen)}
        >
          <Menu />
        </button>
        <SearchBox />
        <Button variant="quiet" icon={Contrast} label="Switch between light and dark" onClick={switchTheme} />
      </header>
      <Sidebar />
      <div class="scrim" onClick={() => setMenuOpen(false)} />
      <main ref={main} tabIndex={-1}>
        <Routes key={page} />
      </main>
      <Dialogs />
      <Toasts />
    </div>
  );
}
