/*
 * feed.c
 *		Announcing a changeset to listeners and in the change feed, when it commits.
 *
 * A changeset gets its id long before it commits, so a reader that followed ids would skip
 * a slow transaction.  The feed therefore has its own numbers, the cursors.  They are
 * assigned during the commit, under a lock that is held until the commit is visible, so a
 * reader that sees one cursor sees all the lower ones.  NOTIFY already serializes these
 * commits in the same way, so the lock adds no waiting.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "commands/async.h"
#include "commands/sequence.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "curation/feed.h"
#include "db/identity.h"
#include "db/loader.h"
#include "db/locks.h"
#include "db/lookup.h"
#include "events/log.h"

#define CHANNEL "catalog_changes"

/* A changeset of this transaction that has no position in the change feed yet. */
typedef struct PendingChangeset
{
	int64 changeset;
	int change_count;
	TransactionId writer; /* the subtransaction that wrote it, which may be rolled back */
	Oid sequence;		  /* the sequence feed_cursor; gone if the extension was dropped */
} PendingChangeset;

static List *pending; /* in TopTransactionContext */

/* Give each pending change a cursor, and add each changeset to the feed. */
static void
assign_cursors(void)
{
	RowLoader *loader = NULL;

	for (int i = 0; i < list_length(pending); i++)
	{
		const PendingChangeset *next = list_nth(pending, i);
		int64 cursor = 0;

		if (!TransactionIdIsCurrentTransactionId(next->writer) ||
			!SearchSysCacheExists1(RELOID, ObjectIdGetDatum(next->sequence)))
			continue;
		if (loader == NULL)
		{
			loader = loader_begin("feed", LOOKUP_COLUMNS("last_cursor", "changeset_id"));
			lock_wait(LOCK_FEED, 0);
		}
		for (int j = 0; j < next->change_count; j++)
			cursor = nextval_internal(next->sequence, false);
		loader_insert(loader, arg_int8(cursor), arg_int8(next->changeset));
	}
	if (loader != NULL)
		loader_end(loader);
}

/* PREPARE needs no handling, because a transaction that has sent a NOTIFY cannot be prepared. */
static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT && pending != NIL)
	{
		events_before_commit();
		identity_run_commit_step(assign_cursors);
	}
	pending = NIL;
}

void
feed_announce(int64 changeset, int change_count)
{
	static bool is_registered;
	MemoryContext caller;
	PendingChangeset *next;

	Async_Notify(CHANNEL, psprintf(INT64_FORMAT, changeset));
	if (change_count == 0)
		return;
	if (!is_registered)
		RegisterXactCallback(at_transaction_end, NULL);
	is_registered = true;

	caller = MemoryContextSwitchTo(TopTransactionContext);
	next = palloc(sizeof(PendingChangeset));
	*next = (PendingChangeset){
		changeset, change_count, GetCurrentTransactionId(),
		get_relname_relid("feed_cursor", get_namespace_oid("catalog_store", false))};
	pending = lappend(pending, next);
	MemoryContextSwitchTo(caller);
}
