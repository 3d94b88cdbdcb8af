/*
 * cache.c
 *		Each backend's copy of its callers' rights, and what outdates it.
 *
 * Rights are read as PostgreSQL reads its own privileges: with a new snapshot,
 * whatever the isolation level.  So a revoke holds at once even in a REPEATABLE
 * READ transaction that began before it.
 *
 * A transaction that changes rights leaves its id in the table rights_generation.
 * That row is read again whenever any transaction has ended since it was last
 * read, which works alike on a standby.  Roles and memberships are watched through
 * the server's invalidation messages.  A restored catalog has no such row until its
 * first change, and nothing is kept from one commit to the next while it is missing.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "authz/cache.h"
#include "authz/rights.h"
#include "base/compat.h"
#include "base/scratch.h"
#include "db/locks.h"
#include "db/lookup.h"

/* A pooled connection serves many roles in turn. */
#define MAX_KEPT_ROLES 32

typedef struct Kept
{
	const Rights *rights;
	MemoryContext context; /* holds this and the rights */
	uint64 epoch;
	int holders; /* the list "kept" is one */
} Kept;

/* What tells that nothing at all was written since. */
typedef struct Moment
{
	uint64 ended_transactions;
	CommandId command;
} Moment;

static List *kept;	 /* the latest used comes first */
static uint64 epoch; /* rights of an earlier one are outdated */
static int64 generation;
static Moment checked_at;
static bool saw_own_writes; /* which an abort would take back */

void
rights_forget(void)
{
	epoch++;
}

static void
on_invalidation(Datum argument, int cache, uint32 hash)
{
	rights_forget();
}

static void
on_transaction(XactEvent event, void *argument)
{
	if (saw_own_writes && (event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE))
		rights_forget();
	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		saw_own_writes = false;
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *argument)
{
	if (saw_own_writes && event == SUBXACT_EVENT_ABORT_SUB)
		rights_forget();
}

static void
start_watching(void)
{
	/* The database's owner is in pg_database_owner, and our schemas go with the extension. */
	static const int caches[] = {AUTHOID, AUTHMEMROLEMEM, DATABASEOID, NAMESPACEOID};
	static bool started;

	if (started)
		return;
	started = true;
	for (size_t i = 0; i < lengthof(caches); i++)
		CacheRegisterSyscacheCallback(caches[i], on_invalidation, 0);
	RegisterXactCallback(on_transaction, NULL);
	RegisterSubXactCallback(on_subtransaction, NULL);
}

/* Unlike GetLatestSnapshot, this also works in a parallel query. */
static void
push_new_snapshot(void)
{
	InvalidateCatalogSnapshot();
	PushActiveSnapshot(GetCatalogSnapshot(InvalidOid));
}

/* Zero if there is no row. */
static int64
read_generation(void)
{
	MemoryContext scratch = scratch_begin();
	SqlRows rows;
	int64 found;

	push_new_snapshot();
	rows = lookup_all("rights_generation", LOOKUP_COLUMNS("xact"));
	found = rows.count > 0 ? row_int8(sql_row(rows, 0), 0) : 0;
	PopActiveSnapshot();
	scratch_end(scratch);
	return found;
}

static void
notice_changes(void)
{
	/* Before the snapshot is taken, so that a commit between the two is noticed next time. */
	Moment now = {compat_ended_transactions(), GetCurrentCommandId(false)};
	int64 found;

	AcceptInvalidationMessages();
	if (now.ended_transactions == checked_at.ended_transactions &&
		now.command == checked_at.command)
		return;

	found = read_generation();
	if (found == 0 || found != generation)
		rights_forget();
	generation = found;
	checked_at = now;
}

static void
release(void *argument)
{
	Kept *entry = argument;

	if (--entry->holders == 0)
		MemoryContextDelete(entry->context);
}

static void
drop_outdated(void)
{
	while (kept != NIL &&
		   (list_length(kept) >= MAX_KEPT_ROLES || ((Kept *) llast(kept))->epoch != epoch))
	{
		Kept *last = llast(kept);

		kept = list_delete_last(kept);
		release(last);
	}
}

static Kept *
read_anew(Oid role)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext context = AllocSetContextCreate(caller, "catalog rights", ALLOCSET_DEFAULT_SIZES);
	Kept *entry = MemoryContextAlloc(context, sizeof(Kept));

	drop_outdated();
	saw_own_writes |= TransactionIdIsValid(GetTopTransactionIdIfAny());
	*entry = (Kept){.context = context, .epoch = epoch, .holders = 1};

	MemoryContextSwitchTo(context);
	push_new_snapshot();
	entry->rights = rights_read(role);
	PopActiveSnapshot();

	MemoryContextSwitchTo(TopMemoryContext);
	kept = lcons(entry, kept);
	MemoryContextSetParent(context, TopMemoryContext);
	MemoryContextSwitchTo(caller);
	return entry;
}

static Kept *
current_entry(Oid role)
{
	start_watching();
	notice_changes();
	for (int i = 0; i < list_length(kept); i++)
	{
		Kept *entry = list_nth(kept, i);

		if (entry->rights->role != role || entry->epoch != epoch)
			continue;
		if (i > 0)
			kept = lcons(entry, list_delete_nth_cell(kept, i));
		return entry;
	}
	return read_anew(role);
}

const Rights *
rights_borrow(Oid role)
{
	return current_entry(role)->rights;
}

const Rights *
rights_hold(Oid role)
{
	MemoryContextCallback *at_reset = palloc(sizeof(MemoryContextCallback));
	Kept *entry = current_entry(role);

	*at_reset = (MemoryContextCallback){.func = release, .arg = entry};
	entry->holders++;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, at_reset);
	return entry->rights;
}

/* A REPEATABLE READ transaction that missed another's change fails here, and does not act on it. */
void
rights_begin_change(void)
{
	lock_wait(LOCK_ADMINISTRATION, 0);
	sql_exec("INSERT INTO catalog_store.rights_generation DEFAULT VALUES "
			 "ON CONFLICT (only_row) DO UPDATE SET xact = excluded.xact "
			 "WHERE rights_generation.xact <> excluded.xact");
}

PG_FUNCTION_INFO_V1(catalog_store_begin_rights_change);
Datum
catalog_store_begin_rights_change(PG_FUNCTION_ARGS)
{
	rights_begin_change();
	PG_RETURN_VOID();
}
