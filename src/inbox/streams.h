/*
 * streams.h
 *		Reading the events that a role is interested in, in the order of their cursors.
 *
 * A stream is the events that have one key in one index of the log, such as those of one dataset.
 * The streams are merged, so the cost depends on how many there are and on how many events are
 * read, and not on the size of the log.  Nothing here checks access.
 */
#ifndef CATALOG_INBOX_STREAMS_H
#define CATALOG_INBOX_STREAMS_H

#include "nodes/pg_list.h"

/* A set of types of event, with a bit for each. */
typedef uint64 TypeSet;

#define ALL_TYPES PG_UINT64_MAX

/* Why events are of interest.  If several apply to one event, the first is shown. */
typedef enum InboxReason
{
	REASON_WATCHED,
	REASON_UPSTREAM,
	REASON_MAY_WAIT /* a request or an insight, of which the reader of the event must find out */
} InboxReason;

/* Which events of a stream are wanted, and why. */
typedef struct Interest
{
	TypeSet types;
	int64 first; /* the lowest and the highest cursor */
	int64 last;
	InboxReason reason;
	bool follows_upstream;
	const char *watch; /* the reference of the watch that it comes from, or NULL */
} Interest;

/* What the key of a stream is. */
typedef enum StreamKind
{
	STREAM_SUBJECT,
	STREAM_SPACE,	  /* the space that directly holds the dataset */
	STREAM_NEW_NAME,  /* of a renamed dataset */
	STREAM_NEW_SPACE, /* the space that directly holds that */
	STREAM_IN_BULK,	  /* a connection whose datasets were all removed, or all returned */
	STREAM_REQUEST,	  /* what access was requested to */
	STREAM_TYPE
} StreamKind;

/* The cursors to read, both included, and their order. */
typedef struct CursorRange
{
	int64 first;
	int64 last;
	bool is_descending;
} CursorRange;

typedef struct EventStreams EventStreams;

/* Begin with no streams.  All the memory that they take is in the current context. */
extern EventStreams *streams_create(CursorRange range);

/* Return the set that has only this type. */
extern TypeSet streams_type(const EventStreams *streams, const char *name);

/*
 * Reduce an interest to the cursors that are read, and to the types that are not covered by one of
 * the interests in the list.  Returns a copy, or NULL if nothing is left.
 */
extern Interest *streams_uncovered(const EventStreams *streams, const List *interests,
								   Interest interest);

/* Add an interest to a stream, before the first read.  The strings are not copied. */
extern void streams_add(EventStreams *streams, StreamKind kind, const char *key, Interest interest);

/* Find the next event with the active snapshot, and return its interest, or NULL at the end. */
extern const Interest *streams_next(EventStreams *streams, int64 *cursor);

/* Close the indexes.  The next read opens them again. */
extern void streams_pause(EventStreams *streams);

#endif
