/*
 * backup.c
 *		Keeping the record of an executed statement when its transaction is aborted.
 *
 * A cancel or an error rolls back the record of a call, but not what the source did. So the call is
 * copied out of the transaction, as a "backup", and is stored by another one. An HTTP executor runs
 * that transaction itself. A user's session cannot, and starts a process for it
 * (worker/call_recorder.c).
 */
#include "postgres.h"

#include "storage/ipc.h"
#include "utils/acl.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "calls/backup.h"
#include "calls/executed.h"
#include "connections/holds.h"
#include "connections/store.h"
#include "db/identity.h"
#include "db/record.h"
#include "db/settings.h"

static BackupRecorder recorder;
static bool keeps_all;
static List *kept; /* of backups, in TopMemoryContext */

void
call_backup_set_recorder(BackupRecorder new_recorder)
{
	recorder = new_recorder;
}

void
call_backup_keep_all(void)
{
	keeps_all = true;
}

/* This reads no table, since it also runs while an error is being raised. */
static bytea *
pack(const CallRecord *call, Oid role, const char *role_name)
{
	const ConnectionStatement *statement = call->statement;
	StringInfoData out;

	initStringInfo(&out);
	record_begin(&out);
	record_put_int(&out, role);
	record_put_string(&out, role_name);
	record_put_byte(&out, setting_audit_log_parameters);

	record_put_int(&out, call->id);
	record_put_int(&out, call->at);
	record_put_byte(&out, call->status);
	record_put_string(&out, call->error);
	record_put_string(&out, call->query_id);
	record_put_int(&out, call->duration_ms);
	record_put_int(&out, call->row_count);

	record_put_int(&out, statement->connection->id);
	record_put_string(&out, statement->sql);
	record_put_string(&out, statement->defaults.catalog);
	record_put_string(&out, statement->defaults.schema);
	return DatumGetByteaP(record_datum(&out));
}

static void
keep(const CallRecord *call, Oid role, const char *role_name)
{
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	kept = lappend(kept, pack(call, role, role_name));
	MemoryContextSwitchTo(caller);
}

/* In a user's session, a stored call is rolled back with the user's transaction like any write. */
void
call_backup_note_stored(const CallRecord *call, Oid role, const char *role_name)
{
	if (keeps_all)
		keep(call, role, role_name);
}

void
call_backup_note_lost(const CallRecord *call, Oid role, const char *role_name)
{
	Assert(recorder != NULL);
	if (keeps_all && !proc_exit_inprogress)
		keep(call, role, role_name);
	else
		recorder(pack(call, role, role_name));
}

bytea *
call_backup_take(void)
{
	bytea *backup;

	if (kept == NIL)
		return NULL;
	backup = linitial(kept);
	kept = list_delete_first(kept);
	return backup;
}

/* Take the role and the setting that the call was made with. Return false if the role is gone. */
static bool
restore_session(RecordReader *backup)
{
	Oid role = (Oid) record_int(backup);
	const char *role_name = record_string(backup);

	if (get_role_oid(role_name, true) != role)
		return false;
	set_for_transaction("catalog.audit_log_parameters", record_byte(backup) ? "on" : "off");
	set_for_transaction("role", role_name);
	return true;
}

static CallRecord
unpack_call(RecordReader *backup)
{
	CallRecord call = {.via = "execute"};

	call.id = record_int(backup);
	call.at = record_int(backup);
	call.status = (CallStatus) record_byte(backup);
	call.error = record_string(backup);
	call.query_id = record_string(backup);
	call.duration_ms = record_int(backup);
	call.row_count = record_int(backup);
	return call;
}

/* Analyze the backup's statement again and store its call, unless the connection is gone. */
static void
store_call(CallRecord call, RecordReader *backup)
{
	Caller caller = recording_begin();
	int32 id = (int32) record_int(backup);
	const Connection *connection = connection_try_hold(id) ? connection_load(id) : NULL;

	if (connection != NULL)
	{
		const char *sql = record_string(backup);
		ConnectionStatement statement;
		SqlDefaults defaults;

		defaults.catalog = record_string(backup);
		defaults.schema = record_string(backup);
		statement = statement_create(connection, &caller, sql, defaults);
		statement_analyze(&statement);
		call.statement = &statement;
		executed_record(&call);
	}
	PopActiveSnapshot();
}

void
call_backup_restore(const bytea *backup)
{
	RecordReader reader = record_open(PointerGetDatum(backup));
	Oid owner = extension_owner();
	SavedIdentity saved;
	CallRecord call;

	if (!OidIsValid(owner) || !restore_session(&reader))
		return;
	saved = identity_enter(owner);
	call = unpack_call(&reader);
	if (sql_read("SELECT FROM catalog_store.call WHERE id = $1", arg_int8(call.id)).count == 0)
		store_call(call, &reader);
	identity_leave(saved);
}
