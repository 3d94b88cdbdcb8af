/*
 * changes.c
 *		Changing rights: the locks, and the changes of grants that wait for the commit.
 *
 * A row that a transaction changes stays locked for as long as its client likes. If managers wrote
 * to access_grant, one could keep a grant from being revoked. So only administrators write there at
 * once. Anyone else's changes go to pending_grant, where only their own transaction sees them, and
 * the commit moves them (see sql/install/authz/storing.sql). It fails if their author has lost the
 * right to make them.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/hashfn.h"
#include "utils/snapmgr.h"

#include "authz/cache.h"
#include "authz/caller.h"
#include "authz/changes.h"
#include "authz/generation.h"
#include "authz/grant_rows.h"
#include "base/scratch.h"
#include "db/identity.h"
#include "db/locks.h"
#include "db/lookup.h"

/* Connections and spaces share this many locks each, so that they cannot fill the lock table. */
#define LOCK_BUCKETS 1024

/* The id of LOCK_GRANTS that changes of personas share.  Those of connections begin at 1. */
#define PERSONAS_LOCK 0

static int32
lock_of_connection(int32 id)
{
	return 1 + id % LOCK_BUCKETS;
}

/* Run a statement on pending_grant as the extension's owner, and return how many rows it gave. */
static int64
run_on_pending(const char *statement)
{
	MemoryContext scratch;
	SavedIdentity saved;
	bool was_read_only = XactReadOnly;
	int64 count;

	/* The transaction may have dropped the extension, or turned read-only, since it wrote. */
	if (!has_pending_grants || !OidIsValid(extension_owner()))
		return 0;
	scratch = scratch_begin();
	saved = identity_enter(extension_owner());
	PushActiveSnapshot(GetTransactionSnapshot());
	XactReadOnly = false;
	count = sql_exec(statement).count;
	XactReadOnly = was_read_only;
	PopActiveSnapshot();
	identity_leave(saved);
	scratch_end(scratch);
	return count;
}

void
pending_grants_apply(void)
{
	run_on_pending("SELECT catalog_store.apply_pending_grants() "
				   "WHERE EXISTS (SELECT FROM catalog_store.pending_grant)");
}

static void
on_transaction(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT)
		pending_grants_apply();
	else if (event == XACT_EVENT_PRE_PREPARE &&
			 run_on_pending("SELECT FROM catalog_store.pending_grant LIMIT 1") > 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a transaction in which a manager has changed grants"),
				errdetail("It could keep those grants from being revoked."));
	has_pending_grants = false;
}

/* An administrator's change comes after those that other roles made in the same transaction. */
void
rights_begin_change(void)
{
	pending_grants_apply();
	generation_advance(ANY_RIGHTS);
}

