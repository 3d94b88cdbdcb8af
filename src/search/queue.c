/*
 * queue.c
 *		Queuing changed entries for the search index, and merging a long queue at commit.
 *
 * The queue holds the keys of entries, and not their text. A scan and catalog_apply() may change
 * one dataset concurrently, and neither sees what the other wrote. Only a reader that comes after
 * both can tell what the dataset's words are.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "db/identity.h"
#include "db/loader.h"
#include "db/locks.h"
#include "db/lookup.h"
#include "db/settings.h"
#include "jobs/wakeup.h"
#include "search/backlog.h"
#include "search/index_writer.h"
#include "search/queue.h"
#include "search/segment.h"

/*
 * Checking whether the queue is long enough to merge reads all of it. So a commit checks only about
 * once for this many queued keys.
 */
#define CHANGES_PER_CHECK 64

/* What the current transaction has queued, including in subtransactions that rolled back. */
static struct
{
	int64 keys;		  /* how many */
	bool needs_check; /* at commit, check whether the queue needs merging */
} queued;

/*
 * Decide whether a small commit should cause a merge.  Most commits skip the costly look at the
 * whole queue, and only ask the cheap question whether the index has been built at all.
 */
static bool
queue_needs_merging(void)
{
	return queued.needs_check ? backlog_is_urgent() : !index_is_built();
}

/*
 * If the queue needs merging, wake the worker.  Also merge it here if this transaction queued
 * many entries or if no worker runs, unless another process is merging already.
 */
static void
merge_or_wake_worker(void)
{
	bool is_large = queued.keys >= LARGE_BATCH;

	/*
	 * Under REPEATABLE READ or above, merging or even reading the queue could make this
	 * transaction fail with a serialization error.  Leave both to the worker.
	 */
	if (IsolationUsesXactSnapshot())
	{
		if (queued.needs_check)
			wakeup_at_commit();
		return;
	}
	if (!is_large && !queue_needs_merging())
		return;
	wakeup_at_commit();
	if ((is_large || !setting_worker || !wakeup_has_listener()) && lock_try(LOCK_INDEX, 0))
	{
		SavedIdentity saved = identity_enter(extension_owner());

		index_merge_queue(MERGE_AT_COMMIT);
		identity_leave(saved);
	}
}

void
search_before_commit(void)
{
	/* The transaction may have dropped the extension after it queued something. */
	if ((queued.keys > 0 || queued.needs_check) && !XactReadOnly && OidIsValid(extension_owner()))
	{
		MemoryContext scratch = scratch_begin();

		PushActiveSnapshot(GetTransactionSnapshot());
		merge_or_wake_worker();
		PopActiveSnapshot();
		scratch_end(scratch);
	}
	memset(&queued, 0, sizeof(queued));
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT)
		search_before_commit();
	memset(&queued, 0, sizeof(queued));
}

void
search_keys_changed(const EntryKeys *keys, QueueScope scope)
{
	static bool is_registered;
	int64 id = index_new_id();
	RowLoader *loader;

	if (keys->count == 0 && scope != SCOPE_WHOLE_INDEX)
		return;
	if (!is_registered)
		RegisterXactCallback(at_transaction_end, NULL);
	is_registered = true;

	loader =
		loader_begin("search_queue", LOOKUP_COLUMNS("id", "queued_at", "size", "extent", "keys"));
	loader_insert(loader, arg_int8(id), arg_time(GetCurrentStatementStartTimestamp()),
				  arg_int4((int32) keys->count), arg_int4(scope),
				  arg_datum(INT8ARRAYOID, keys_to_array(keys)));
	loader_end(loader);
	queued.keys += keys->count;

	/*
	 * Check the queue at commit with a probability of keys->count / CHANGES_PER_CHECK. The row's id
	 * serves as the random number, since index_new_id() returns a random odd number.
	 */
	queued.needs_check |=
		scope != SCOPE_ENTRIES || ((uint64) id >> 1) % CHANGES_PER_CHECK < (uint64) keys->count;
}

void
search_refs_changed(const List *refs, QueueScope scope)
{
	EntryKeys keys = keys_begin();

	keys_add_refs(&keys, refs);
	search_keys_changed(&keys, scope);
}

void
search_definition_changed(int64 definition_id)
{
	/* A definition's key is its negated id, so that it cannot equal a dataset's. */
	int64 key = -definition_id;

	search_keys_changed(&(EntryKeys){.items = &key, .count = 1, .capacity = 1}, SCOPE_ENTRIES);
}

static void
queue_array(Datum array, QueueScope scope)
{
	EntryKeys keys = keys_begin();

	keys_add_array(&keys, array);
	search_keys_changed(&keys, scope);
}

/* Queue the datasets that have these ids. */
PG_FUNCTION_INFO_V1(catalog_store_request_indexing);
Datum
catalog_store_request_indexing(PG_FUNCTION_ARGS)
{
	queue_array(PG_GETARG_DATUM(0), SCOPE_ENTRIES);
	PG_RETURN_VOID();
}

/* Queue the datasets that have these ids, and ask for a rebuild of the whole index. */
PG_FUNCTION_INFO_V1(catalog_store_request_rebuild);
Datum
catalog_store_request_rebuild(PG_FUNCTION_ARGS)
{
	queue_array(PG_GETARG_DATUM(0), SCOPE_WHOLE_INDEX);
	PG_RETURN_VOID();
}
