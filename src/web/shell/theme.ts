// The light or dark theme. It is set as data-theme on <html>, which tokens.css reads.

import { readStorage, writeStorage } from "../lib/storage";

const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function restoreTheme() {
  root.dataset.theme = readStorage("theme") ?? "system";
}

/** Switches between light and dark. If the result is the system's theme, the portal follows the system again. */
export function switchTheme() {
  const chosen = root.dataset.theme === "system" ? systemTheme() : root.dataset.theme;
  const next = chosen === "dark" ? "light" : "dark";
  root.dataset.theme = next === systemTheme() ? "system" : next;
  writeStorage("theme", root.dataset.theme);
}
