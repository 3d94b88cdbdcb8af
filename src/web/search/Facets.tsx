import type { FacetCount, SearchResult } from "../api/generated";
import { toggled } from "../lib/collections";
import { count, words } from "../lib/format";
import { hrefWith, navigate, useAddress } from "../lib/router";
import { Growing } from "../ui/Growing";
import { facetNames } from "./facetNames";

function Facet({ name, counts }: { name: string; counts: FacetCount[] }) {
  const chosen = useAddress().searchParams.getAll(name);
  // A chosen value stays in sight, even without hits, so that it can be unchosen.
  const values = [
    ...chosen.filter((value) => !counts.some((known) => known.value === value)).map((value) => ({ value, count: 0 })),
    ...counts,
  ];
  if (values.length === 0) return null;
  return (
    <fieldset class="facet">
      <legend>{words(name)}</legend>
      <Growing items={values} step={Math.max(6, values.findLastIndex(({ value }) => chosen.includes(value)) + 1)}>
        {(shown) =>
          shown.map(({ value, count: hits }) => (
            <label key={value} class="check">
              <input
                type="checkbox"
                checked={chosen.includes(value)}
                onChange={() => navigate(hrefWith({ [name]: toggled(chosen, value), page: null }))}
              />
              <span class="grow clip" title={value}>
                {name === "type" || name === "classification" ? words(value) : value}
              </span>
              <small>{count(hits)}</small>
            </label>
          ))
        }
      </Growing>
    </fieldset>
  );
}

export function Facets({ facets }: { facets?: SearchResult["facets"] }) {
  const removed = useAddress().searchParams.has("removed");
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
