/*
 * history.h
 *		Comparing two versions of a dataset, for its schema history.
 */
#ifndef CATALOG_HISTORY_H
#define CATALOG_HISTORY_H

#include "utils/jsonb.h"

#include "sources/sink.h"

/*
 * Return the changes as dataset_version.changes stores them: an array of [kind of change, column,
 * old value, new value]. Returns NULL if nothing differs that makes a new version. "was_removed"
 * says that the dataset had been removed, and is back in its source.
 */
extern Jsonb *history_changes(const SourceDataset *before, const SourceDataset *after,
							  bool was_removed);

#endif