PG_FUNCTION_INFO_V1(catalog_store_lock_administration);
Datum
catalog_store_lock_administration(PG_FUNCTION_ARGS)
{
	lock_wait(LOCK_ADMINISTRATION, 0);
	rights_begin_change();
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(catalog_store_begin_persona_change);
Datum
catalog_store_begin_persona_change(PG_FUNCTION_ARGS)
{
	rights_begin_change();
	lock_share(LOCK_GRANTS, PERSONAS_LOCK);
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(catalog_store_flush_pending_grants);
Datum
catalog_store_flush_pending_grants(PG_FUNCTION_ARGS)
{
	pending_grants_apply();
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(catalog_store_note_pending_grant);
Datum
catalog_store_note_pending_grant(PG_FUNCTION_ARGS)
{
	static bool is_registered;
	static Oid last_author;
	static int64 turn;

	if (!is_registered)
		RegisterXactCallback(on_transaction, NULL);
	is_registered = true;
	has_pending_grants = true;
	rights_invalidate_grants(PG_GETARG_INT32(0));
	turn += caller_role() != last_author;
	last_author = caller_role();
	PG_RETURN_INT64(turn);
}

PG_FUNCTION_INFO_V1(catalog_store_note_stored_grant);
Datum
catalog_store_note_stored_grant(PG_FUNCTION_ARGS)
{
	SqlRow principal;

	/* A restored grant may lack its principal, and then applies to nobody. */
	if (lookup_row("principal", "id", PG_GETARG_DATUM(0), LOOKUP_COLUMNS("role_oid"), &principal))
		generation_advance(DatumGetObjectId(row_datum(principal, 0)));
	generation_advance(ANY_RIGHTS);
	rights_invalidate_grants(PG_GETARG_INT32(0));
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(catalog_store_share_grants);
Datum
catalog_store_share_grants(PG_FUNCTION_ARGS)
{
	SqlRow row;
	bool exists;

	lock_share(LOCK_GRANTS, lock_of_connection(PG_GETARG_INT32(0)));
	rights_push_snapshot();
	exists = lookup_row("connection", "id", PG_GETARG_DATUM(0), LOOKUP_COLUMNS("dropped_at"), &row);
	PopActiveSnapshot();
	if (!exists || !row_is_null(row, 0))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("cannot change the grants of a connection that was dropped"));
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(catalog_store_await_administrators);
Datum
catalog_store_await_administrators(PG_FUNCTION_ARGS)
{
	lock_await_holders(LOCK_GRANTS, PERSONAS_LOCK);
	lock_await_holders(LOCK_GRANTS, lock_of_connection(PG_GETARG_INT32(0)));
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(catalog_store_lock_owners);
Datum
catalog_store_lock_owners(PG_FUNCTION_ARGS)
{
	const text *space = PG_GETARG_TEXT_PP(0);
	uint32 hash =
		hash_bytes((const unsigned char *) VARDATA_ANY(space), (int) VARSIZE_ANY_EXHDR(space));

	lock_wait(LOCK_OWNERS, (int32) (hash % LOCK_BUCKETS));
	PG_RETURN_VOID();
}

/* Return a number that identifies the versions of the rows that have this key. */
static uint64
row_versions(const char *table, const char *index, const char *column, Datum key)
{
	const char *const columns[] = {column, NULL};
	uint64 sum = 0;
	Lookup rows;

	lookup_init(&rows, table, index, 1, columns);
	for (lookup_start(&rows, key); lookup_next(&rows);)
	{
		ItemPointerData tid = lookup_tid(&rows);

		sum += hash_bytes_extended((const unsigned char *) &tid, sizeof(tid), 0);
	}
	lookup_close(&rows);
	return sum;
}

/*
 * Under REPEATABLE READ, raise a serialization failure if the snapshot misses a committed change of
 * the rows that have this key. PostgreSQL itself does not notice a row that was added.
 */
static void
require_current_rows(const char *table, const char *index, const char *column, Datum key)
{
	uint64 seen;

	if (!IsolationUsesXactSnapshot())
		return;
	snapshot_push_fresh();
	seen = row_versions(table, index, column, key);
	PopActiveSnapshot();

	rights_push_snapshot();
	if (row_versions(table, index, column, key) != seen)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"));
	PopActiveSnapshot();
}

PG_FUNCTION_INFO_V1(catalog_store_require_current_grants);
Datum
catalog_store_require_current_grants(PG_FUNCTION_ARGS)
{
	require_current_rows("access_grant", "access_grant_pkey", "ref", PG_GETARG_DATUM(0));
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(catalog_store_lock_all_grants);
Datum
catalog_store_lock_all_grants(PG_FUNCTION_ARGS)
{
	pending_grants_apply();
	lock_wait(LOCK_GRANTS, lock_of_connection(PG_GETARG_INT32(0)));
	require_current_rows("rights_generation", "rights_generation_pkey", "role_oid",
						 ObjectIdGetDatum(ANY_RIGHTS));
	generation_advance(ANY_RIGHTS);
	PG_RETURN_VOID();
}
