/*
 * space_counts.h
 *		Keeping the counts of datasets in each space, for writer.c.
 */
#ifndef CATALOG_SPACE_COUNTS_H
#define CATALOG_SPACE_COUNTS_H

#include "datatype/timestamp.h"

#include "ref/path.h"
#include "sources/dataset_class.h"

typedef struct SpaceCounter SpaceCounter;

/* What the counts depend on in one dataset. */
typedef struct CountedDataset
{
	DatasetClass class; /* only CLASS_DATA is counted */
	const char *type;	/* NULL for a dataset that is not stored yet */
	bool is_live;
	bool scanned;
} CountedDataset;

/* The caller has this slot (see write_locks.h), and has not written yet.  "at" dates its writes. */
extern SpaceCounter *space_counter_begin(int32 connection, int32 slot, TimestampTz at);

/* Count one write.  "is_dated" says that it sets the dataset's changed_at or removed_at. */
extern void space_counter_add(SpaceCounter *counter, NamePath path, CountedDataset before,
							  CountedDataset after, bool is_dated);

/* Store the counts.  Call this after all the datasets are written. */
extern void space_counter_end(SpaceCounter *counter);

#endif
