// The names and list pages of the kinds of definition.

import type { DefinitionKind } from "../api/generated";

interface Kind {
  /** What one definition of this kind is called on the page. */
  noun: string;
  /** The title of the page that lists this kind. */
  list: string;
  /** The URL path of that page. */
  path: string;
  /** The sentence under that page's title. */
  purpose: string;
  /** The kind that its parent must have, if it can have a parent. */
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
