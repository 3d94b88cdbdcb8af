export interface Hit {
  ref: string;
  name: string;
  type: string;
  description: string | null;
  removed?: boolean;
  tags?: string[];
  highlights: Record<string, string[] | undefined>;
}

export interface Answer {
  total: number;
  results: Hit[];
  facets: Record<string, { value: string; count: number }[] | undefined>;
  /** How the words were matched, if nothing matched them all as typed. */
  fallback: string | null;
  corrections: Record<string, string>;
}

export const facetNames = ["type", "connection", "schema", "domain", "tags", "owner", "classification"];
