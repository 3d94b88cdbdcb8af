/*
 * cache.c
 *		Each backend's cache of its callers' rights, and its invalidation.
 *
 * Rights are read as PostgreSQL reads its own privileges: with a new snapshot, whatever the
 * isolation level. So a revoke applies at once, even in a REPEATABLE READ transaction that
 * began before it.
 *
 * A backend reads the generation of ANY_RIGHTS (see generation.h) whenever any writing transaction
 * has ended, and invalidates its cache if that differs. Changes of roles and memberships arrive as
 * syscache invalidations. An invalid entry is read again, which is cheap, because it keeps its
 * grants unless they too have changed (see rights_read).
 *
 * A catalog that was restored from a dump has no generation until rights first change. Until then,
 * everything is read again whenever a writing transaction ends.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "lib/ilist.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "authz/cache.h"
#include "authz/generation.h"
#include "authz/rights.h"
#include "authz/settings.h"
#include "base/compat.h"
#include "base/scratch.h"

typedef struct CacheEntry
{
	dlist_node node; /* in "entries" while is_cached, and then in "retired" */
	bool is_cached;
	Oid role;
	const Rights *rights;
	MemoryContext context; /* holds this entry and the rights, apart from their grants */
	uint64 epoch;		   /* the cache's epoch when the rights were read */
	int holds;			   /* how many results of rights_hold are still in use */
	Size bytes;			   /* its share of cached_bytes */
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

/* A pooled connection or an HTTP worker serves many roles in turn.  The latest comes first. */
static dlist_head entries = DLIST_STATIC_INIT(entries);
static Size cached_bytes;

/* The entries that have left the cache, but are still held. */
static dlist_head retired = DLIST_STATIC_INIT(retired);

static uint64 epoch;			  /* an entry of an earlier epoch is invalid */
static uint64 generation;		  /* of ANY_RIGHTS, when it was last read */
static WriteCounters checked_at;  /* the counters at that read */
static bool required_inheritance; /* catalog.require_inherit during this epoch */

/* Rights were read after this transaction wrote, so an abort must invalidate them. */
static bool may_hold_own_writes;

/* This transaction has changed grants, so an abort must invalidate those too. */
static bool has_changed_grants;

void
rights_invalidate(void)
{
	epoch++;
}

static void
invalidate_all_grants(void)
{
	dlist_iter at;

	dlist_foreach(at, &entries)
	{
		const CacheEntry *entry = dlist_container(CacheEntry, node, at.cur);

		entry->rights->grants->is_outdated = true;
	}
	rights_invalidate();
}

/* Forget what was read from this transaction's writes, because they are no longer visible. */
static void
forget_own_writes(void)
{
	if (has_changed_grants)
		invalidate_all_grants();
	else if (may_hold_own_writes)
		rights_invalidate();
}

static void
on_invalidation(Datum argument, int cache, uint32 hash)
{
	rights_invalidate();
}

