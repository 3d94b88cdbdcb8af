/*
 * index_cache.c
 *		Each backend's cache of the search index.
 *
 * The cache has the stored segments, followed by an overlay: small segments in memory, built from
 * the changed entries that wait in search_queue (see queue.h). Older copies of those entries are
 * marked deleted, in memory only. If no index is stored, as after a restore, all entries are in the
 * overlay.
 *
 * The overlay stays valid while the stored segments are unchanged and every queue row that went
 * into it is still visible.  So a search after one more change reads one entry, while a search
 * after a rollback or a merge builds the overlay again.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "db/lookup.h"
#include "db/settings.h"
#include "search/backlog.h"
#include "search/index_cache.h"
#include "search/segment_builder.h"

/*
 * IndexSnapshot.values only grows, so it collects facet values of segments that are gone. The cache
 * is emptied once it has this many more values than its segments have.
 */
#define MAX_STALE_VALUES 1000000

/* Identifies a snapshot.  Two snapshots with the same key see the same rows. */
typedef struct SnapshotKey
{
	TransactionId xmax;
	uint64 running; /* a hash of the ids of the running transactions */
} SnapshotKey;

static struct
{
	MemoryContext context; /* NULL until the first search */
	bool is_valid;		   /* false during a refresh, so that an error empties the cache */
	IndexSnapshot index;
	SnapshotKey snapshot_key; /* of the last refresh */
	uint64 stamp;			  /* see stamp_of */
	EntryKeys queue_rows;	  /* the sorted ids of the queue rows in the overlay */
} cache;

/* How many processes, this one included, divide catalog.search_cache between them. */
static int cache_sharers = 1;

/*
 * Return a snapshot's key.  It is zero, and matches nothing, if this transaction has written or
 * if the snapshot's list of subtransactions has overflowed.
 */
static SnapshotKey
key_of_snapshot(Snapshot snapshot)
{
	if (TransactionIdIsValid(GetTopTransactionIdIfAny()) || snapshot->suboverflowed)
		return (SnapshotKey){0};
	return (SnapshotKey){
		snapshot->xmax,
		hash_bytes_extended(
			(const unsigned char *) snapshot->xip, (int) (snapshot->xcnt * sizeof(TransactionId)),
			hash_bytes_extended((const unsigned char *) snapshot->subxip,
								(int) (snapshot->subxcnt * sizeof(TransactionId)), 0))};
}

static void
reset_cache(void)
{
	MemoryContext caller;

	if (cache.context == NULL)
		cache.context =
			AllocSetContextCreate(TopMemoryContext, "catalog search", ALLOCSET_DEFAULT_SIZES);
	cache.is_valid = false;
	MemoryContextReset(cache.context);
	caller = MemoryContextSwitchTo(cache.context);
	cache.index.segments = NIL;
	interner_init(&cache.index.values);
	cache.queue_rows = keys_begin();
	cache.snapshot_key = (SnapshotKey){0};
	cache.stamp = 0;
	MemoryContextSwitchTo(caller);
}

static bool
has_too_many_stale_values(void)
{
	int64 values = 0;

	for (int i = 0; i < list_length(cache.index.segments); i++)
		values += ((const IndexSegment *) list_nth(cache.index.segments, i))->header->values;
	return cache.index.values.count > values + MAX_STALE_VALUES;
}

void
index_cache_share_among(int processes)
{
	Assert(processes > 0);
	cache_sharers = processes;
}

static bool
pages_fit_cache(void)
{
	int64 bytes = 0;

	for (int i = 0; i < list_length(cache.index.segments); i++)
		bytes += ((const IndexSegment *) list_nth(cache.index.segments, i))->bytes_read;
	return bytes / 1024 <= setting_search_cache_kilobytes / cache_sharers;
}

/*
 * All pages that are seldom read go first, and then as few of the others as must. The overlay and
 * what callers may see are kept: they cost far more to compute than a page does to read.
 */
void
index_cache_trim(void)
{
	List *segments = cache.index.segments;

	if (!cache.is_valid || pages_fit_cache())
		return;
	for (int i = 0; i < list_length(segments); i++)
		segment_unload_pages(list_nth(segments, i), FIRST_SELDOM_READ_SECTION);
	for (int i = 0; i < list_length(segments) && !pages_fit_cache(); i++)
		segment_unload_pages(list_nth(segments, i), SECTION_KEYS);
}

/* Append a segment to the cache, which takes its memory over. */
static void
cache_segment(IndexSegment *segment)
{
	MemoryContext caller = MemoryContextSwitchTo(cache.context);

	MemoryContextSetParent(segment->context, cache.context);
	cache.index.segments = lappend(cache.index.segments, segment);
	MemoryContextSwitchTo(caller);
}

static void
cache_image(void *argument, const SegmentHeader *image)
{
	cache_segment(segment_of_image(image));
}

/*
 * Make the cache hold exactly these stored segments, with their stored deletions and no overlay.
 * A segment that is cached already keeps its loaded pages.
 */
