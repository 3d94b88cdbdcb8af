import { recall, remember } from "../lib/storage";

const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function restoreTheme() {
  root.dataset.theme = recall("theme") ?? "system";
}

/** Choosing the system's own theme goes back to following the system. */
export function switchTheme() {
  const chosen = root.dataset.theme === "system" ? systemTheme() : root.dataset.theme;
  const next = chosen === "dark" ? "light" : "dark";
  root.dataset.theme = next === systemTheme() ? "system" : next;
  remember("theme", root.dataset.theme);
}
