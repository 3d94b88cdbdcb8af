// Keyboard navigation of the search results.

/** Moves the focus one step down or up through the search box and the hits. */
export function focusHit(step: 1 | -1) {
  const stops = [...document.querySelectorAll<HTMLElement>("#search, .hit-link")];
  stops[stops.findIndex((stop) => stop === document.activeElement) + step]?.focus();
}

export function moveAmongHits(event: KeyboardEvent) {
  if (event.key === "Escape") document.getElementById("search")?.focus();
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  focusHit(event.key === "ArrowDown" ? 1 : -1);
}
