/*
 * call.c
 *		Recording calls: statements that were run on a connection.
 *
 * catalog_execute(), catalog_record_call() and Trino's events all store their calls
 * here. With catalog.audit_log_parameters off, nothing that is derived from the SQL is
 * stored: not its text, its tables, its edges, or an error that could quote it.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "audit/audit.h"
#include "base/limits.h"
#include "calls/call.h"
#include "calls/recorded_renames.h"
#include "db/settings.h"
#include "lineage/popularity.h"
#include "lineage/script_edges.h"
#include "lineage/unmatched.h"
#include "search/queue.h"
#include "text/utf8.h"

#define EXPIRY_BATCH_SIZE 20000
#define MAX_ERROR_BYTES 2000

const char *const call_status_names[] = {
	[CALL_SUCCEEDED] = "succeeded", [CALL_FAILED] = "failed", [CALL_UNKNOWN] = "unknown", NULL};

const char *
checked_label(const char *text, const char *what)
{
	if (text != NULL && strlen(text) > MAX_LABEL_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s is longer than %d bytes", what, MAX_LABEL_BYTES));
	return text;
}

Caller
recording_begin(void)
{
	snapshot_push_fresh();
	return caller_load();
}

/*
 * Return the SQL without the digits of its literals. A scheduled statement whose dates
 * change then has the same identity from day to day. Digits inside a name stay.
 */
static const char *
statement_identity(const char *sql)
{
	char *identity = palloc(strlen(sql) + 1);
	char *end = identity;
	bool is_in_name = false;

	for (const char *c = sql; *c != '\0'; c++)
	{
		bool is_digit = *c >= '0' && *c <= '9';

		if (!is_digit)
			is_in_name = isalpha((unsigned char) *c) || IS_HIGHBIT_SET(*c) || strchr("_$\"", *c);
		if (!is_digit || is_in_name)
			*end++ = *c;
	}
	*end = '\0';
	return identity;
}

/*
 * Insert the call's row and return its id. If this author has recorded the same query_id
 * before, set is_repeat and return the earlier row's id.
 *
 * If we could not identify all the tables of a write that has not failed, unread_as gets a hash of
 * the statement. Impact analysis searches the text of such calls (lineage/unanalyzed.c).
 */
static int64
insert_call(CallRecord *call, const char *author, TimestampTz at)
{
	ConnectionStatement stored = {.connection = call->statement->connection};
	const char *error = NULL;
	SqlRows rows;

	if (setting_audit_log_parameters)
	{
		stored = *call->statement;
		error =
			call->error ? utf8_excerpt(call->error, strlen(call->error), MAX_ERROR_BYTES) : NULL;
	}
	rows = sql_exec(
		"INSERT INTO catalog_store.call (connection_id, author, query_id, principal_id, called_at, "
		"  duration_ms, row_count, succeeded, via, source_user, error, parse_error, reads, writes, "
		"  sql, unread_as, is_unknown, is_script) "
		"VALUES ($1, $2, $3, coalesce("
		"  (SELECT min(id) FROM catalog_store.principal JOIN catalog_store.bound_principal "
		"   ON principal_id = id WHERE role_oid = $4 AND name = $2), catalog_store.principal_of($2)), "
		"  $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, nullif($16, 0), $17, $18) "
		"ON CONFLICT DO NOTHING RETURNING id",
		arg_int4(stored.connection->id), arg_text(author),
		arg_text(checked_label(call->query_id, "the query's id")),
		arg_datum(OIDOID, ObjectIdGetDatum(caller_role())), arg_time(at),
		arg_count(call->duration_ms), arg_count(call->row_count),
		arg_bool(call->status == CALL_SUCCEEDED), arg_text(call->via),
		arg_text(checked_label(call->source_user, "the user's name")), arg_text(error),
		arg_text(stored.problem),
		arg_datum(TEXTARRAYOID, stored_ref_array(stored.reads, "the tables that it read")),
		arg_text(stored.writes), arg_text(stored.sql),
		arg_int8(stored.has_unknown_sources && call->status != CALL_FAILED
					 ? graph_hash(statement_identity(stored.sql))
					 : 0),
		arg_bool(call->status == CALL_UNKNOWN),
		arg_bool(call->script != NULL && call->script->is_compound));

	call->is_repeat = rows.count == 0;
	if (call->is_repeat)
		rows =
			sql_exec("SELECT coalesce(min(id), 0) FROM catalog_store.call "
					 "WHERE connection_id = $1 AND author = $2 AND query_id = $3 "
					 "  AND via <> 'execute'",
					 arg_int4(stored.connection->id), arg_text(author), arg_text(call->query_id));
	return row_int8(sql_row(rows, 0), 0);
}

