/*
 * holds.c
 *		Keeping a purge and the writers of the same connection apart.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "connections/holds.h"
#include "db/locks.h"
#include "db/lookup.h"
#include "ref/syntax.h"
#include "text/utf8.h"

/*
 * A transaction locks at most this many connections, so that it cannot fill the server's lock
 * table.  For any further ones it shares the lock ANY_CONNECTION, whose holders every purge waits
 * for.  A purge never takes that lock, so nobody waits for it.
 */
#define MAX_LOCKED_CONNECTIONS 64
#define ANY_CONNECTION 0

static int locked_connections; /* by this transaction */

/* The connection that this transaction held last.  Bulk writers ask for the same one very often. */
static int32 last_held_id;
static char last_held_name[MAX_NAME_BYTES + 1];

static void
forget_last_held(void)
{
	last_held_id = 0;
	last_held_name[0] = '\0';
}

static void
on_transaction(XactEvent event, void *argument)
{
	locked_connections = 0;
	forget_last_held();
}

/* A subtransaction that aborts releases its locks. */
static void
on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		forget_last_held();
}

static void
remember_held(int32 id, const char *name)
{
	Assert(strlen(name) < sizeof(last_held_name));
	last_held_id = id;
	strlcpy(last_held_name, name, sizeof(last_held_name));
}

/* Make a purge of the connection wait for this transaction.  Returns false if one has begun. */
static bool
try_lock(int32 id)
{
	static bool has_callbacks;

	if (!has_callbacks)
	{
		RegisterXactCallback(on_transaction, NULL);
		RegisterSubXactCallback(on_subtransaction, NULL);
		has_callbacks = true;
	}
	if (lock_is_shared_by_me(LOCK_PURGE, id))
		return true;
	if (locked_connections == MAX_LOCKED_CONNECTIONS)
	{
		lock_share(LOCK_PURGE, ANY_CONNECTION);
		return !lock_is_held(LOCK_PURGE, id);
	}
	if (!lock_try_share(LOCK_PURGE, id))
		return false;
	locked_connections++;
	return true;
}

bool
connection_try_hold(int32 id)
{
	bool exists;
	SqlRow row;

	Assert(id > 0);
	if (id == last_held_id)
		return true;
	if (!try_lock(id))
		return false;

	/* A purge may have committed after the caller read the connection's row. */
	PushActiveSnapshot(GetLatestSnapshot());
	exists = lookup_row("connection", "id", Int32GetDatum(id), LOOKUP_COLUMNS("name"), &row);
	PopActiveSnapshot();
	if (exists)
		remember_held(id, row_text(row, 0));
	return exists;
}

/* The message does not name the connection, which may be hidden from the caller. */
static void
raise_purged(void)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("this change concerns a connection that is being purged"),
			errhint("Try again when the purge has finished."));
}

void
connection_hold(int32 id)
{
	if (!connection_try_hold(id))
		raise_purged();
}

/* Return the name of a reference's connection, or NULL if it has none or is a URN. */
static const char *
connection_name_in(const char *ref)
{
	return starts_with(ref, "mcp:") && strchr(ref, '(') != NULL ? ref_parse(ref).connection : NULL;
}

static bool
find_connection(const char *name, SqlRow *row)
{
	return lookup_row("connection", "name", CStringGetTextDatum(name),
					  LOOKUP_COLUMNS("id", "created_at"), row);
}

bool
connection_try_hold_for(const char *ref)
{
	MemoryContext scratch = scratch_begin();
	const char *name = connection_name_in(ref);
	SqlRow row;
	bool is_held = name == NULL || strcmp(name, last_held_name) == 0 ||
				   (find_connection(name, &row) && connection_try_hold(row_int4(row, 0)));

	scratch_end(scratch);
	return is_held;
}

void
connection_hold_for(const char *ref)
{
	if (!connection_try_hold_for(ref))
		raise_purged();
}

PG_FUNCTION_INFO_V1(catalog_store_hold_connection);
Datum
catalog_store_hold_connection(PG_FUNCTION_ARGS)
{
	connection_hold(PG_GETARG_INT32(0));
	PG_RETURN_VOID();
}

void
connection_wait_for_holders(int32 id)
{
	lock_wait(LOCK_PURGE, id);
	lock_await_holders(LOCK_PURGE, ANY_CONNECTION);
	forget_last_held();
}

/*
 * Only the entities of an existing connection can be referred to, and a connection's row lasts
 * until its purge.  So a row that is younger than the reference is another connection's.
 */
bool
connection_was_purged_since(const char *ref, TimestampTz at)
{
	const char *name = connection_name_in(ref);
	SqlRow row;

	return name != NULL && (!find_connection(name, &row) || row_int8(row, 1) > at);
}

PG_FUNCTION_INFO_V1(catalog_store_was_purged_since);
Datum
catalog_store_was_purged_since(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(
		connection_was_purged_since(text_to_cstring(PG_GETARG_TEXT_PP(0)), PG_GETARG_INT64(1)));
}
