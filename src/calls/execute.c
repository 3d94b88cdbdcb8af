/*
 * execute.c
 *		catalog_execute: running a user's statement at the source, as the connection's account.
 *
 * The record of the call rolls back with the caller's transaction, but the statement's effects
 * at the source do not. So the statement is refused unless the call can be recorded, and every
 * run also leaves a line in the server log.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/limits.h"
#include "calls/call.h"
#include "connections/access.h"
#include "connections/holds.h"
#include "connections/store.h"
#include "curation/input.h"
#include "db/subtransaction.h"
#include "fetch/enrich.h"
#include "json/arguments.h"
#include "scan/reconcile.h"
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

/* Return a sentence that says why the statement might write, or NULL if it only reads. */
static const char *
reason_it_may_write(const ConnectionStatement *statement)
{
	if (statement->problem != NULL)
		return psprintf("It could not be parsed (%s)", statement->problem);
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
		refuse_statement(statement->connection,
						 psprintf("%s, and this call is read-only.", reason));
	if (reason != NULL &&
		!caller_may_on_connection(statement->caller, "execute", statement->connection->name))
		refuse_statement(statement->connection,
						 psprintf("%s, so it takes the capability \"execute\".", reason));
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

static bool
creates_dataset(const ConnectionStatement *statement)
{
	StatementKind kind = statement->analysis.kind;

	return statement->writes != NULL &&
		   (kind == STATEMENT_CREATE_TABLE || kind == STATEMENT_CREATE_VIEW ||
			kind == STATEMENT_CREATE_MATERIALIZED_VIEW);
}

/*
 * Add the table or view that the statement created to the catalog. Its columns are read from
 * the source as in a scan, so the connection's exclusions apply, and a later scan can remove
 * it. The argument is the ConnectionStatement.
 */
static void
catalog_created_dataset(void *argument)
{
	const ConnectionStatement *statement = argument;
	const Connection *connection = statement->connection;
	Spool *listing = spool_begin(scan_report_begin(connection));
	RecordSorter *declarations = sorter_begin();
	Datum record;

	Assert(connection->source->list_one != NULL);
	if (!sink_excludes(&listing->sink, statement->analysis.writes))
		connection->source->list_one(connection, statement->analysis.writes, &listing->sink);
	while (spill_next(listing->declarations, &record))
		sorter_put(declarations, record);
	reconcile_registration(listing->report, declarations,
						   list_make1(unconstify(char *, statement->writes)), NULL);
	sorter_end(declarations);
	spool_end(listing);
}

/*
 * Catalog the table or view that the statement created. The statement has already run, so a
 * failure here is only a warning: an error would lose the record of the call. If the source
 * cannot list a single dataset, the next scan finds it.
 */
static void
try_to_catalog_created_dataset(ConnectionStatement *statement)
{
	ErrorData *error;

	if (statement->connection->source->list_one == NULL)
		return;
	error = run_in_subtransaction(catalog_created_dataset, statement, SUBTRANSACTION_COMMIT);
	if (error != NULL)
		ereport(
			WARNING, errmsg("\"%s\" is not cataloged until the next scan", statement->writes),
			errdetail("%s", connection_mask_secrets(statement->connection, error_as_line(error))));
}

/* Run the statement at the source, and describe the outcome in *call. */
static ExecuteResult
run_at_source(ConnectionStatement *statement, const ExecuteRequest *execution, CallRecord *call)
{
	const Connection *connection = statement->connection;
	TimestampTz start = GetCurrentTimestamp();
	ExecuteResult executed;

	Assert(connection->source->execute != NULL);
	PreventCommandIfReadOnly("catalog_execute()");
	ereport(LOG_SERVER_ONLY,
			errmsg("role \"%s\" runs a statement on catalog connection \"%s\"", execution->role,
				   connection->name),
			errhidestmt(true), errhidecontext(true));
	executed = connection->source->execute(connection, execution);
	*call = (CallRecord){
		.statement = statement,
		.via = "execute",
		.at = start,
		.succeeded = executed.problem == NULL,
		.error = executed.problem ? connection_mask_secrets(connection, executed.problem) : NULL,
		.query_id = executed.query_id,
		.duration_ms = TimestampDifferenceMilliseconds(start, GetCurrentTimestamp()),
		.row_count = executed.update_count >= 0 ? executed.update_count : executed.row_count};
	return executed;
}

/* Store the call and its lineage. CREATE ... IF NOT EXISTS of an existing table adds no edges. */
static void
record_call(ConnectionStatement *statement, CallRecord *call)
{
	bool did_nothing = creates_dataset(statement) && statement->analysis.if_not_exists &&
					   table_is_live(statement->writes);
	EdgeWriter *writer;

	if (call->succeeded && creates_dataset(statement))
		try_to_catalog_created_dataset(statement);
	writer = call_write(call);
	if (writer == NULL)
		return;
	if (!did_nothing)
		statement_add_edges(statement, writer, statement->writes);
	call_end_edges(writer);
}

static Jsonb *
result_of(const CallRecord *call, const ExecuteResult *executed)
{
	JsonbBuilder out = build_document();

	build_string(&out, "call", call->ref);
	build_jsonb(&out, "columns", executed->columns);
	build_jsonb(&out, "rows", call->succeeded ? executed->rows : jsonb_of_text("[]"));
	build_bool(&out, "truncated", executed->truncated);
	if (executed->update_count >= 0)
		build_int(&out, "update_count", executed->update_count);
	if (!call->succeeded)
	{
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
	ConnectionStatement statement;
	ExecuteRequest execution;
	ExecuteResult executed;
	Caller caller;
	CallRecord call;
	bool raises;

	snapshot_push_fresh();
	caller = caller_load();
	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	raises = options[KEY_RAISE].type == jbvNull || value_as_bool(&options[KEY_RAISE], "raise");
	statement = statement_create(open_connection(&caller, name), &caller, sql,
								 (SqlDefaults){option_string(&options[KEY_CATALOG], "catalog"),
											   option_string(&options[KEY_SCHEMA], "schema")});
	statement_analyze(&statement);
	execution = checked_request(&statement, options);

	executed = run_at_source(&statement, &execution, &call);
	if (!call.succeeded && raises)
		ereport(ERROR, errcode(executed.sqlstate),
				errmsg("the statement failed on connection \"%s\": %s", name, call.error));
	PopActiveSnapshot();

	/*
	 * Hold the connection only now, so that a purge does not wait while the source runs the
	 * statement. The connection may have been purged in the meantime.
	 */
	caller = recording_begin();
	if (!connection_try_hold(statement.connection->id))
		connection_raise_missing(name);
	record_call(&statement, &call);
	PopActiveSnapshot();
	PG_RETURN_JSONB_P(result_of(&call, &executed));
}
