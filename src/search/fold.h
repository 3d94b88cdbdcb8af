/*
 * fold.h
 *		Folding the queue into the stored index, and building that anew.
 *
 * All of this reads with the active snapshot.
 */
#ifndef CATALOG_FOLD_H
#define CATALOG_FOLD_H

#include "db/sql.h"
#include "search/keys.h"

/* A transaction that changes so many entries indexes them itself. */
#define LARGE_BATCH 1000

typedef enum FoldEffort
{
	FOLD_QUICKLY, /* somebody's commit is waiting */
	FOLD_AND_MERGE,
	FOLD_REBUILD
} FoldEffort;

/* False after a restore, until the first fold. */
extern bool index_is_built(void);

/* The rows of the queue, and the entries that one of them stands for. */
enum
{
	QUEUED_ID,
	QUEUED_AT,
	QUEUED_SIZE,
	QUEUED_EXTENT,
	QUEUED_KEYS
};
extern SqlRows backlog_list(void);
extern void backlog_add_keys(SqlRow row, Keys *keys);

/* Whether it should be folded without waiting for the interval. */
extern bool backlog_is_urgent(void);

/* For the holder of LOCK_INDEX.  Returns how many entries it read. */
extern int64 index_fold(FoldEffort effort);

/* Do what is due, unless another is at it.  Returns when to come again. */
extern TimestampTz index_keep_up(bool is_call);

#endif
