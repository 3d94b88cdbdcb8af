/*
 * log.c
 *		Appending to the event log.
 *
 * Each event has a cursor, and a reader that sees one cursor must see all the lower ones.  So the
 * commit numbers and inserts the events, under LOCK_FEED, which it holds until it is visible.  An
 * open transaction holds no lock of the log, however long it stays open.
 *
 * A large commit would hold that lock for long.  It therefore inserts its events first, with
 * cursors that are far ahead, while other commits go on with those below.  Then it takes the lock
 * only to move the sequence past its own.  It inserts them before the step that takes LOCK_LABELS,
 * because most other commits need that lock too.
 *
 * No code of ours runs at COMMIT PREPARED.  PREPARE therefore stores the events with negative
 * cursors, which no reader sees, and a later commit gives them their place.
 */
#include "postgres.h"

#include "access/twophase.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "commands/async.h"
#include "commands/sequence.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "authz/changes.h"
#include "db/identity.h"
#include "db/loader.h"
#include "db/locks.h"
#include "db/lookup.h"
#include "events/buffer.h"
#include "events/log.h"
#include "jobs/wakeup.h"
#include "ref/type.h"
#include "search/queue.h"

#define CHANNEL "catalog_events"

/* A large commit leaves this many cursors to other commits for each event that it has. */
#define HEADROOM 100

/* The events of one commit, as they are being inserted. */
typedef struct EventRows
{
	RowLoader *loader;
	TimestampTz at;
	int64 first; /* the first cursor */
	int64 next;
} EventRows;

/* What this transaction has to store. */
typedef struct PendingEvents
{
	CommitBuffer *buffer; /* NULL if there is nothing */
	Oid sequence;		  /* the sequence event_cursor; gone if the extension was dropped */
	bool has_purged;
	bool publishes_prepared;

	/* The events that a large commit has inserted ahead, or NULL.  Any later ones are in "buffer".
	 */
	CommitBuffer *ahead;
	EventRows ahead_rows;
} PendingEvents;

static PendingEvents pending;
static void (*earlier_step)(void); /* see events_set_earlier_step */

/* Return the space that directly holds a dataset or a column.  For a space, return itself. */
static const char *
space_of(Ref ref)
{
	if (ref.entity != REF_SPACE && --ref.path.length <= 0)
		return NULL;
	return ref_print(&(Ref){REF_SPACE, ref.kind, ref.connection, ref.path, NULL});
}

static void
insert_row(void *argument, RecordReader record)
{
	EventRows *rows = argument;
	bool breaking = record_byte(&record);
	const char *type = record_string(&record);
	const char *ref = record_string(&record);
	const char *space = record_string(&record);
	const char *connection = record_string(&record);
	const char *actor = record_string(&record);
	Jsonb *detail = palloc(record.end - record.at);

	memcpy(detail, record.at, record.end - record.at);
	loader_insert(rows->loader, arg_int8(rows->next++), arg_time(rows->at), arg_bool(breaking),
				  arg_text(type), arg_text(ref),
				  arg_text(ref != NULL ? ref_without_column(ref) : NULL), arg_text(space),
				  arg_text(connection), arg_text(actor), arg_unchecked_jsonb(detail));
}

static RowLoader *
open_table(void)
{
	return loader_begin("event",
						LOOKUP_COLUMNS("cursor", "at", "breaking", "type", "ref", "subject",
									   "space", "connection", "actor", "detail"));
}

/* Insert a buffer's events with consecutive cursors, and close the loader. */
static EventRows
insert_rows(RowLoader *loader, const CommitBuffer *buffer, int64 first)
{
	EventRows rows = {loader, GetCurrentTimestamp(), first, first};

	buffer_read(buffer, insert_row, &rows);
	loader_end(loader);
	if (pending.has_purged)
		sql_exec(
			"DELETE FROM catalog_store.event e "
			"WHERE cursor >= $1 AND cursor < $2 AND at = $3 AND connection IS NOT NULL "
			"  AND NOT EXISTS (SELECT FROM catalog_store.connection WHERE name = e.connection)",
			arg_int8(first), arg_int8(rows.next), arg_time(rows.at));
	return rows;
}

/*
 * Take the lock, and first publish the events of prepared transactions.  An old snapshot could
 * show some that are published already, so a transaction that has one leaves them to the next.
 */
static void
lock_log(void)
{
	lock_wait(LOCK_FEED, 0);
	if ((max_prepared_xacts > 0 || pending.publishes_prepared) && !IsolationUsesXactSnapshot())
		sql_exec("SELECT catalog_store.publish_prepared_events()");
}

static void
write_under_lock(const CommitBuffer *buffer)
{
	RowLoader *loader = open_table();
	int64 count = buffer_count(buffer);
	int64 last = 0;

	lock_log();
	for (int64 i = 0; i < count; i++)
		last = nextval_internal(pending.sequence, false);

	/* A large commit may have taken one of these numbers too, but it uses that for no event. */
	insert_rows(loader, buffer, last - count + 1);
}

static void
insert_ahead(void)
{
	int64 first;

	lock_wait(LOCK_LARGE_COMMIT, 0);
	first = nextval_internal(pending.sequence, false) + HEADROOM * buffer_count(pending.buffer);
	pending.ahead_rows = insert_rows(open_table(), pending.buffer, first);
	pending.ahead = pending.buffer;
	pending.buffer = buffer_begin();
}

