/*
 * cache.c
 *		Each backend's cache of its callers' rights, and its invalidation.
 *
 * Rights are read as PostgreSQL reads its own privileges: with a new snapshot, whatever the
 * isolation level. So a revoke applies at once, even in a REPEATABLE READ transaction that
 * began before it.
 *
 * A transaction that changes rights writes its id to the only row of the table
 * rights_generation. A backend reads that row again whenever any writing transaction has ended,
 * and drops its cache if the id differs. This works on a standby too. Changes of roles and
 * memberships arrive as syscache invalidations. A catalog that was restored from a dump lacks
 * the row until rights first change. Until then, the cache is dropped whenever a writing
 * transaction ends.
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

/* The cache has several roles, because a pooled connection serves many in turn. */
#define MAX_CACHED_ROLES 32

typedef struct CacheEntry
{
	const Rights *rights;
	MemoryContext context; /* holds this entry and the rights */
	uint64 epoch;		   /* the cache's epoch when the rights were read */
	int references;		   /* one for the list of entries, and one for each rights_hold */
} CacheEntry;

/*
 * The count of writing transactions that have ended, and this transaction's command id. While
 * both stay the same, rights cannot have changed.
 */
typedef struct WriteCounters
{
	uint64 ended_transactions;
	CommandId command;
} WriteCounters;

static List *entries;			 /* the most recently used comes first */
static uint64 epoch;			 /* an entry of an earlier epoch is invalid */
static int64 generation;		 /* the id last read from rights_generation */
static WriteCounters checked_at; /* the counters at that read */

/* Rights were read after this transaction wrote, so an abort must invalidate them. */
static bool may_hold_own_writes;

void
rights_invalidate(void)
{
	epoch++;
}

static void
on_invalidation(Datum argument, int cache, uint32 hash)
{
	rights_invalidate();
}

static void
on_transaction(XactEvent event, void *argument)
{
	if (may_hold_own_writes && (event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE))
		rights_invalidate();
	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		may_hold_own_writes = false;
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *argument)
{
	if (may_hold_own_writes && event == SUBXACT_EVENT_ABORT_SUB)
		rights_invalidate();
}

static void
register_callbacks(void)
{
	/*
	 * A database's owner is a member of pg_database_owner, so pg_database is watched too. A
	 * change of pg_namespace tells that the extension may have been dropped or created.
	 */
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

/*
 * Push a snapshot that sees the latest commits. It is taken as a catalog snapshot, because
 * GetLatestSnapshot does not work in a parallel query.
 */
static void
push_new_snapshot(void)
{
	InvalidateCatalogSnapshot();
	PushActiveSnapshot(GetCatalogSnapshot(InvalidOid));
}

/* Return the id of the last transaction that changed rights, or 0 if the row is missing. */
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

/* Invalidate the cache if rights, roles or memberships may have changed since the last call. */
static void
invalidate_if_changed(void)
{
	/* Read the counters before the row, so that a commit in between is noticed next time. */
	WriteCounters now = {compat_ended_transactions(), GetCurrentCommandId(false)};
	int64 found;

	AcceptInvalidationMessages();
	if (now.ended_transactions == checked_at.ended_transactions &&
		now.command == checked_at.command)
		return;

	found = read_generation();
	if (found == 0 || found != generation)
		rights_invalidate();
	generation = found;
	checked_at = now;
}

/* Drop one reference to an entry, and free it with the last. */
static void
release(void *argument)
{
	CacheEntry *entry = argument;

	Assert(entry->references > 0);
	if (--entry->references == 0)
		MemoryContextDelete(entry->context);
}

/* Remove invalid entries from the end of the list, and make space for one more. */
static void
evict_entries(void)
{
	while (entries != NIL && (list_length(entries) >= MAX_CACHED_ROLES ||
							  ((CacheEntry *) llast(entries))->epoch != epoch))
	{
		CacheEntry *last = llast(entries);

		entries = list_delete_last(entries);
		release(last);
	}
}

/*
 * Read a role's rights into a new entry. Its memory context is a child of the caller's until
 * the read has succeeded, so that an error frees it.
 */
static CacheEntry *
add_entry(Oid role)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext context = AllocSetContextCreate(caller, "catalog rights", ALLOCSET_DEFAULT_SIZES);
	CacheEntry *entry = MemoryContextAlloc(context, sizeof(CacheEntry));

	evict_entries();
	may_hold_own_writes |= TransactionIdIsValid(GetTopTransactionIdIfAny());
	*entry = (CacheEntry){.context = context, .epoch = epoch, .references = 1};

	MemoryContextSwitchTo(context);
	push_new_snapshot();
	entry->rights = rights_read(role);
	PopActiveSnapshot();

	MemoryContextSwitchTo(TopMemoryContext);
	entries = lcons(entry, entries);
	MemoryContextSetParent(context, TopMemoryContext);
	MemoryContextSwitchTo(caller);
	return entry;
}

static CacheEntry *
current_entry(Oid role)
{
	Assert(IsTransactionState());
	register_callbacks();
	invalidate_if_changed();
	for (int i = 0; i < list_length(entries); i++)
	{
		CacheEntry *entry = list_nth(entries, i);

		if (entry->rights->role != role || entry->epoch != epoch)
			continue;

		/* Move it to the front. The list keeps its capacity, so this allocates nothing. */
		if (i > 0)
			entries = lcons(entry, list_delete_nth_cell(entries, i));
		return entry;
	}
	return add_entry(role);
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
	CacheEntry *entry = current_entry(role);

	*at_reset = (MemoryContextCallback){.func = release, .arg = entry};
	entry->references++;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, at_reset);
	return entry->rights;
}

/*
 * Under REPEATABLE READ, the upsert raises a serialization failure if another transaction
 * changed rights after our snapshot. So no change is based on outdated rights.
 */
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
