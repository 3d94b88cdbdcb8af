/*
 * index_writer.h
 *		Merging the queue into the stored search index, and rebuilding the index.
 */
#ifndef CATALOG_INDEX_WRITER_H
#define CATALOG_INDEX_WRITER_H

/* A transaction that changes this many entries indexes them itself as it commits. */
#define LARGE_BATCH 1000

typedef enum IndexMergeMode
{
	MERGE_AT_COMMIT,	 /* a commit is waiting, so only tiny segments are rewritten */
	MERGE_IN_BACKGROUND, /* also rewrite larger segments, and mostly deleted ones */
	MERGE_REBUILD		 /* replace all segments */
} IndexMergeMode;

/*
 * Merge the queue under a new snapshot, and return how many keys were indexed.  Any mode
 * rebuilds if there is no index, or if the queue asks for it.  The caller must hold LOCK_INDEX.
 */
extern int64 index_merge_queue(IndexMergeMode mode);

/* Return whether small segments should be merged, even if the queue is empty. */
extern bool index_needs_merging(void);

#endif
