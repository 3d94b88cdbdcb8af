/*
 * backlog.c
 *		Reading what remains to be indexed: the queue, and whether an index is stored at all.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/lookup.h"
#include "search/backlog.h"
#include "search/format.h"

/*
 * A queue with more keys than this is merged at once.  Each backend that searches must index the
 * queue for itself, which takes some milliseconds at this length.
 */
#define LONG_QUEUE 1024

TimestampTz
index_rebuilt_at(void)
{
	SqlRows rows = lookup_all("search_state", LOOKUP_COLUMNS("format", "rebuilt_at"));

	return rows.count > 0 && row_int4(sql_row(rows, 0), 0) == INDEX_FORMAT
			   ? row_int8(sql_row(rows, 0), 1)
			   : 0;
}

bool
index_is_built(void)
{
	return index_rebuilt_at() != 0;
}

SqlRows
backlog_list(void)
{
	return lookup_all("search_queue", LOOKUP_COLUMNS("id", "queued_at", "size", "extent", "keys"));
}

/*
 * With SCOPE_ENTRIES_AND_MEMBERS, also add the entries that link to each queued term or domain;
 * those have negative keys. The links are looked up here and not when the row is queued, because
 * the queuing transaction could not see links that others were adding at the same time.
 */
void
backlog_add_keys(SqlRow row, EntryKeys *keys)
{
	int64 first = keys->count;

	CHECK_FOR_INTERRUPTS();
	keys_add_array(keys, row_datum(row, QUEUED_KEYS));
	if (row_int4(row, QUEUED_SCOPE) != SCOPE_ENTRIES_AND_MEMBERS)
		return;
	for (int64 i = keys->count - 1; i >= first; i--)
	{
		if (keys->items[i] < 0)
			keys_add_members(keys, keys->items[i]);
	}
}

QueueBacklog
backlog_read(void)
{
	QueueBacklog backlog = {backlog_list(), 0, SCOPE_ENTRIES, DT_NOEND};

	for (int64 i = 0; i < backlog.rows.count; i++)
	{
		SqlRow row = sql_row(backlog.rows, i);

		backlog.size += row_int4(row, QUEUED_SIZE);
		backlog.scope = Max(backlog.scope, (QueueScope) row_int4(row, QUEUED_SCOPE));
		backlog.oldest = Min(backlog.oldest, row_int8(row, QUEUED_AT));
	}
	return backlog;
}

bool
backlog_is_urgent(void)
{
	QueueBacklog backlog = backlog_read();

	return backlog.size > LONG_QUEUE || backlog.scope != SCOPE_ENTRIES || !index_is_built();
}
