// The documents of catalog_fetch and the rows of the views, as far as several pages use them.

export interface Named {
  ref: string;
  name: string;
}

export interface Incident {
  id: string;
  title: string;
  description?: string | null;
  status: "open" | "resolved";
  resolution?: string | null;
}

export interface AspectValues {
  description: string;
  tags: string[];
  glossary_terms: Named[];
  owners: { id: string; type: string }[];
  domain: Named;
  classification: string;
  custom_properties: Record<string, string>;
  structured_properties: Record<string, unknown[]>;
  documentation: { url: string; description?: string | null }[];
  curated_queries: { id: string; name: string; sql: string; description?: string | null }[];
  incidents: Incident[];
  context_documents: { id: string; title: string; content: string }[];
}

export type Aspects = {
  [Name in keyof AspectValues]?: { value: AspectValues[Name]; version: number; written_by: string; written_at: string };
};

export interface Change {
  change_type: string;
  target?: string;
  detail?: unknown;
  [key: string]: unknown;
}

export interface Edge {
  from: string;
  to: string;
  hops: number;
  origin: string;
}

export interface Lineage {
  upstream: Edge[];
  downstream: Edge[];
  withheld: number;
  truncated: boolean;
}

export interface Column extends Named {
  type: string;
  nullable: boolean;
  comment: string | null;
  aspects: Aspects;
}

export interface Structure {
  primary_key: string[];
  unique_keys?: string[][];
  foreign_keys: { columns: string[]; references: string; referenced_columns: string[] }[];
  partitioning: { type?: string; columns?: string[]; expression?: string; transforms?: string[] } | null;
  location: string | null;
  format?: string | null;
  row_count: number | null;
  size_bytes: number | null;
  definition: string | null;
  method?: string;
  path?: string;
  parameters?: { name: string; in: string; required: boolean; type: string | null; description: string | null }[];
  returns?: string;
  deprecated?: boolean;
  deprecation_reason?: string | null;
}

/** A rule, with its last result if it has been run. */
export interface Check {
  rule: string;
  severity: string | null;
  status?: string;
  failing_rows?: number | null;
  total_rows?: number | null;
  checked_at?: string | null;
}

export interface ServiceLevel {
  target: string | number | null;
  actual: number | null;
  met: boolean | null;
}

export interface Dataset extends Named {
  entity: "dataset";
  kind: string;
  connection: string;
  type: string;
  comment: string | null;
  removed: boolean;
  removed_at?: string;
  removed_reason?: string;
  renamed_to?: string | null;
  error?: string;
  enrichment_error?: string;
  popularity?: number;
  quality?: { score: number | null; checks?: Check[] | null } | null;
  schema_document: string | null;
  structure: Structure;
  columns: Column[];
  aspects: Aspects;
  lineage: Lineage;
}

export interface Space extends Named {
  entity: "space";
  connection: string;
  path: string[];
  dataset_count: number;
  owners: string[];
}

export interface SchemaDocument extends Named {
  entity: "schema_document";
  media_type: string;
  version: number;
  size_bytes: number;
  updated_at: string;
  body: string;
  note?: string;
}

export interface Producer extends Named {
  entity: "call" | "script" | "resource" | "asset";
  sql?: string | null;
  lineage: Lineage;
}

export type DefinitionKind = "glossary_term" | "glossary_node" | "domain" | "data_product" | "tag";

export interface Definition extends Named {
  entity: DefinitionKind;
  display_name?: string | null;
  parent: string | null;
  domain?: Named | null;
  status?: string | null;
  status_changed_by?: string;
  status_changed_at?: string;
  aspects: Aspects;
  synonyms?: string[];
  formula?: string | null;
  related_terms?: { ref: string | null; name: string }[];
  mappings?: { ref: string; relationship: string | null }[];
  assets?: { ref: string; role: string | null }[];
  sla?: Partial<Record<"freshness" | "availability" | "quality_score", string | number | null>> | null;
  consumers?: string[];
  quality_checks?: Check[];
  health?: { sla: Record<string, ServiceLevel>; checks: Check[] } | null;
  documentation?: string | null;
  version?: string | null;
}

export interface DefinitionRow extends Named {
  entity: DefinitionKind;
  slug: string | null;
  description: string | null;
  owners: string[];
  parent: string | null;
  status: string | null;
}

export interface Page {
  entity: "knowledge_page";
  ref: string;
  slug: string;
  title: string;
  summary: string | null;
  body: string | null;
  references: string[];
  references_withheld: number;
  unresolved_references: string[];
  version: number;
  written_by: string;
  written_at: string;
}

export interface Insight {
  entity: "insight" | "memory";
  ref: string;
  id: number;
  status?: string;
  text: string;
  category: string | null;
  refs: string[];
  suggested_changes: Change[] | null;
  author: string;
  created_at: string;
  reviewed_by?: string | null;
  review_note?: string | null;
  may_review?: boolean;
}

export type Entity =
  Dataset | Space | SchemaDocument | Producer | Definition | Page | Insight | { entity: "column"; ref: string };

export interface Caller {
  role: string;
  admin: boolean;
  personas: string[];
}

export interface BrowseRow {
  name: string;
  level: string;
  ref: string | null;
  dataset_count: number | null;
  last_synced_at: string | null;
}

export interface Connection {
  name: string;
  kind: string;
  governed: boolean;
  paused: boolean;
  options: Record<string, unknown> | null;
  secret_names: string[] | null;
  document_bytes: number | null;
  next_scan_at: string | null;
}

/** Of a job. */
export const isUnderWay = (job?: { status: string } | null) => job?.status === "queued" || job?.status === "running";

/** Whether an entry of the tree holds datasets. */
export const isSpace = ({ level }: BrowseRow) => !["table", "operation", "column"].includes(level);
