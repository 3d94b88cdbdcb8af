/*
 * index_writer.h
 */
#ifndef CATALOG_INDEX_WRITER_H
#define CATALOG_INDEX_WRITER_H

/* A transaction that changes so many entries indexes them itself. */
#define LARGE_BATCH 1000

typedef enum IndexMergeMode
{
	MERGE_AT_COMMIT, /* somebody's commit is waiting */
	MERGE_IN_BACKGROUND,
	MERGE_REBUILD
} IndexMergeMode;

/* For the holder of LOCK_INDEX.  Returns how many entries it read. */
extern int64 index_merge_queue(IndexMergeMode mode);

extern bool index_needs_merging(void);

#endif
