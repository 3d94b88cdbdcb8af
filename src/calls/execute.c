/*
 * execute.c
 *		catalog_execute: running a user's statement at the source, as the connection's account.
 *
 * The record of the call rolls back with the caller's transaction, but the statement's effects
 * at the source do not. So the statement is refused unless the call can be recorded, and every
 * run also leaves a line in the server log. If this function is itself interrupted, backup.c
 * keeps the call.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/limits.h"
#include "calls/backup.h"
#include "calls/executed.h"
#include "connections/access.h"
#include "connections/holds.h"
#include "connections/store.h"
#include "curation/input.h"
#include "fetch/enrich.h"
#include "json/arguments.h"
#include "text/duration.h"

#define DEFAULT_ROWS 1000
#define DEFAULT_TIMEOUT_MS (5 * MINUTE_MS)

enum
{
	KEY_CATALOG,
	KEY_SCHEMA,
	KEY_MAX_ROWS,
	KEY_TIMEOUT,
	KEY_RAISE,
	KEY_READ_ONLY,
	KEY_COUNT
};
static const char *const keys[] = {"catalog", "schema",	   "max_rows", "timeout",
								   "raise",	  "read_only", NULL};

/* The state of one catalog_execute(). */
typedef struct Execution
{
	Caller caller;
	ConnectionStatement statement;
	ExecuteRequest request;
	ExecuteProgress progress;
	ExecuteResult result;
	CallRecord call;
} Execution;

static void
refuse_statement(const Connection *connection, const char *reason)
{
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("permission denied to run this statement on connection \"%s\"", connection->name),
		errdetail("%s", reason));
}

/* Load the connection with its secrets, if the caller may run SQL on it and its source can. */
static const Connection *
open_connection(const Caller *caller, const char *name)
{
	const Connection *connection = connection_load(connection_require_visible(caller, name)->id);

	if (connection == NULL || connection->dropped)
		connection_raise_missing(name);
	if (!caller_may_on_connection(caller, "query", name) &&
		!caller_may_on_connection(caller, "execute", name))
		refuse_statement(connection, connection->governed
										 ? "On a governed connection, only administrators run SQL."
										 : "It takes the capability \"query\" or \"execute\".");
	if (connection->source->execute == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("connection \"%s\" is of kind %s, which runs no statement", name,
					   connection->source->kind),
				errhint("Record one that ran elsewhere with catalog_record_call()."));
	return connection;
}

/* Refuse a statement that may write.  If we could not parse it, the message itself says so. */
static void
refuse_write(const ConnectionStatement *statement, const char *reason)
{
	if (statement->problem != NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("cannot tell whether this statement only reads: %s", statement->problem),
				errdetail("%s", reason));
	refuse_statement(statement->connection, reason);
}

/* Return a sentence that says why the statement might write, or NULL if it only reads. */
static const char *
reason_it_may_write(const ConnectionStatement *statement)
{
	if (statement->problem != NULL)
		return "It could not be parsed";
	if (statement->analysis.calls_table_function)
		return "It calls a table function, which can write";
	return statement->analysis.kind != STATEMENT_QUERY ? "It does more than read" : NULL;
}

/* Check that the caller may run this statement, and prepare the request for the source. */
static ExecuteRequest
checked_request(const ConnectionStatement *statement, const JsonbValue *options)
{
	const char *timeout = option_string(&options[KEY_TIMEOUT], "timeout");
	const char *reason = reason_it_may_write(statement);

	if (input_flag(&options[KEY_READ_ONLY], "read_only") && reason != NULL)
		refuse_write(statement, psprintf("%s, and this call is read-only.", reason));
	if (reason != NULL &&
		!caller_may_on_connection(statement->caller, "execute", statement->connection->name))
		refuse_write(statement, psprintf("%s, so it takes the capability \"execute\".", reason));
	return (ExecuteRequest){
		.sql = statement->problem == NULL ? pnstrdup(statement->sql, statement->analysis.length)
										  : statement->sql,
		.defaults = statement->defaults,
		.role = caller_name(),
		.timeout_ms =
			timeout != NULL ? duration_parse(timeout, "timeout", 1, DAY_MS) : DEFAULT_TIMEOUT_MS,
		.max_rows = option_count(&options[KEY_MAX_ROWS], "max_rows", DEFAULT_ROWS, MAX_RESULT_ROWS),
		.only_reads = statement->analysis.kind == STATEMENT_QUERY};
}

static void
measure_duration(CallRecord *call)
{
	call->duration_ms = TimestampDifferenceMilliseconds(call->at, GetCurrentTimestamp());
}

