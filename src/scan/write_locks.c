/*
 * write_locks.c
 *		The locks that the writers of datasets take.
 *
 * A scan or a drop takes the connection's LOCK_DATASETS exclusively.  A registration shares that
 * lock, and locks the references of its datasets.  So a role that may register only some datasets
 * does not hold up the registration of others.
 *
 * Each writer also has a "slot", and updates the row of structure_writer and the rows of
 * space_count that have that slot.  Concurrent writers have different slots, so they never wait for
 * those rows.  Slots are reused, so the rows stay few.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/hashfn.h"
#include "utils/snapmgr.h"

#include "connections/store.h"
#include "db/arrays.h"
#include "db/lookup.h"
#include "db/name_locks.h"
#include "net/waiting.h"
#include "scan/write_locks.h"
#include "text/utf8.h"

/* For this long, a writer of the whole connection keeps new registrations from beginning. */
#define PAUSE_MS 250
#define POLL_MS 5

#define ANY_SLOT (-1)

/* Return the one text that a query gives with a snapshot. */
static const char *
read_with(Snapshot snapshot, const char *query, const SqlArg *args)
{
	SqlRows rows;

	PushActiveSnapshot(snapshot);
	rows = sql_run_read(query, args);
	PopActiveSnapshot();
	return row_text(sql_row(rows, 0), 0);
}

/* Whether the transaction keeps one snapshot, and a query's result has changed since then. */
static bool
is_outdated(const char *query, const SqlArg *args)
{
	const char *seen;

	if (!IsolationUsesXactSnapshot())
		return false;
	seen = read_with(GetTransactionSnapshot(), query, args);
	return !same_text(seen, read_with(GetLatestSnapshot(), query, args));
}

static bool
slot_is_outdated(int32 connection, int32 slot)
{
	return is_outdated("SELECT array_agg(xact ORDER BY slot)::text "
					   "FROM catalog_store.structure_writer "
					   "WHERE connection_id = $1 AND (slot = $2 OR $2 < 0)",
					   (const SqlArg[]){arg_int4(connection), arg_int4(slot), {0}});
}

static bool
datasets_are_outdated(const List *refs)
{
	return IsolationUsesXactSnapshot() &&
		   is_outdated("SELECT array_agg(ctid ORDER BY ctid)::text FROM catalog_store.dataset "
					   "WHERE catalog_store.ref_among(ref, $1)",
					   (const SqlArg[]){arg_datum(TEXTARRAYOID, text_array_of_list(refs)), {0}});
}

static void
raise_outdated(void)
{
	ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not serialize access due to concurrent update"));
}

static bool
is_live(const Connection *connection)
{
	return sql_exec("SELECT FROM catalog_store.connection WHERE id = $1 AND dropped_at IS NULL",
					arg_int4(connection->id))
			   .count > 0;
}

static void
mark_slot(int32 connection, int32 slot)
{
	sql_exec("INSERT INTO catalog_store.structure_writer (connection_id, slot) VALUES ($1, $2) "
			 "ON CONFLICT (connection_id, slot) DO UPDATE SET xact = excluded.xact "
			 "WHERE structure_writer.xact <> excluded.xact",
			 arg_int4(connection), arg_int4(slot));
}

/*
 * Take the first slot that is free, and whose rows this transaction can update.  Two slots may have
 * the same lock, which only makes a writer pass over one that is free.
 */
static int32
take_slot(int32 connection)
{
	for (int32 slot = WHOLE_CONNECTION_SLOT + 1;; slot++)
	{
		int32 id = (int32) hash_combine(murmurhash32(connection), slot);

		if (!lock_try(LOCK_WRITER_SLOT, id))
			continue;
		if (!slot_is_outdated(connection, slot))
		{
			mark_slot(connection, slot);
			return slot;
		}
		lock_release(LOCK_WRITER_SLOT, id);
	}
}

/*
 * Try for a moment to lock a whole connection, while no new registration can begin.  Without that
 * pause, a stream of overlapping registrations could keep a scan from ever writing.
 */
static bool
try_during_pause(int32 connection)
{
	TimestampTz end;
	bool is_locked;

	lock_wait(LOCK_DATASETS_PAUSE, connection);
	end = deadline_after(PAUSE_MS);
	while (!(is_locked = lock_try(LOCK_DATASETS, connection)) && !deadline_passed(end))
		wait_until(deadline_after(POLL_MS));
	lock_release(LOCK_DATASETS_PAUSE, connection);
	return is_locked;
}

/* This never joins the lock's queue, because all later registrations would wait behind it. */
static void
lock_whole(int32 connection)
{
	while (!lock_try(LOCK_DATASETS, connection) && !try_during_pause(connection))
		lock_await_holders(LOCK_DATASETS, connection);
	if (slot_is_outdated(connection, ANY_SLOT))
		raise_outdated();
	mark_slot(connection, WHOLE_CONNECTION_SLOT);
}

void
write_lock_connection(const Connection *connection)
{
	lock_whole(connection->id);
	if (!is_live(connection))
		connection_raise_missing(connection->name);
}

PG_FUNCTION_INFO_V1(catalog_store_lock_all_datasets);
Datum
catalog_store_lock_all_datasets(PG_FUNCTION_ARGS)
{
	lock_whole(PG_GETARG_INT32(0));
	PG_RETURN_VOID();
}

int32
write_lock_datasets(const Connection *connection, const List *refs)
{
	if (!lock_is_shared_by_me(LOCK_DATASETS, connection->id) &&
		!lock_is_held_by_me(LOCK_DATASETS, connection->id))
	{
		lock_wait(LOCK_DATASETS_PAUSE, connection->id);
		lock_release(LOCK_DATASETS_PAUSE, connection->id);
		lock_share(LOCK_DATASETS, connection->id);
	}
	names_lock(LOCK_DATASETS, connection->id, refs);
	if (slot_is_outdated(connection->id, WHOLE_CONNECTION_SLOT) || datasets_are_outdated(refs))
		raise_outdated();
	if (!is_live(connection))
		connection_raise_missing(connection->name);
	return take_slot(connection->id);
}

bool
write_try_lock_dataset(const Connection *connection, const char *ref)
{
	int32 hash = (int32) hash_bytes((const unsigned char *) ref, (int) strlen(ref));
	const List *refs = list_make1(unconstify(char *, ref));
	bool is_free;

	if (!lock_try_share(LOCK_DATASETS, connection->id) || !lock_try(LOCK_DATASET_NAME, hash))
		return false;
	is_free = !TransactionIdIsValid(name_holder(LOCK_DATASETS, connection->id, ref));
	if (is_free)
		names_lock(LOCK_DATASETS, connection->id, refs);
	lock_release(LOCK_DATASET_NAME, hash);
	return is_free && !slot_is_outdated(connection->id, WHOLE_CONNECTION_SLOT) &&
		   !datasets_are_outdated(refs) && is_live(connection);
}

/* The version is the last transaction of each slot.  Every commit of a writer replaces one. */
const char *
datasets_version(int32 connection)
{
	SqlRows slots = lookup_prefix("structure_writer", "structure_writer_pkey",
								  LOOKUP_COLUMNS("xact"), Int32GetDatum(connection));
	StringInfoData version;

	initStringInfo(&version);
	for (int64 i = 0; i < slots.count; i++)
	{
		uint64 writer = (uint64) row_int8(sql_row(slots, i), 0);

		if (writer == U64FromFullTransactionId(GetTopFullTransactionIdIfAny()))
			return NULL;
		appendStringInfo(&version, UINT64_FORMAT ",", writer);
	}
	return slots.count > 0 ? version.data : NULL;
}
