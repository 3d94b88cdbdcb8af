/*
 * view.c
 *		The index as the active snapshot has it.
 *
 * A backend keeps the stored segments that it has read, and lays over them small
 * ones of its own, which it makes from the entries that the queue names.  These
 * stay good for as long as the stored segments are the same and every row of the
 * queue that went into them is still seen.  So a search after one more change
 * reads one entry, and one after a rollback reads the queue anew.
 *
 * Where no index is built, as after a restore, all entries are in the overlay.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "db/lookup.h"
#include "db/settings.h"
#include "search/fold.h"
#include "search/inverter.h"
#include "search/view.h"

/* Facets' values are forgotten, with all else, once their number has grown this much. */
#define STALE_VALUES 1000000

/* Two snapshots that have the same of these see the same rows. */
typedef struct Moment
{
	TransactionId xmax;
	uint64 running; /* a hash of those that have not ended */
} Moment;

static struct
{
	MemoryContext context; /* NULL until the first search */
	bool is_sound;		   /* false while it changes, and so after an error */
	View view;
	Moment moment;
	uint64 stamp; /* of the stored segments; 0 if the overlay cannot be kept */
	Keys queue_rows;
} cache;

/* Zero if the snapshot is one that cannot be compared. */
static Moment
moment_of(Snapshot snapshot)
{
	if (TransactionIdIsValid(GetTopTransactionIdIfAny()) || snapshot->suboverflowed)
		return (Moment){0};
	return (Moment){snapshot->xmax,
					hash_bytes_extended(
						(const unsigned char *) snapshot->xip,
						(int) (snapshot->xcnt * sizeof(TransactionId)),
						hash_bytes_extended((const unsigned char *) snapshot->subxip,
											(int) (snapshot->subxcnt * sizeof(TransactionId)), 0))};
}

static void
start_over(void)
{
	MemoryContext caller;

	if (cache.context == NULL)
		cache.context =
			AllocSetContextCreate(TopMemoryContext, "catalog search", ALLOCSET_DEFAULT_SIZES);
	cache.is_sound = false;
	MemoryContextReset(cache.context);
	caller = MemoryContextSwitchTo(cache.context);
	cache.view.segments = NIL;
	numbering_begin(&cache.view.values);
	cache.queue_rows = keys_begin();
	cache.moment = (Moment){0};
	cache.stamp = 0;
	MemoryContextSwitchTo(caller);
}

static bool
is_too_large(void)
{
	int64 bytes = 0;
	int64 values = 0;

	for (int i = 0; i < list_length(cache.view.segments); i++)
	{
		const Segment *segment = list_nth(cache.view.segments, i);

		bytes += segment->bytes_read;
		values += segment->header->values;
	}
	return bytes / 1024 > setting_search_cache_kilobytes ||
		   cache.view.values.count > values + STALE_VALUES;
}

static void
keep(Segment *segment)
{
	MemoryContext caller = MemoryContextSwitchTo(cache.context);

	MemoryContextSetParent(segment->context, cache.context);
	cache.view.segments = lappend(cache.view.segments, segment);
	MemoryContextSwitchTo(caller);
}

static void
keep_image(void *argument, const Header *image)
{
	keep(segment_of_image(image));
}

/* Leave only the stored segments, as these rows have them. */
static void
use_stored(SqlRows rows)
{
	List *earlier = cache.view.segments;

	cache.view.segments = NIL;
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Segment *segment = NULL;

		for (int j = 0; j < list_length(earlier) && segment == NULL; j++)
		{
			if (((Segment *) list_nth(earlier, j))->id != row_int8(row, SEGMENT_ID))
				continue;
			segment = list_nth(earlier, j);
			earlier = list_delete_nth_cell(earlier, j);
			segment_read_dead(segment, row);
		}
		keep(segment != NULL ? segment : segment_open(row));
	}
	for (int i = 0; i < list_length(earlier); i++)
		segment_close(list_nth(earlier, i));
	list_free(earlier);
}

/* The overlay's smallest segments join the new one, so that there are always few. */
static void
lay_over(Keys *keys)
{
	keys_sort(keys);
	for (int i = 0; i < list_length(cache.view.segments); i++)
		segment_kill(list_nth(cache.view.segments, i), keys);
	while (cache.view.segments != NIL)
	{
		Segment *last = llast(cache.view.segments);

		if (last->id != 0 || segment_live(last) > 2 * keys->count)
			break;
		segment_add_live_keys(last, keys);
		segment_close(last);
		cache.view.segments = list_delete_last(cache.view.segments);
	}
	keys_sort(keys);
	invert_entries(keys, keep_image, NULL);
}

/* A restore writes to the tables without a word to the queue, until the catalog is activated. */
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

/* The rows that are not in the overlay yet; or all, if it has one that is not among them. */
static List *
unseen_rows(SqlRows queue, bool *is_continued)
{
	List *unseen = NIL;

	for (int64 i = 0; i < queue.count; i++)
	{
		if (!*is_continued || !keys_have(&cache.queue_rows, row_int8(sql_row(queue, i), QUEUED_ID)))
			unseen = lappend_int(unseen, (int) i);
	}
	if (!*is_continued || queue.count - list_length(unseen) == cache.queue_rows.count)
		return unseen;
	*is_continued = false;
	return unseen_rows(queue, is_continued);
}

static void
refresh(void)
{
	bool is_built = index_is_built();
	SqlRows segments = is_built ? segments_list() : (SqlRows){0};
	SqlRows queue = backlog_list();
	uint64 stamp = stamp_of(segments, is_built);
	bool is_continued = stamp != 0 && stamp == cache.stamp;
	List *unseen = unseen_rows(queue, &is_continued);
	Keys keys = keys_begin();

	if (!is_continued)
	{
		use_stored(segments);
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
		lay_over(&keys);
	cache.stamp = stamp;
}

View *
view_open(void)
{
	Moment moment = moment_of(GetActiveSnapshot());

	if (!cache.is_sound || is_too_large())
		start_over();

	/* A SERIALIZABLE transaction must be seen to read the queue. */
	if (moment.xmax == InvalidTransactionId || moment.xmax != cache.moment.xmax ||
		moment.running != cache.moment.running || IsolationIsSerializable())
	{
		MemoryContext scratch = scratch_begin();

		cache.is_sound = false;
		refresh();
		cache.moment = moment;
		cache.is_sound = true;
		scratch_end(scratch);
	}
	return &cache.view;
}
