/** The facets that the search page offers as filters, in their order. */
export const facetNames = ["type", "connection", "schema", "domain", "tags", "owner", "classification"] as const;
