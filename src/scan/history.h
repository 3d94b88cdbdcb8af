/*
 * history.h
 *		Comparing two versions of a dataset, for its schema history.
 */
#ifndef CATALOG_HISTORY_H
#define CATALOG_HISTORY_H

#include "utils/jsonb.h"

#include "sources/sink.h"

/*
 * Return the changes in the form of dataset_version.changes, or NULL if they make no
 * new version. "was_removed" says that the dataset is coming back.
 */
extern Jsonb *history_changes(const SourceDataset *before, const SourceDataset *after,
							  bool was_removed);

#endif
