// The filter checkboxes of the search page. The chosen values are stored in the URL.

import type { FacetCount, SearchResult } from "../api/generated";
import { toggled } from "../lib/collections";
import { count, humanize } from "../lib/format";
import { hrefWith, navigate, useUrl } from "../lib/router";
import { ExpandableList } from "../ui/ExpandableList";
import { facetNames } from "./facetNames";

function Facet({ name, counts }: { name: string; counts: FacetCount[] }) {
  const chosen = useUrl().searchParams.getAll(name);
  // List a chosen value even if it has no hits, so that the user can uncheck it.
  const values = [
    ...chosen.filter((value) => !counts.some((known) => known.value === value)).map((value) => ({ value, count: 0 })),
    ...counts,
  ];
  const isOnlyData = name === "class" && chosen.length === 0 && values.every(({ value }) => value === "data");
  if (values.length === 0 || isOnlyData) return null;
  return (
    <fieldset class="facet">
      <legend>{humanize(name)}</legend>
      <ExpandableList
        items={values}
        initialCount={Math.max(6, values.findLastIndex(({ value }) => chosen.includes(value)) + 1)}
      >
        {(shown) =>
          shown.map(({ value, count: hits }) => (
            <label key={value} class="check">
              <input
                type="checkbox"
                checked={chosen.includes(value)}
                onChange={() => navigate(hrefWith({ [name]: toggled(chosen, value), page: null }))}
              />
              <span class="grow truncate" title={value}>
                {["class", "type", "classification"].includes(name) ? humanize(value) : value}
              </span>
              <small>{count(hits)}</small>
            </label>
          ))
        }
      </ExpandableList>
    </fieldset>
  );
}

export function Facets({ facets }: { facets?: SearchResult["facets"] }) {
  const removed = useUrl().searchParams.has("removed");
  return (
    <>
      {facetNames.map((name) => (
        <Facet key={name} name={name} counts={facets?.[name] ?? []} />
      ))}
      <label class="check">
        <input
          type="checkbox"
          checked={removed}
          onChange={() => navigate(hrefWith({ removed: removed ? null : "true", page: null }))}
        />
        Include removed datasets
      </label>
    </>
  );
}
