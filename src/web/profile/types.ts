export interface Bucket {
  min: number;
  max: number;
  count: number;
}

export interface ColumnProfile {
  name: string;
  type: string;
  error?: string;
  values_withheld?: string | null;
  null_ratio: number | null;
  distinct_count: number | null;
  min: number | string | null;
  max: number | string | null;
  mean: number | null;
  median: number | null;
  stddev: number | null;
  min_length: number | null;
  max_length: number | null;
  histogram: { buckets: Bucket[] } | null;
  top_values: { value: unknown; count: number; pattern?: string }[] | null;
  patterns: { pattern: string; percentage: number }[] | null;
}

export interface Profile {
  profiled_at: string;
  row_count: number | null;
  size_bytes: number | null;
  column_count: number;
  growth_rate: number | null;
  schema_stability: number | null;
  last_modified: string | null;
  sample: { rows: number } | null;
  estimated: string[];
  columns: ColumnProfile[];
}
