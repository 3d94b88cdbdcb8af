/*
 * index_writer.c
 *		Merging the queue into the stored search index, and rebuilding the index.
 *
 * A merge reads the queue and the entries that it names under one snapshot.  It writes those
 * entries as new segments, marks their older copies deleted, and deletes exactly the queue rows
 * that it read, so a change that it did not see stays queued.  LOCK_INDEX serializes merges, so
 * that an older state never overwrites a newer one.
 *
 * Segments are merged by dropping them and reading their live entries from the tables again.
 * That way, there is only one way to build a segment.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/scratch.h"
#include "db/locks.h"
#include "search/backlog.h"
#include "search/index_writer.h"
#include "search/queue.h"
#include "search/segment.h"
#include "search/segment_builder.h"

/*
 * A merge at commit normally leaves segments of LARGE_BATCH entries or more alone. With more small
 * segments than this, it considers all that are not large.
 */
#define MAX_SMALL_SEGMENTS 128

/*
 * A segment that reaches either size is large, and is rewritten only once most of its entries are
 * deleted. The size in bytes is for segments that reached a limit of segment_builder.c with few
 * entries, such as very wide tables.
 */
#define LARGE_SEGMENT_ENTRIES (SEGMENT_ENTRIES / 4)
#define LARGE_SEGMENT_BYTES (5 * 1024 * 1024)

/* Return a segment's size in entries.  One that is large in bytes counts as full. */
static int
merge_size(const IndexSegment *segment)
{
	return segment->header->starts[SECTION_COUNT] >= LARGE_SEGMENT_BYTES
			   ? SEGMENT_ENTRIES
			   : (int) segment_live(segment);
}

static int
compare_sizes(const ListCell *a, const ListCell *b)
{
	return merge_size(lfirst(a)) - merge_size(lfirst(b));
}

/*
 * Return how many of the smallest segments should be merged with the new entries.
 *
 * A segment is merged, with all smaller ones, if those and the new entries together are at least
 * half its size.  Sizes therefore grow geometrically, and each entry is rewritten only a few
 * times.
 */
static int
count_to_merge(const List *by_size, int64 new_entries, IndexMergeMode mode)
{
	int count = 0;
	int small_count = 0;

	while (small_count < list_length(by_size) &&
		   merge_size(list_nth(by_size, small_count)) < LARGE_SEGMENT_ENTRIES)
		small_count++;
	for (int i = 0; i < small_count; i++)
	{
		uint32 live = segment_live(list_nth(by_size, i));

		if (mode == MERGE_AT_COMMIT && small_count <= MAX_SMALL_SEGMENTS && live >= LARGE_BATCH)
			break;
		if (live <= 2 * new_entries)
			count = i + 1;
		new_entries += live;
	}
	return count;
}

/*
 * Open all stored segments, the smallest first, and mark the outdated keys deleted in memory.
 * The segments that had any of those keys are appended to *changed.
 */
static List *
open_by_size(const EntryKeys *outdated, List **changed)
{
	SqlRows rows = segments_list();
	List *segments = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		IndexSegment *segment = segment_open(sql_row(rows, i));

		if (segment_mark_deleted(segment, outdated))
			*changed = lappend(*changed, segment);
		segments = lappend(segments, segment);
	}
	list_sort(segments, compare_sizes);
	return segments;
}

/*
 * Mark these keys deleted in the stored segments.  Drop the segments that are to be merged, and
 * add their live keys to "keys".
 */
static void
retire_old_entries(EntryKeys *keys, IndexMergeMode mode)
{
	List *changed = NIL;
	List *segments = open_by_size(keys, &changed);
	int merged = count_to_merge(segments, keys->count, mode);

	for (int i = 0; i < list_length(segments); i++)
	{
		IndexSegment *segment = list_nth(segments, i);

		if (i < merged ||
			(mode != MERGE_AT_COMMIT && segment->deleted_count > segment_live(segment)))
		{
			segment_add_live_keys(segment, keys);
			segment_delete(segment->id);
		}
		else if (list_member_ptr(changed, segment))
			segment_store_deletions(segment);
		segment_close(segment);
	}
}

static void
store_image(void *argument, const SegmentHeader *image)
{
	segment_store(image);
}

static int64
merge_queue(IndexMergeMode mode)
{
	QueueBacklog backlog = backlog_read();
	bool rebuilds =
		mode == MERGE_REBUILD || backlog.scope == SCOPE_WHOLE_INDEX || !index_is_built();
	EntryKeys read_rows = keys_begin();
	EntryKeys keys = keys_begin();

	/*
	 * Record the merge. Every merge updates this one row, so a REPEATABLE READ transaction whose
	 * snapshot misses another merge gets a serialization failure here.
	 */
	sql_exec(
		"INSERT INTO catalog_store.search_state AS s (format, folded_at, rebuilt_at) VALUES ($1, $2, $2) "
		"ON CONFLICT (only_row) DO UPDATE "
		"SET format = $1, folded_at = $2, rebuilt_at = CASE WHEN $3 THEN $2 ELSE s.rebuilt_at END",
		arg_int4(INDEX_FORMAT), arg_time(GetCurrentTimestamp()), arg_bool(rebuilds));

	for (int64 i = 0; i < backlog.rows.count; i++)
	{
		keys_add(&read_rows, row_int8(sql_row(backlog.rows, i), QUEUED_ID));
		if (!rebuilds)
			backlog_add_keys(sql_row(backlog.rows, i), &keys);
	}
	if (rebuilds)
	{
		sql_exec(
			"WITH pages AS (DELETE FROM catalog_store.search_page) DELETE FROM catalog_store.search_segment");
		keys_add_all(&keys);
	}
	else
	{
		keys_sort(&keys);
		retire_old_entries(&keys, mode);
	}
	keys_sort(&keys);
	segments_build(&keys, store_image, NULL);
	sql_exec("DELETE FROM catalog_store.search_queue WHERE id = ANY ($1)",
			 arg_datum(INT8ARRAYOID, keys_to_array(&read_rows)));
	return keys.count;
}

int64
index_merge_queue(IndexMergeMode mode)
{
	MemoryContext scratch = scratch_begin();
	int64 count;

	Assert(lock_is_held_by_me(LOCK_INDEX, 0));
	snapshot_push_fresh();
	count = merge_queue(mode);
	PopActiveSnapshot();
	scratch_end(scratch);
	return count;
}

bool
index_needs_merging(void)
{
	List *changed = NIL;
	EntryKeys none = keys_begin();

	return count_to_merge(open_by_size(&none, &changed), 0, MERGE_IN_BACKGROUND) > 1;
}
