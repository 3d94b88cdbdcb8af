/*
 * reader.h
 *		Reading the caller's inbox, in the order of its cursors.
 *
 * An inbox is not stored.  It is those events of the log that the caller may see now, and that a
 * watch covers or that wait for the caller.  So writing an event costs the same however many roles
 * watch it.
 */
#ifndef CATALOG_INBOX_READER_H
#define CATALOG_INBOX_READER_H

#include "db/sql.h"
#include "inbox/streams.h"

/* The numbers of two columns of catalog.inbox_rows(), from 1. */
#define INBOX_CURSOR_COLUMN 1
#define INBOX_READ_COLUMN 11

/* Which rows of the inbox to read. */
typedef struct InboxQuery
{
	CursorRange range;
	bool skips_read;
	bool skips_unread;
} InboxQuery;

/* Every event has a cursor of 1 or more. */
#define WHOLE_INBOX ((InboxQuery){.range = {1, PG_INT64_MAX, true}})

typedef struct InboxReader InboxReader;

/*
 * Begin reading, with the active snapshot, which must be the same at each later call.  The reader
 * holds nothing but memory of the current context, so it need not be closed.
 */
extern InboxReader *inbox_open(InboxQuery query);

/* Read a row of catalog.inbox_rows(), which is valid until the next call, or return false. */
extern bool inbox_next(InboxReader *reader, SqlRow *row);

/* The SQL function catalog.inbox_rows(). */
extern PGDLLEXPORT Datum catalog_inbox_rows(PG_FUNCTION_ARGS);

#endif
