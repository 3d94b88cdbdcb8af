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

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "base/scratch.h"
#include "db/locks.h"
#include "db/lookup.h"
#include "db/settings.h"
#include "db/subtransaction.h"
#include "json/jsonb_build.h"
#include "search/fold.h"
#include "search/inverter.h"
#include "search/queue.h"
#include "search/segment.h"

/* Each backend that searches indexes the queue for itself: some milliseconds at this length. */
#define LONG_QUEUE 1024

/* With more segments that could be merged than these, a commit merges too. */
#define CROWD 128

/* One that is larger is merged only to be rid of its dead entries.  A full one always is. */
#define SETTLED_ENTRIES (SEGMENT_ENTRIES / 4)
#define SETTLED_BYTES (5 * 1024 * 1024)

#define RETRY_BUSY_SECONDS 2
#define RETRY_FAILED_SECONDS 60

/* 0 if it is not built, or was built by a version that lays it out differently. */
static TimestampTz
rebuilt_at(void)
{
	SqlRows rows = lookup_all("search_state", LOOKUP_COLUMNS("format", "rebuilt_at"));

	return rows.count > 0 && row_int4(sql_row(rows, 0), 0) == INDEX_FORMAT
			   ? row_int8(sql_row(rows, 0), 1)
			   : 0;
}

bool
index_is_built(void)
{
	return rebuilt_at() != 0;
}

SqlRows
backlog_list(void)
{
	return lookup_all("search_queue", LOOKUP_COLUMNS("id", "queued_at", "size", "extent", "keys"));
}

/* Members are looked for now: the writer could not see those that were added beside it. */
void
backlog_add_keys(SqlRow row, Keys *keys)
{
	int64 first = keys->count;

	CHECK_FOR_INTERRUPTS();
	keys_add_array(keys, row_datum(row, QUEUED_KEYS));
	if (row_int4(row, QUEUED_EXTENT) != EXTENT_MEMBERS)
		return;
	for (int64 i = keys->count - 1; i >= first; i--)
	{
		if (keys->items[i] < 0)
			keys_add_members(keys, keys->items[i]);
	}
}

typedef struct Backlog
{
	SqlRows rows;
	int64 size;
	Extent extent;
	TimestampTz oldest;
} Backlog;

static Backlog
read_backlog(void)
{
	Backlog backlog = {backlog_list(), 0, EXTENT_ENTRIES, DT_NOEND};

	for (int64 i = 0; i < backlog.rows.count; i++)
	{
		SqlRow row = sql_row(backlog.rows, i);

		backlog.size += row_int4(row, QUEUED_SIZE);
		backlog.extent = Max(backlog.extent, (Extent) row_int4(row, QUEUED_EXTENT));
		backlog.oldest = Min(backlog.oldest, row_int8(row, QUEUED_AT));
	}
	return backlog;
}

bool
backlog_is_urgent(void)
{
	Backlog backlog = read_backlog();

	return backlog.size > LONG_QUEUE || backlog.extent != EXTENT_ENTRIES || !index_is_built();
}

static int
size_of(const Segment *segment)
{
	return segment->header->starts[SECTION_COUNT] >= SETTLED_BYTES ? SEGMENT_ENTRIES
																   : (int) segment_live(segment);
}

static int
compare_sizes(const ListCell *a, const ListCell *b)
{
	return size_of(lfirst(a)) - size_of(lfirst(b));
}

/*
 * Small segments join the new one if together they are no smaller than half the
 * largest of them.  So sizes grow geometrically, and an entry is read a few times only.
 */
static int
count_to_merge(const List *by_size, int64 new_entries, FoldEffort effort)
{
	int count = 0;
	int unsettled = 0;

	while (unsettled < list_length(by_size) &&
		   size_of(list_nth(by_size, unsettled)) < SETTLED_ENTRIES)
		unsettled++;
	for (int i = 0; i < unsettled; i++)
	{
		uint32 live = segment_live(list_nth(by_size, i));

		if (effort == FOLD_QUICKLY && unsettled <= CROWD && live >= LARGE_BATCH)
			break;
		if (live <= 2 * new_entries)
			count = i + 1;
		new_entries += live;
	}
	return count;
}

