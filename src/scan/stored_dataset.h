/*
 * stored_dataset.h
 *		What a writer knows of a stored dataset before it compares it with a declaration.
 */
#ifndef CATALOG_STORED_DATASET_H
#define CATALOG_STORED_DATASET_H

#include "sources/sink.h"

/* Enough of a stored dataset to tell whether it must be written. */
typedef struct StoredDataset
{
	int64 id;
	NamePath path;
	int64 hash;					/* of its last declaration */
	const char *removed_reason; /* NULL while it is live */
	bool scanned;				/* a scan has seen it, so a scan may remove it */
	DatasetClass class;
	const char *type;
	bool has_estimates;
	SourceEstimates estimates;
} StoredDataset;

#endif