/* Run the statement at the source, and describe the outcome in the execution's call. */
static ExecuteResult
run_at_source(Execution *execution)
{
	const Connection *connection = execution->statement.connection;
	CallRecord *call = &execution->call;
	ExecuteResult executed;

	Assert(connection->source->execute != NULL);
	PreventCommandIfReadOnly("catalog_execute()");
	ereport(LOG_SERVER_ONLY,
			errmsg("role \"%s\" runs a statement on catalog connection \"%s\"",
				   execution->request.role, connection->name),
			errhidestmt(true), errhidecontext(true));
	*call = (CallRecord){.statement = &execution->statement,
						 .via = "execute",
						 .at = GetCurrentTimestamp(),
						 .status = CALL_UNKNOWN,
						 .error = "it was interrupted before the source said how it ended",
						 .duration_ms = -1,
						 .row_count = -1};
	executed = connection->source->execute(connection, &execution->request, &execution->progress);

	measure_duration(call);
	call->query_id = execution->progress.query_id;
	call->error = executed.problem ? connection_mask_secrets(connection, executed.problem) : NULL;
	if (!executed.is_unknown)
	{
		call->status = executed.problem == NULL ? CALL_SUCCEEDED : CALL_FAILED;
		call->row_count = executed.update_count >= 0 ? executed.update_count : executed.row_count;
	}
	return executed;
}

static void
run_and_record(Execution *execution, bool raises)
{
	const Connection *connection = execution->statement.connection;
	CallRecord *call = &execution->call;

	execution->result = run_at_source(execution);
	if (call->status != CALL_SUCCEEDED && raises)
		ereport(
			ERROR, errcode(execution->result.sqlstate),
			errmsg("the statement failed on connection \"%s\": %s", connection->name, call->error),
			call->status == CALL_UNKNOWN ? errdetail("The source may have run it nevertheless.")
										 : 0);
	PopActiveSnapshot();

	/*
	 * Hold the connection only now, so that a purge does not wait while the source runs the
	 * statement. The connection may have been purged in the meantime.
	 */
	execution->caller = recording_begin();
	if (!connection_try_hold(connection->id))
		connection_raise_missing(connection->name);
	executed_record(call);
	PopActiveSnapshot();
}

/*
 * After an error or a termination, keep the call if its statement may have had an effect. The
 * argument is the Execution.
 */
static void
keep_lost_call(int code, Datum argument)
{
	Execution *execution = (Execution *) DatumGetPointer(argument);
	CallRecord *call = &execution->call;

	if (!execution->progress.was_sent || call->status == CALL_FAILED)
		return;
	if (call->duration_ms < 0)
		measure_duration(call);
	call->query_id = execution->progress.query_id;
	call_backup_note_lost(call, execution->caller.role, execution->request.role);
}

static Jsonb *
result_of(const CallRecord *call, const ExecuteResult *executed)
{
	JsonbBuilder out = build_document();

	build_string(&out, "call", call->ref);
	build_jsonb(&out, "columns", executed->columns);
	build_jsonb(&out, "rows",
				call->status == CALL_SUCCEEDED ? executed->rows : jsonb_of_text("[]"));
	build_bool(&out, "truncated", executed->truncated);
	if (executed->update_count >= 0)
		build_int(&out, "update_count", executed->update_count);
	if (call->status != CALL_SUCCEEDED)
	{
		build_string(&out, "status", call_status_names[call->status]);
		build_string(&out, "error", call->error);
		build_string(&out, "sqlstate", pstrdup(unpack_sql_state(executed->sqlstate)));
	}

	snapshot_push_fresh();
	build_jsonb(&out, "enrichment", enrich_statement(call->statement));
	PopActiveSnapshot();
	return build_finish(&out);
}

PG_FUNCTION_INFO_V1(catalog_execute);
Datum
catalog_execute(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	const char *sql = required_text_argument(fcinfo, 1, "sql");
	JsonbValue options[KEY_COUNT];
	Execution *execution = palloc0(sizeof(Execution));
	Jsonb *result;
	bool raises;

	snapshot_push_fresh();
	execution->caller = caller_load();
	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	raises = options[KEY_RAISE].type == jbvNull || value_as_bool(&options[KEY_RAISE], "raise");
	execution->statement =
		statement_create(open_connection(&execution->caller, name), &execution->caller, sql,
						 (SqlDefaults){option_string(&options[KEY_CATALOG], "catalog"),
									   option_string(&options[KEY_SCHEMA], "schema")});
	statement_analyze(&execution->statement);
	execution->request = checked_request(&execution->statement, options);

	PG_ENSURE_ERROR_CLEANUP(keep_lost_call, PointerGetDatum(execution));
	{
		run_and_record(execution, raises);
		result = result_of(&execution->call, &execution->result);
	}
	PG_END_ENSURE_ERROR_CLEANUP(keep_lost_call, PointerGetDatum(execution));
	call_backup_note_stored(&execution->call, execution->caller.role, execution->request.role);
	PG_RETURN_JSONB_P(result);
}
