/*
 * backlog.h
 *		Reading what remains to be indexed: the queue, and whether an index is stored at all.
 *
 * The queue is the table search_queue, which lists the entries that have changed since they were
 * indexed (see queue.h). These functions read with the active snapshot.
 */
#ifndef CATALOG_BACKLOG_H
#define CATALOG_BACKLOG_H

#include "db/sql.h"
#include "search/queue.h"

/* Return when the index was last rebuilt, or 0 if none is stored in this version's format. */
extern TimestampTz index_rebuilt_at(void);

/* Return whether there is a usable stored index.  After a restore there is none at first. */
extern bool index_is_built(void);

/* The columns of the rows that backlog_list returns. */
enum
{
	QUEUED_ID,
	QUEUED_AT,
	QUEUED_SIZE,
	QUEUED_SCOPE,
	QUEUED_KEYS
};

/* Return all rows of the queue. */
extern SqlRows backlog_list(void);

/* Add the keys of the entries that one row of the queue asks to have indexed again. */
extern void backlog_add_keys(SqlRow row, EntryKeys *keys);

/* Return whether the queue should be merged before catalog.index_reconcile_interval is up. */
extern bool backlog_is_urgent(void);

/* The whole queue, with a summary. */
typedef struct QueueBacklog
{
	SqlRows rows;
	int64 size;			/* how many keys, counting repeats */
	QueueScope scope;	/* the widest that any row asks for */
	TimestampTz oldest; /* DT_NOEND if the queue is empty */
} QueueBacklog;

extern QueueBacklog backlog_read(void);

#endif
