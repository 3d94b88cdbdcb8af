import { setParams, useParam } from "../lib/router";

/** A text filter for a list, stored in the URL. Returns its text, its input box, and the message for no matches. */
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
