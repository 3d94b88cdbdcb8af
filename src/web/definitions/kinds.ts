import type { DefinitionKind } from "../api/generated";

interface Kind {
  noun: string;
  list: string;
  path: string;
  purpose: string;
  /** What one can lie under. */
  parent?: DefinitionKind;
}

const glossary = {
  list: "Glossary",
  path: "/glossary",
  purpose: "What the business means by its words.",
  parent: "glossary_node",
} as const;

export const kinds: Record<DefinitionKind, Kind> = {
  glossary_term: { ...glossary, noun: "term" },
  glossary_node: { ...glossary, noun: "group" },
  domain: {
    noun: "domain",
    list: "Domains",
    path: "/domains",
    purpose: "The parts of the business that data belongs to.",
    parent: "domain",
  },
  data_product: {
    noun: "data product",
    list: "Data products",
    path: "/products",
    purpose: "Datasets offered together, with checks and promises.",
  },
  tag: { noun: "tag", list: "Tags", path: "/tags", purpose: "Short labels for datasets and columns." },
};
