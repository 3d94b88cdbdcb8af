/** Moves the focus along the search box and the hits below it. */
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
