/*
 * history.h
 *		What a schema's history says about a change.
 */
#ifndef CATALOG_HISTORY_H
#define CATALOG_HISTORY_H

#include "utils/jsonb.h"

#include "sources/sink.h"

/* In the form of dataset_version.changes, or NULL if the change makes no new version. */
extern Jsonb *history_changes(const SourceDataset *before, const SourceDataset *after,
							  bool was_removed);

#endif
