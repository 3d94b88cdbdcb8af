/*
 * rows.c
 *		The TableReader for a PostgreSQL table, in this database or another.
 *
 * Profiles and quality checks query the table through it (see table_reader.h).
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "db/subtransaction.h"
#include "net/waiting.h"
#include "sources/postgres/owner.h"
#include "sources/postgres/rows.h"
#include "sources/postgres/session.h"

typedef struct PgReader
{
	TableReader reader; /* must be first */
	const Connection *connection;
	NamePath path;
	PgSession *remote; /* NULL for a table of this database */
} PgReader;

static const char *
run_once(const PgReader *pg, const TableQuery *query, int *sqlstate)
{
	const ErrorData *error;

	if (pg->remote != NULL)
		return pg_remote_query_table(pg->remote, query, sqlstate);
	error = pg_run_as_owner(pg->connection, pg->path, query);
	*sqlstate = error == NULL ? 0 : error->sqlerrcode;
	return error == NULL ? NULL : error_as_line(error);
}

/* True for the errors that concern rights or the server's state, and so quote no value. */
static bool
cannot_quote_a_value(int sqlstate)
{
	int category = ERRCODE_TO_CATEGORY(sqlstate);

	return sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE ||
		   category == ERRCODE_INVALID_TRANSACTION_STATE ||
		   category == ERRCODE_INSUFFICIENT_RESOURCES || category == ERRCODE_OPERATOR_INTERVENTION;
}

/*
 * Run a query, and return NULL or a message that reveals no value of the table.
 *
 * The SQLSTATE does not tell us whether PostgreSQL's message quotes a value: a failed cast of a
 * value to tsquery is reported as a syntax error, for example. So a failed query is run again
 * with LIMIT 0. If it fails again, the second message cannot come from a row, and we return it.
 * Otherwise we return only the first error's SQLSTATE.
 */
static const char *
run(TableReader *reader, const TableQuery *query)
{
	const PgReader *pg = (PgReader *) reader;
	TimestampTz deadline = deadline_after(query->timeout_ms);
	TableQuery no_rows = *query;
	int sqlstate;
	int second_sqlstate;
	const char *problem = run_once(pg, query, &sqlstate);

	if (problem == NULL || cannot_quote_a_value(sqlstate))
		return problem;

	/* This message quotes no value, and a second run without rows would not give it again. */
	if (sqlstate == ERRCODE_DIVISION_BY_ZERO)
		return "division by zero";

	no_rows.sql = psprintf("SELECT * FROM (%s) AS query LIMIT 0", query->sql);
	no_rows.timeout_ms = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), deadline);
	if (no_rows.timeout_ms > 0 && (problem = run_once(pg, &no_rows, &second_sqlstate)) != NULL)
		return problem;
	return psprintf("SQLSTATE %s (PostgreSQL's message is left out: it may quote a value)",
					unpack_sql_state(sqlstate));
}

TableReader *
pg_open_table(const Connection *connection, NamePath path)
{
	PgReader *pg = palloc(sizeof(PgReader));
	StringInfoData table;

	Assert(path.length == 3);

	/* Always quote the names, since another server may reserve words that this one does not. */
	initStringInfo(&table);
	append_quoted(&table, path.parts[1], '"');
	appendStringInfoChar(&table, '.');
	append_quoted(&table, path.parts[2], '"');
	*pg = (PgReader){.reader = {table.data, run}, .connection = connection, .path = path};
	if (pg_is_local(connection))
		pg_require_role(connection);
	else
		pg->remote = pg_remote_session(connection);
	return &pg->reader;
}