static List *
open_by_size(const Keys *killed, List **changed)
{
	SqlRows rows = segments_list();
	List *segments = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		Segment *segment = segment_open(sql_row(rows, i));

		if (segment_kill(segment, killed))
			*changed = lappend(*changed, segment);
		segments = lappend(segments, segment);
	}
	list_sort(segments, compare_sizes);
	return segments;
}

/* Take the keys out of the stored segments, and add those of the segments that are given up. */
static void
make_way(Keys *keys, FoldEffort effort)
{
	List *changed = NIL;
	List *segments = open_by_size(keys, &changed);
	int merged = count_to_merge(segments, keys->count, effort);

	for (int i = 0; i < list_length(segments); i++)
	{
		Segment *segment = list_nth(segments, i);

		if (i < merged || (effort != FOLD_QUICKLY && segment->dead_count > segment_live(segment)))
		{
			segment_add_live_keys(segment, keys);
			segment_delete(segment->id);
		}
		else if (list_member_ptr(changed, segment))
			segment_store_dead(segment);
		segment_close(segment);
	}
}

static void
store_image(void *argument, const Header *image)
{
	segment_store(image);
}

static int64
fold(FoldEffort effort)
{
	Backlog backlog = read_backlog();
	bool rebuilds = effort == FOLD_REBUILD || backlog.extent == EXTENT_INDEX || !index_is_built();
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
		make_way(&keys, effort);
	}
	keys_sort(&keys);
	invert_entries(&keys, store_image, NULL);
	sql_exec("DELETE FROM catalog_store.search_queue WHERE id = ANY ($1)",
			 arg_datum(INT8ARRAYOID, keys_to_array(&read_rows)));
	return keys.count;
}

int64
index_fold(FoldEffort effort)
{
	MemoryContext scratch = scratch_begin();
	int64 count;

	snapshot_push_fresh();
	count = fold(effort);
	PopActiveSnapshot();
	scratch_end(scratch);
	return count;
}

static TimestampTz
seconds_after(TimestampTz time, int seconds)
{
	return time == DT_NOEND ? time : time + seconds * USECS_PER_SEC;
}

static bool
needs_merging(void)
{
	List *changed = NIL;
	Keys none = keys_begin();

	return count_to_merge(open_by_size(&none, &changed), 0, FOLD_AND_MERGE) > 1;
}

typedef struct Upkeep
{
	bool is_call;
	TimestampTz next;
} Upkeep;

/* Whoever schedules CALL catalog_run_due() has chosen the interval, so a call folds it all. */
static void
keep_up(void *argument)
{
	Upkeep *upkeep = argument;
	TimestampTz now = GetCurrentTimestamp();
	TimestampTz rebuild_at = seconds_after(rebuilt_at(), setting_index_sync_seconds);
	TimestampTz fold_at =
		seconds_after(read_backlog().oldest, upkeep->is_call ? 0 : setting_index_reconcile_seconds);
	bool rebuilds = rebuild_at <= now;

	upkeep->next =
		seconds_after(now, Min(setting_index_reconcile_seconds, setting_index_sync_seconds));
	if (!rebuilds && fold_at > now && !backlog_is_urgent() && !needs_merging())
		upkeep->next = Min(upkeep->next, Min(fold_at, rebuild_at));
	else if (lock_try(LOCK_INDEX, 0))
		index_fold(rebuilds ? FOLD_REBUILD : FOLD_AND_MERGE);
	else
		upkeep->next = seconds_after(now, RETRY_BUSY_SECONDS);
}

/* Scans go on even if the index cannot be kept: search is then slower, and still right. */
TimestampTz
index_keep_up(bool is_call)
{
	Upkeep upkeep = {is_call, 0};
	ErrorData *error = run_in_subtransaction(keep_up, &upkeep, SUBTRANSACTION_COMMIT);

	if (error == NULL)
		return upkeep.next;
	ereport(WARNING, errmsg("could not update the search index: %s", error_as_line(error)));
	return seconds_after(GetCurrentTimestamp(), RETRY_FAILED_SECONDS);
}

PG_FUNCTION_INFO_V1(catalog_reindex);
Datum
catalog_reindex(PG_FUNCTION_ARGS)
{
	Builder out = build_document();

	caller_require_admin("rebuild the search index");
	PreventCommandIfReadOnly("catalog_reindex()");
	lock_wait(LOCK_INDEX, 0);
	build_int(&out, "indexed", index_fold(FOLD_REBUILD));
	PG_RETURN_JSONB_P(build_finish(&out));
}