static void
load_stored_segments(SqlRows rows)
{
	List *earlier = cache.index.segments;

	cache.index.segments = NIL;
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		IndexSegment *segment = NULL;

		for (int j = 0; j < list_length(earlier) && segment == NULL; j++)
		{
			if (((IndexSegment *) list_nth(earlier, j))->id != row_int8(row, SEGMENT_ID))
				continue;
			segment = list_nth(earlier, j);
			earlier = list_delete_nth_cell(earlier, j);
			segment_read_deletions(segment, row);
		}
		cache_segment(segment != NULL ? segment : segment_open(row));
	}
	for (int i = 0; i < list_length(earlier); i++)
		segment_close(list_nth(earlier, i));
	list_free(earlier);
}

/*
 * Index these entries in the overlay. So that the overlay keeps few segments, its last segment is
 * indexed again together with them if it has at most twice as many entries, and so on backwards.
 * Overlay segments are those with the id 0.
 */
static void
add_to_overlay(EntryKeys *keys)
{
	keys_sort(keys);
	for (int i = 0; i < list_length(cache.index.segments); i++)
		segment_mark_deleted(list_nth(cache.index.segments, i), keys);
	while (cache.index.segments != NIL)
	{
		IndexSegment *last = llast(cache.index.segments);

		if (last->id != 0 || segment_live(last) > 2 * keys->count)
			break;
		segment_add_live_keys(last, keys);
		segment_close(last);
		cache.index.segments = list_delete_last(cache.index.segments);
	}
	keys_sort(keys);
	segments_build(keys, cache_image, NULL);
}

/*
 * Return a number that changes whenever the stored segments do, or the extension is created again.
 * Returns 0 if the overlay must not be reused: if no index is stored and the catalog is not
 * activated yet (see audit_note_write), a restore may be filling the tables without queuing
 * anything.
 */
static uint64
stamp_of(SqlRows segments, bool is_built)
{
	uint64 stamp = (uint64) get_namespace_oid("catalog_store", false) << 1 | is_built;

	if (!is_built && lookup_all("activation", LOOKUP_COLUMNS("only_row")).count == 0)
		return 0;
	for (int64 i = 0; i < segments.count; i++)
		stamp += (uint64) row_int8(sql_row(segments, i), SEGMENT_STAMP);
	return stamp;
}

/*
 * Return the positions of the queue rows that must be added to the overlay.  If the overlay has
 * a row that is no longer visible, this clears *is_incremental and returns all rows.
 */
static List *
unseen_rows(SqlRows queue, bool *is_incremental)
{
	List *unseen = NIL;

	for (int64 i = 0; i < queue.count; i++)
	{
		if (!*is_incremental ||
			!keys_have(&cache.queue_rows, row_int8(sql_row(queue, i), QUEUED_ID)))
			unseen = lappend_int(unseen, (int) i);
	}
	if (!*is_incremental || queue.count - list_length(unseen) == cache.queue_rows.count)
		return unseen;
	*is_incremental = false;
	return unseen_rows(queue, is_incremental);
}

/* Bring the cached segments and the overlay up to date with the active snapshot. */
static void
refresh_cache(void)
{
	bool is_built = index_is_built();
	SqlRows segments = is_built ? segments_list() : (SqlRows){0};
	SqlRows queue = backlog_list();
	uint64 stamp = stamp_of(segments, is_built);
	bool is_incremental = stamp != 0 && stamp == cache.stamp;
	List *unseen = unseen_rows(queue, &is_incremental);
	EntryKeys keys = keys_begin();

	if (!is_incremental)
	{
		load_stored_segments(segments);
		cache.queue_rows.count = 0;
		if (!is_built)
			keys_add_all(&keys);
	}
	for (int i = 0; i < list_length(unseen); i++)
	{
		SqlRow row = sql_row(queue, list_nth_int(unseen, i));

		backlog_add_keys(row, &keys);
		keys_add(&cache.queue_rows, row_int8(row, QUEUED_ID));
	}
	keys_sort(&cache.queue_rows);
	if (keys.count > 0)
		add_to_overlay(&keys);
	cache.stamp = stamp;
}

IndexSnapshot *
index_cache_open(void)
{
	SnapshotKey snapshot_key = key_of_snapshot(GetActiveSnapshot());

	if (!cache.is_valid || has_too_many_stale_values())
		reset_cache();

	/* A search that failed did not trim the cache. */
	index_cache_trim();

	/* A SERIALIZABLE transaction always reads the queue, so that it takes its predicate locks. */
	if (snapshot_key.xmax == InvalidTransactionId || snapshot_key.xmax != cache.snapshot_key.xmax ||
		snapshot_key.running != cache.snapshot_key.running || IsolationIsSerializable())
	{
		MemoryContext scratch = scratch_begin();

		cache.is_valid = false;
		refresh_cache();
		cache.snapshot_key = snapshot_key;
		cache.is_valid = true;
		scratch_end(scratch);
	}
	return &cache.index;
}
