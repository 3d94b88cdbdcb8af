/** The facets that the search page offers as filters, in their order. */
export const facetNames = [
  "class",
  "type",
  "connection",
  "schema",
  "domain",
  "tags",
  "owner",
  "classification",
] as const;
