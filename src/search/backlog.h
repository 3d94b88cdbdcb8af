/*
 * backlog.h
 */
#ifndef CATALOG_BACKLOG_H
#define CATALOG_BACKLOG_H

#include "db/sql.h"
#include "search/queue.h"

extern TimestampTz index_rebuilt_at(void);

/* False after a restore, until the first fold. */
extern bool index_is_built(void);

/* The rows of the queue, and the entries that one of them stands for. */
enum
{
	QUEUED_ID,
	QUEUED_AT,
	QUEUED_SIZE,
	QUEUED_EXTENT,
	QUEUED_KEYS
};
extern SqlRows backlog_list(void);
extern void backlog_add_keys(SqlRow row, Keys *keys);

/* Whether it should be folded without waiting for the interval. */
extern bool backlog_is_urgent(void);

typedef struct QueueBacklog
{
	SqlRows rows;
	int64 size;
	Extent extent;
	TimestampTz oldest;
} QueueBacklog;

extern QueueBacklog backlog_read(void);

#endif
