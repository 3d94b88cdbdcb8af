/*
 * fold.c
 *		Folding the queue into the stored index, and building that anew.
 *
 * A fold reads the queue and the entries that it names with one snapshot, writes
 * them as a segment, marks their older copies dead, and deletes exactly the rows that
 * it read.  A change that it did not see keeps its row.  Folds take turns under
 * LOCK_INDEX, so a later one never holds an earlier state; writers only ever try it.
 *
 * Segments are merged by reading their entries again, so there is one way to make one.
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

/* With more segments that could be merged than these, a commit merges too. */
#define MAX_SMALL_SEGMENTS 128

/* One that is larger is merged only to be rid of its dead entries.  A full one always is. */
#define LARGE_SEGMENT_ENTRIES (SEGMENT_ENTRIES / 4)
#define LARGE_SEGMENT_BYTES (5 * 1024 * 1024)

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
 * Small segments join the new one if together they are no smaller than half the
 * largest of them.  So sizes grow geometrically, and an entry is read a few times only.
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

static List *
open_by_size(const Keys *outdated, List **changed)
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

/* Take the keys out of the stored segments, and add those of the segments that are given up. */
static void
retire_old_entries(Keys *keys, IndexMergeMode mode)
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
	bool rebuilds = mode == MERGE_REBUILD || backlog.extent == EXTENT_INDEX || !index_is_built();
	Keys read_rows = keys_begin();
	Keys keys = keys_begin();

	/* A REPEATABLE READ transaction that missed another's fold fails here. */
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
	Keys none = keys_begin();

	return count_to_merge(open_by_size(&none, &changed), 0, MERGE_IN_BACKGROUND) > 1;
}
