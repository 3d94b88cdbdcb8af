/*
 * history.h
 *		Comparing two versions of a dataset, for its schema history.
 */
#ifndef CATALOG_HISTORY_H
#define CATALOG_HISTORY_H

#include "utils/jsonb.h"

#include "sources/sink.h"

/* One change of a version.  It is stored as an array of these, in which "key" may be absent. */
typedef struct HistoryChange
{
	const char *type; /* such as COLUMN_ADDED */
	const char *column;
	const char *was;
	const char *is;
	Jsonb *key; /* for KEY_ADDED and KEY_REMOVED: {"key", "columns", "references"} */
} HistoryChange;

/*
 * Return the changes as dataset_version.changes stores them. Returns NULL if nothing differs that
 * makes a new version. "was_removed" says that the dataset had been removed, and is back in its
 * source. "lacks_keys" says that version 0.1.0 scanned "before". That missed some keys, such as
 * unique indexes, so no key counts as added.
 */
extern Jsonb *history_changes(const SourceDataset *before, const SourceDataset *after,
							  bool was_removed, bool lacks_keys);

/* Return a HistoryChange for each of these stored changes. */
extern List *history_change_list(Jsonb *changes);

#endif