/*
 * Move the sequence past the events that were inserted ahead.  If other commits have used up the
 * cursors that were left for them, insert those events again instead.
 */
static void
finish_ahead(void)
{
	EventRows rows = pending.ahead_rows;

	lock_log();
	if (nextval_internal(pending.sequence, false) <= rows.first)
		DirectFunctionCall2(setval_oid, ObjectIdGetDatum(pending.sequence),
							Int64GetDatum(rows.next - 1));
	else
	{
		sql_exec("DELETE FROM catalog_store.event WHERE cursor >= $1 AND cursor < $2 AND at = $3",
				 arg_int8(rows.first), arg_int8(rows.next), arg_time(rows.at));
		write_under_lock(pending.ahead);
	}
	buffer_close(pending.ahead);
}

static void
write_pending(void)
{
	if (sql_exec("SELECT FROM catalog_store.notifier LIMIT 1").count > 0)
		wakeup_at_commit();
	if (pending.ahead != NULL)
		finish_ahead();
	write_under_lock(pending.buffer);
	Async_Notify(CHANNEL, NULL);
}

static void
write_prepared(void)
{
	insert_rows(open_table(), pending.buffer, -buffer_count(pending.buffer));
}

/* The transaction may have dropped the extension, and even created it again. */
static bool
log_exists(void)
{
	return SearchSysCacheExists1(RELOID, ObjectIdGetDatum(pending.sequence));
}

/* Run write_pending or write_prepared, if there is anything to write, and forget the events. */
static void
store(void (*write)(void))
{
	if ((buffer_count(pending.buffer) > 0 || pending.ahead != NULL || pending.publishes_prepared) &&
		log_exists())
		identity_run_commit_step(write);
	buffer_close(pending.buffer);
	pending = (PendingEvents){0};
}

void
events_set_earlier_step(void (*step)(void))
{
	Assert(earlier_step == NULL);
	earlier_step = step;
}

void
events_before_commit(void)
{
	/* Do these first, so that other commits do not wait for them behind the lock. */
	pending_grants_apply();
	search_before_commit();
	if (pending.buffer != NULL && buffer_is_large(pending.buffer) && log_exists())
		identity_run_commit_step(insert_ahead);
	if (earlier_step != NULL)
		earlier_step();
	if (pending.buffer != NULL)
		store(write_pending);
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT && pending.buffer != NULL)
		events_before_commit();
	else if (event == XACT_EVENT_PRE_PREPARE && pending.buffer != NULL)
		store(write_prepared);
	pending = (PendingEvents){0};
}

static void
at_subtransaction_end(SubXactEvent event, SubTransactionId id, SubTransactionId parent,
					  void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB && pending.buffer != NULL)
		buffer_roll_back(pending.buffer, id);
}

static void
begin_pending(void)
{
	static bool is_registered;

	if (!is_registered)
	{
		RegisterXactCallback(at_transaction_end, NULL);
		RegisterSubXactCallback(at_subtransaction_end, NULL);
	}
	is_registered = true;
	if (pending.buffer != NULL)
		return;
	pending.sequence = get_relname_relid("event_cursor", get_namespace_oid("catalog_store", false));
	pending.buffer = buffer_begin();
}

void
event_append(const Event *event)
{
	Ref ref = event->ref != NULL ? ref_parse(event->ref) : (Ref){.connection = event->connection};
	StringInfoData record;

	Assert(event->detail != NULL && (event->ref != NULL || event->connection != NULL));
	PreventCommandIfReadOnly("INSERT");
	jsonb_require_storable(event->detail);
	initStringInfo(&record);
	record_begin(&record);
	record_put_byte(&record, event->breaking);
	record_put_string(&record, event->type);
	record_put_string(&record, event->ref);
	record_put_string(&record, space_of(ref));
	record_put_string(&record, ref.connection);
	record_put_string(&record, event->actor != NULL ? event->actor : caller_name());
	appendBinaryStringInfo(&record, (const char *) event->detail, (int) VARSIZE(event->detail));

	begin_pending();
	buffer_add(pending.buffer, record_datum(&record));
	pfree(record.data);
}

void
events_note_purge(void)
{
	pending.has_purged = pending.buffer != NULL;
}

void
events_publish_prepared(void)
{
	if (sql_exec("SELECT FROM catalog_store.event WHERE cursor < 0 ORDER BY cursor LIMIT 1")
			.count == 0)
		return;
	begin_pending();
	pending.publishes_prepared = true;
}

PG_FUNCTION_INFO_V1(catalog_store_append_event);
Datum
catalog_store_append_event(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(3))
		elog(ERROR, "only the actor of an event can be null");
	event_append(&(Event){.type = text_to_cstring(PG_GETARG_TEXT_PP(0)),
						  .ref = PG_GETARG_REF_TEXT(1),
						  .detail = PG_GETARG_JSONB_P(2),
						  .breaking = PG_GETARG_BOOL(3),
						  .actor = PG_ARGISNULL(4) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(4))});
	PG_RETURN_VOID();
}

/* The key of the index event_new_space, which must agree with the column "space". */
PG_FUNCTION_INFO_V1(catalog_space_of);
Datum
catalog_space_of(PG_FUNCTION_ARGS)
{
	const char *space = space_of(ref_parse(PG_GETARG_REF_TEXT(0)));

	if (space == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(space));
}
