import { setParams, useParam } from "../lib/router";

/** A list's filter, which is in the address: its text, its box, and what to say when nothing is left. */
export function useFilter(label: string) {
  const text = useParam("filter") ?? "";
  return {
    text,
    box: (
      <input
        type="search"
        class="filter"
        aria-label={label}
        placeholder={label}
        value={text}
        onInput={(event) => setParams({ filter: event.currentTarget.value, page: null })}
      />
    ),
    noMatch: <p class="muted">Nothing matches “{text}”.</p>,
  };
}
