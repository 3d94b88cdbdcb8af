/*
 * rows.c
 *		Querying the rows of a PostgreSQL table, in this database or another.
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
	TableReader reader;
	const Connection *connection;
	NamePath path;
	PgSession *session;
} PgReader;

static const char *
run_once(const PgReader *pg, const TableQuery *query, int *sqlstate)
{
	const ErrorData *error;
	const char *problem;

	if (postgres_source.is_local(pg->connection))
	{
		error = pg_run_as_owner(pg->connection, pg->path, query);
		*sqlstate = error == NULL ? 0 : error->sqlerrcode;
		return error == NULL ? NULL : error_as_line(error);
	}
	pg->session->timeout_ms = query->timeout_ms;
	problem = pg->session->run(pg->session,
							   &(PgQuery){query->sql, NULL, "0", query->on_row, query->argument});
	*sqlstate = pg->session->sqlstate;
	return problem;
}

static bool
is_about_the_server(int sqlstate)
{
	int category = ERRCODE_TO_CATEGORY(sqlstate);

	return sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE ||
		   category == ERRCODE_INVALID_TRANSACTION_STATE ||
		   category == ERRCODE_INSUFFICIENT_RESOURCES || category == ERRCODE_OPERATOR_INTERVENTION;
}

/*
 * An error's class does not tell whether it quotes a value: a failed cast to
 * tsquery is a syntax error.  But one that also comes when no row is read cannot.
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

	if (problem == NULL || is_about_the_server(sqlstate))
		return problem;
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
	bool is_local = postgres_source.is_local(connection);
	StringInfoData table;

	/* Always quoted: the other server may reserve words that this one does not. */
	initStringInfo(&table);
	append_quoted(&table, path.parts[1], '"');
	appendStringInfoChar(&table, '.');
	append_quoted(&table, path.parts[2], '"');
	*pg = (PgReader){{table.data, run},
					 connection,
					 path,
					 is_local ? pg_local_session(connection) : pg_remote_session(connection)};
	return &pg->reader;
}
