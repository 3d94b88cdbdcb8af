/*
 * streams.c
 *		Reading the events that a role is interested in, in the order of their cursors.
 *
 * Each stream knows only its next event, and a heap has the streams in the order of those.  To move
 * a stream on takes one descent of its index.
 */
#include "postgres.h"

#include "lib/binaryheap.h"

#include "base/string_map.h"
#include "db/lookup.h"
#include "inbox/streams.h"

#define STREAM_KINDS (STREAM_TYPE + 1)

/* After this many unwanted events in a row, a stream skips to the next of a wanted type. */
#define MISSES_BEFORE_SKIP 40

typedef struct Stream
{
	StreamKind kind;
	Datum key;
	List *interests; /* of Interest */
	Interest all;	 /* the types and cursors of those together */

	/* Its next event. */
	int64 cursor;
	const Interest *interest;
} Stream;

struct EventStreams
{
	CursorRange range;
	MemoryContext context;
	const char **type_names; /* in the order of their bits */
	int type_count;
	StringMap *by_key[STREAM_KINDS];
	Lookup lookups[STREAM_KINDS];
	List *all;
	binaryheap *heap; /* the streams that have a next event; NULL before the first read */
};

/* clang-format off */
enum {EVENT_CURSOR, EVENT_TYPE};

static const char *const event_columns[] = {"cursor", "type", NULL};
static const char *const index_names[STREAM_KINDS] = {
	"event_subject", "event_space", "event_new_name", "event_new_space", "event_in_bulk",
	"event_request", "event_type"};
/* clang-format on */

EventStreams *
streams_create(CursorRange range)
{
	EventStreams *streams = palloc0(sizeof(EventStreams));
	SqlRow types = sql_row(sql_read("SELECT catalog_store.event_types()"), 0);

	streams->range = range;
	streams->context = CurrentMemoryContext;
	streams->type_names = text_array_elements(row_datum(types, 0), &streams->type_count);
	if (streams->type_count > 63)
		elog(ERROR, "there are too many types of event");
	for (int kind = 0; kind < STREAM_KINDS; kind++)
	{
		streams->by_key[kind] = map_create();
		(range.is_descending ? lookup_init_back_from : lookup_init_from)(
			&streams->lookups[kind], "event", index_names[kind], 2, event_columns);
	}
	return streams;
}

/* A name that is not in the list gets the bit after the last, which only ALL_TYPES has. */
static TypeSet
type_named(const EventStreams *streams, const char *name, size_t length)
{
	int bit = 0;

	while (bit < streams->type_count && (strlen(streams->type_names[bit]) != length ||
										 memcmp(streams->type_names[bit], name, length) != 0))
		bit++;
	return (TypeSet) 1 << bit;
}

TypeSet
streams_type(const EventStreams *streams, const char *name)
{
	return type_named(streams, name, strlen(name));
}

Interest *
streams_uncovered(const EventStreams *streams, const List *interests, Interest interest)
{
	Interest *copy;

	interest.first = Max(interest.first, streams->range.first);
	interest.last = Min(interest.last, streams->range.last);
	for (int i = 0; i < list_length(interests) && interest.types != 0; i++)
	{
		const Interest *other = list_nth(interests, i);

		if (other->first <= interest.first && other->last >= interest.last &&
			other->reason <= interest.reason &&
			(other->follows_upstream || !interest.follows_upstream))
			interest.types &= ~other->types;
	}
	if (interest.types == 0 || interest.first > interest.last)
		return NULL;
	copy = palloc(sizeof(Interest));
	*copy = interest;
	return copy;
}

void
streams_add(EventStreams *streams, StreamKind kind, const char *key, Interest interest)
{
	Stream *stream = map_get(streams->by_key[kind], key);
	Interest *added =
		streams_uncovered(streams, stream != NULL ? stream->interests : NIL, interest);

	Assert(streams->heap == NULL && CurrentMemoryContext == streams->context);
	if (added == NULL)
		return;
	if (stream == NULL)
	{
		stream = palloc(sizeof(Stream));
		*stream = (Stream){.kind = kind, .key = CStringGetTextDatum(key), .all = *added};
		map_put(streams->by_key[kind], key, stream);
		streams->all = lappend(streams->all, stream);
	}
	stream->interests = lappend(stream->interests, added);
	stream->all.types |= added->types;
	stream->all.first = Min(stream->all.first, added->first);
	stream->all.last = Max(stream->all.last, added->last);
}

static bool
has_cursor(const Interest *interest, int64 cursor)
{
	return cursor >= interest->first && cursor <= interest->last;
}

static bool
comes_before(const EventStreams *streams, int64 one, int64 other)
{
	return streams->range.is_descending ? one > other : one < other;
}

static int64
after(const EventStreams *streams, int64 cursor)
{
	return streams->range.is_descending ? cursor - 1 : cursor + 1;
}

