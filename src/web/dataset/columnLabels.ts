// Decides which labels the row of a column shows.

import type { DatasetColumn, EnrichedColumn } from "../api/generated";
import { withoutColumn } from "../lib/ref";

/** "inherited" is the description and tags that the column inherits from the one that it copies. */
export function columnLabels(column: DatasetColumn, inherited?: EnrichedColumn) {
  const { ref, aspects, effective_classification, effective_tags, sensitivity_from } = column;
  // The page shows the dataset's own classification once, and not on each column.
  const isFromDataset = sensitivity_from === withoutColumn(ref);
  return {
    classification: isFromDataset ? undefined : (effective_classification ?? aspects.classification?.value),
    tags: [...new Set([...(inherited?.tags ?? aspects.tags?.value ?? []), ...(effective_tags ?? [])])],
    /** Where they come from, unless the row says so already. It is null if that is hidden. */
    origin: isFromDataset || sensitivity_from === inherited?.inherited_from ? undefined : sensitivity_from,
  };
}
