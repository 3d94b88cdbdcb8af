/*
 * drop_connection.c
 *		catalog_drop_connection() and catalog_purge().
 *
 * Dropping marks a connection's datasets removed, and deletes its secrets and grants.
 * Purging then deletes the connection with everything that is stored about it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "base/scratch.h"
#include "connections/holds.h"
#include "connections/store.h"
#include "db/locks.h"
#include "events/log.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "scan/write_locks.h"
#include "scan/writer.h"

/* Mark the connection's live datasets removed, and return their number. */
static int64
remove_datasets(const Connection *connection)
{
	ScanReport *report = scan_report_begin(connection);
	DatasetWriter *writer = writer_begin(report, caller_name(), NIL);
	SqlCursor *cursor =
		sql_cursor(SELECT_STORED_DATASET "WHERE d.connection_id = $1 AND d.removed_at IS NULL",
				   arg_int4(connection->id));
	MemoryContext scratch = scratch_begin();
	SqlRow row;

	for (; sql_cursor_next(cursor, &row); scratch_reset(scratch))
	{
		StoredDataset stored = stored_dataset_of_row(row);

		writer_remove(writer, &stored, "connection_dropped");
	}
	scratch_end(scratch);
	writer_end(writer);
	return report->removed;
}

/* Audit the action, and return {"name": name, <done>: true, <counted>: count}. */
static Datum
audit_and_return(const char *action, const char *name, Jsonb *before, const char *done,
				 const char *counted, int64 count)
{
	JsonbBuilder out = build_document();
	Jsonb *result;

	build_string(&out, "name", name);
	build_bool(&out, done, true);
	build_int(&out, counted, count);
	result = build_finish(&out);
	audit_record(action, name, before, NULL);
	PG_RETURN_JSONB_P(result);
}

/*
 * Drop a connection. This does not wait for a scan that is still reading the source; that scan
 * fails when it tries to write.
 */
PG_FUNCTION_INFO_V1(catalog_drop_connection);
Datum
catalog_drop_connection(PG_FUNCTION_ARGS)
{
	const char *name;
	const Connection *connection;
	Jsonb *before;
	int64 removed;

	caller_require_admin("drop a connection");
	name = required_text_argument(fcinfo, 0, "name");

	/* Wait for a registration first, so that the connection can be altered meanwhile. */
	write_lock_connection(connection_require(name));
	connection_lock(name);
	connection = connection_require(name);
	before = connection_summary(connection->id);

	removed = remove_datasets(connection);
	sql_exec("SELECT catalog_store.drop_rights($1)", arg_int4(connection->id));
	connection_store_secrets(connection->id, jsonb_of_text("{}"));
	sql_exec("UPDATE catalog_store.connection "
			 "SET dropped_at = clock_timestamp(), revision = revision + 1, trusted = false, "
			 "  document = NULL, exclusions = NULL, principal_id = NULL WHERE id = $1",
			 arg_int4(connection->id));

	/* Its columns are no longer listed as sensitive, and same_as no longer links them to others. */
	sql_exec("SELECT catalog_store.follow_labels(all_marked => true)");
	return audit_and_return("drop_connection", connection->name, before, "dropped",
							"datasets_removed", removed);
}

/* Return the connection, or raise an error unless it exists and is dropped. */
static const Connection *
dropped_connection(const char *name)
{
	const Connection *connection = connection_find(name);

	if (connection == NULL)
		connection_raise_missing(name);
	if (!connection->dropped)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("connection \"%s\" is not dropped", name),
				errhint("Call catalog_drop_connection() first."));
	return connection;
}

static int64
count_rows(const Connection *connection, Snapshot snapshot)
{
	SqlRows rows;

	PushActiveSnapshot(snapshot);
	rows = sql_read("SELECT catalog_store.count_connection_rows($1, $2)", arg_int4(connection->id),
					arg_text(connection->name));
	PopActiveSnapshot();
	return row_int8(sql_row(rows, 0), 0);
}

/*
 * Under REPEATABLE READ, the purge could not delete rows that were added after its snapshot was
 * taken.  PostgreSQL itself raises this error only for rows that were changed or deleted.
 */
static void
require_current_snapshot(const Connection *connection)
{
	if (IsolationUsesXactSnapshot() && count_rows(connection, GetTransactionSnapshot()) !=
										   count_rows(connection, GetLatestSnapshot()))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to a concurrent write to connection \"%s\"",
					   connection->name),
				errhint("Run the purge again."));
}

/* Purge a connection.  This locks only that connection, and what refers to it. */
PG_FUNCTION_INFO_V1(catalog_purge);
Datum
catalog_purge(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	const Connection *connection;
	Jsonb *before;
	SqlRows deleted;

	caller_require_admin("purge a connection");
	connection = dropped_connection(name);

	/* Wait for a scan that began before the drop, or its row would outlive the connection. */
	lock_wait(LOCK_SCANNING, connection->id);
	connection_wait_for_holders(connection->id);

	/* While we waited, it may have been added again, or purged by another session. */
	if (dropped_connection(name)->id != connection->id)
		connection_raise_missing(name);
	require_current_snapshot(connection);

	before = connection_summary(connection->id);
	deleted = sql_exec("SELECT catalog_store.delete_connection($1)", arg_int4(connection->id));
	events_note_purge();
	return audit_and_return("purge", name, before, "purged", "datasets_forgotten",
							row_int8(sql_row(deleted, 0), 0));
}