/* Return the stream's interest in the event that the lookup is at, or NULL if it has none. */
static const Interest *
interest_in(const EventStreams *streams, const Stream *stream, const Lookup *events)
{
	const text *name = DatumGetTextPP(events->values[EVENT_TYPE]);
	TypeSet type = type_named(streams, VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name));
	const Interest *best = NULL;

	for (int i = 0; i < list_length(stream->interests); i++)
	{
		const Interest *interest = list_nth(stream->interests, i);

		if ((interest->types & type) != 0 &&
			has_cursor(interest, DatumGetInt64(events->values[EVENT_CURSOR])) &&
			(best == NULL || interest->reason < best->reason))
			best = interest;
	}
	return best;
}

/* Move *cursor on to the first event of the whole log that has one of these types, if any has. */
static bool
skip_to_types(EventStreams *streams, TypeSet types, int64 *cursor)
{
	Lookup *events = &streams->lookups[STREAM_TYPE];
	int64 start = *cursor;
	bool is_found = false;

	for (int bit = 0; bit < streams->type_count; bit++)
	{
		text *name;

		if ((types & ((TypeSet) 1 << bit)) == 0)
			continue;
		name = cstring_to_text(streams->type_names[bit]);
		if (lookup_find(events, PointerGetDatum(name), Int64GetDatum(start)) &&
			(!is_found ||
			 comes_before(streams, DatumGetInt64(events->values[EVENT_CURSOR]), *cursor)))
		{
			*cursor = DatumGetInt64(events->values[EVENT_CURSOR]);
			is_found = true;
		}
		pfree(name);
	}
	return is_found;
}

/* Move a stream to its first wanted event at or past a cursor.  Returns false if it has none. */
static bool
seek(EventStreams *streams, Stream *stream, int64 cursor)
{
	Lookup *events = &streams->lookups[stream->kind];

	do
	{
		lookup_start(events, stream->key, Int64GetDatum(cursor));
		for (int misses = 0; misses < MISSES_BEFORE_SKIP; misses++)
		{
			if (!lookup_next(events))
				return false;
			stream->cursor = DatumGetInt64(events->values[EVENT_CURSOR]);
			if (!has_cursor(&stream->all, stream->cursor))
				return false;
			stream->interest = interest_in(streams, stream, events);
			if (stream->interest != NULL)
				return true;
		}
		cursor = after(streams, stream->cursor);
	} while (skip_to_types(streams, stream->all.types, &cursor));
	return false;
}

/* The heap has its greatest member on top: the stream with the next event, and its best reason. */
static int
compare_streams(Datum left, Datum right, void *streams)
{
	const Stream *a = (const Stream *) DatumGetPointer(left);
	const Stream *b = (const Stream *) DatumGetPointer(right);

	if (a->cursor != b->cursor)
		return comes_before(streams, a->cursor, b->cursor) ? 1 : -1;
	if (a->interest->reason != b->interest->reason)
		return a->interest->reason < b->interest->reason ? 1 : -1;
	return a->interest->watch != NULL ? strcmp(b->interest->watch, a->interest->watch) : 0;
}

static void
start_streams(EventStreams *streams)
{
	MemoryContext caller = MemoryContextSwitchTo(streams->context);

	streams->heap = binaryheap_allocate(list_length(streams->all) + 1, compare_streams, streams);
	MemoryContextSwitchTo(caller);
	for (int i = 0; i < list_length(streams->all); i++)
	{
		Stream *stream = list_nth(streams->all, i);

		if (seek(streams, stream,
				 streams->range.is_descending ? stream->all.last : stream->all.first))
			binaryheap_add(streams->heap, PointerGetDatum(stream));
	}
}

static Stream *
top_stream(EventStreams *streams)
{
	return binaryheap_empty(streams->heap)
			   ? NULL
			   : (Stream *) DatumGetPointer(binaryheap_first(streams->heap));
}

const Interest *
streams_next(EventStreams *streams, int64 *cursor)
{
	const Interest *interest;
	Stream *stream;

	if (streams->heap == NULL)
		start_streams(streams);
	stream = top_stream(streams);
	if (stream == NULL)
		return NULL;
	*cursor = stream->cursor;
	interest = stream->interest;

	/* Several streams may have this event, and all of them move past it. */
	for (; stream != NULL && stream->cursor == *cursor; stream = top_stream(streams))
	{
		if (seek(streams, stream, after(streams, *cursor)))
			binaryheap_replace_first(streams->heap, PointerGetDatum(stream));
		else
			binaryheap_remove_first(streams->heap);
	}
	return interest;
}

void
streams_pause(EventStreams *streams)
{
	for (int kind = 0; kind < STREAM_KINDS; kind++)
		lookup_close(&streams->lookups[kind]);
}