/* Count a read of each table that the statement read and its caller may see. */
static void
count_reads(const ConnectionStatement *statement, const char *reader, TimestampTz at)
{
	List *more_popular = NIL;

	for (int i = 0; i < list_length(statement->reads); i++)
	{
		char *ref = list_nth(statement->reads, i);

		if (caller_can_see_ref(statement->caller, ref) && popularity_count(ref, reader, at))
			more_popular = lappend(more_popular, ref);
	}

	/*
	 * Search ranks by the logarithm of a dataset's reads, so one more read rarely matters.
	 * Queue a dataset for indexing only when popularity_count() says so, at a reader's 1st,
	 * 2nd, 4th, 8th ... read of the day.
	 */
	search_refs_changed(more_popular, SCOPE_ENTRIES);
}

void
call_write_unread(ConnectionStatement statement)
{
	CallRecord call = {
		.statement = &statement, .via = "record", .duration_ms = -1, .row_count = -1};

	statement.has_unknown_sources = true;
	insert_call(&call, caller_name(), GetCurrentTimestamp());
}

EdgeWriter *
call_write(CallRecord *call)
{
	const ConnectionStatement *statement = call->statement;

	/* catalog_execute() has checked the right to run the statement, and needs no other. */
	const char *capability = strcmp(call->via, "execute") == 0 ? NULL : "ingest";
	const char *author = caller_name();
	TimestampTz at = call->at != 0 ? call->at : GetCurrentTimestamp();
	EdgeWriter *writer;

	Assert(statement->caller != NULL && call->ref == NULL);
	call->id = insert_call(call, author, at);
	call->ref = psprintf("mcp:call:" INT64_FORMAT, call->id);
	if (call->is_repeat)
		return NULL;
	audit_note_write();
	if (call->status == CALL_SUCCEEDED && call->script != NULL)
		recorded_renames_of_script(call->script, at, capability);
	else if (call->status == CALL_SUCCEEDED)
		recorded_renames_of_statement(statement, at, capability);
	if (call->status == CALL_FAILED || !setting_audit_log_parameters)
		return NULL;

	if (call->status == CALL_SUCCEEDED)
		count_reads(statement, call->source_user != NULL ? call->source_user : author, at);
	if (call->script != NULL)
		temporaries_store(statement->temporaries);
	if (call->script != NULL ? !script_changes_lineage(call->script)
							 : !statement_changes_lineage(statement))
		return NULL;

	writer = edges_begin("sql");
	edges_restrict(writer, statement->caller, capability);

	/* Impact analysis must miss no dependent, whether the source ran the statement or not. */
	if (call->status == CALL_UNKNOWN)
		edges_only_add(writer);
	edges_set_producer(
		writer, &(EdgeProducer){call->ref, statement_identity(statement->sql), call->at, NULL});
	if (call->script != NULL)
		return writer;
	statement_record_ddl(statement, writer);
	if (statement->writes != NULL)
		return writer;
	edges_end(writer);
	return NULL;
}

EdgeCounts
call_end_edges(EdgeWriter *writer)
{
	EdgeCounts counts = edges_end(writer);

	if (counts.refused > 0)
		ereport(
			WARNING, errmsg("not all of the call's lineage is recorded"),
			errdetail("An edge takes the right to see its source, and to record on its target."));
	return counts;
}

bool
calls_expire(void)
{
	int64 calls = sql_exec("DELETE FROM catalog_store.call WHERE id = ANY (ARRAY("
						   "  SELECT id FROM catalog_store.call "
						   "  WHERE called_at < now() - make_interval(mins => $1) "
						   "  LIMIT $2 FOR UPDATE SKIP LOCKED))",
						   arg_int4(setting_call_retention_minutes), arg_int4(EXPIRY_BATCH_SIZE))
					  .count;
	int64 runs = sql_exec("DELETE FROM catalog_store.openlineage_run WHERE ctid = ANY (ARRAY("
						  "  SELECT ctid FROM catalog_store.openlineage_run "
						  "  WHERE touched_at < now() - interval '7 days' "
						  "  LIMIT $1 FOR UPDATE SKIP LOCKED))",
						  arg_int4(EXPIRY_BATCH_SIZE))
					 .count;
	int64 temporaries = temporary_rows_expire(EXPIRY_BATCH_SIZE);
	int64 unmatched = unmatched_expire(EXPIRY_BATCH_SIZE);

	return popularity_expire(EXPIRY_BATCH_SIZE) == EXPIRY_BATCH_SIZE ||
		   unmatched == EXPIRY_BATCH_SIZE || calls == EXPIRY_BATCH_SIZE ||
		   runs == EXPIRY_BATCH_SIZE || temporaries == EXPIRY_BATCH_SIZE;
}