static void
on_transaction(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		forget_own_writes();
	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		may_hold_own_writes = has_changed_grants = false;
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		forget_own_writes();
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

static void
invalidate_grants_in(dlist_head *list, int32 principal)
{
	dlist_iter at;

	dlist_foreach(at, list)
	{
		const CacheEntry *entry = dlist_container(CacheEntry, node, at.cur);
		RoleGrants *grants = entry->rights->grants;

		if (!list_member_int(grants->principals, principal))
			continue;

		/* Read held grants now: a move goes on with the rights that it had before it moved them. */
		if (entry->holds > 0 && !entry->rights->admin)
			(void) role_grants_tree(grants);
		grants->is_outdated = true;
	}
}

void
rights_invalidate_grants(int32 principal)
{
	register_callbacks();
	has_changed_grants = true;
	invalidate_grants_in(&entries, principal);
	invalidate_grants_in(&retired, principal);
	rights_invalidate();
}

/* Invalidate the cache if rights, roles or memberships may have changed since the last call. */
static void
invalidate_if_changed(void)
{
	/* Read the counters before the table, so that a commit in between is noticed next time. */
	WriteCounters now = {compat_ended_transactions(), GetCurrentCommandId(false)};
	MemoryContext scratch;
	uint64 found;

	AcceptInvalidationMessages();
	if (required_inheritance != setting_require_inherit)
		rights_invalidate();
	required_inheritance = setting_require_inherit;
	if (now.ended_transactions == checked_at.ended_transactions &&
		now.command == checked_at.command)
		return;

	scratch = scratch_begin();
	rights_push_snapshot();
	found = generation_read(ANY_RIGHTS);
	PopActiveSnapshot();
	scratch_end(scratch);

	if (found == 0 || generation == 0)
		invalidate_all_grants();
	else if (found != generation)
		rights_invalidate();
	generation = found;
	checked_at = now;
}

static void
free_if_unused(CacheEntry *entry)
{
	if (entry->is_cached || entry->holds > 0)
		return;
	dlist_delete(&entry->node);
	MemoryContextDelete(entry->context);
}

static void
release(void *argument)
{
	CacheEntry *entry = argument;

	Assert(entry->holds > 0);
	entry->holds--;
	free_if_unused(entry);
}

static void
retire(CacheEntry *entry)
{
	Assert(entry->is_cached && cached_bytes >= entry->bytes);
	cached_bytes -= entry->bytes;
	entry->is_cached = false;
	dlist_delete(&entry->node);
	dlist_push_head(&retired, &entry->node);
	free_if_unused(entry);
}

/*
 * Put an entry in front of the others, and evict the least recently used while those others exceed
 * catalog.rights_cache. The former first entry is measured only now, as it grows while it is used.
 */
static void
put_first(CacheEntry *entry)
{
	if (!dlist_is_empty(&entries))
	{
		CacheEntry *former = dlist_head_element(CacheEntry, node, &entries);

		cached_bytes -= former->bytes;
		former->bytes = MemoryContextMemAllocated(former->context, false) +
						MemoryContextMemAllocated(former->rights->grants->context, false);
		cached_bytes += former->bytes;
	}
	while (!dlist_is_empty(&entries) && cached_bytes > (Size) setting_rights_cache_kilobytes * 1024)
		retire(dlist_tail_element(CacheEntry, node, &entries));
	dlist_push_head(&entries, &entry->node);
}

/*
 * Read a role's rights into a new entry, which replaces the role's earlier one, if any. Its memory
 * context is a child of the caller's until the read has succeeded, so that an error frees it.
 */
static CacheEntry *
add_entry(Oid role, CacheEntry *earlier)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext context = AllocSetContextCreate(caller, "catalog rights", ALLOCSET_SMALL_SIZES);
	CacheEntry *entry = MemoryContextAlloc(context, sizeof(CacheEntry));

	may_hold_own_writes |= TransactionIdIsValid(GetTopTransactionIdIfAny());
	*entry = (CacheEntry){.is_cached = true, .role = role, .context = context, .epoch = epoch};

	MemoryContextSwitchTo(context);
	rights_push_snapshot();
	entry->rights = rights_read(role, earlier != NULL ? earlier->rights : NULL);
	PopActiveSnapshot();
	MemoryContextSwitchTo(caller);

	MemoryContextSetParent(context, TopMemoryContext);
	if (earlier != NULL)
		retire(earlier);
	put_first(entry);
	return entry;
}

static CacheEntry *
current_entry(Oid role)
{
	dlist_iter at;

	Assert(IsTransactionState());
	register_callbacks();
	invalidate_if_changed();
	dlist_foreach(at, &entries)
	{
		CacheEntry *entry = dlist_container(CacheEntry, node, at.cur);

		if (entry->role != role)
			continue;
		if (entry->epoch != epoch)
			return add_entry(role, entry);
		if (dlist_has_prev(&entries, at.cur))
		{
			dlist_delete(at.cur);
			put_first(entry);
		}
		return entry;
	}
	return add_entry(role, NULL);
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
	entry->holds++;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, at_reset);
	return entry->rights;
}
