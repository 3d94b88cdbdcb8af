/*
 * rows.c
 *		Querying the rows of a PostgreSQL table, in this database or another.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "sources/postgres/owner.h"
#include "sources/postgres/rows.h"
#include "sources/postgres/session.h"
#include "support/trial.h"

typedef struct PgReader
{
	TableReader reader;
	const Connection *connection;
	NamePath path;
	PgSession *session;
} PgReader;

/* Errors of these classes are about the query or the server.  Any other may quote a value. */
static const char *
without_values(int sqlstate, const char *problem)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION:
		case ERRCODE_FEATURE_NOT_SUPPORTED:
		case ERRCODE_INVALID_TRANSACTION_STATE:
		case ERRCODE_INVALID_SCHEMA_NAME:
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
		case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
		case ERRCODE_OPERATOR_INTERVENTION:
			return problem;
		default:
			if (sqlstate == ERRCODE_DIVISION_BY_ZERO)
				return "division by zero";
			return psprintf("SQLSTATE %s (PostgreSQL's message is left out: it may quote a value)",
							unpack_sql_state(sqlstate));
	}
}

static const char *
run_here(TableReader *reader, const TableQuery *query)
{
	const PgReader *pg = (PgReader *) reader;
	const ErrorData *error = pg_run_as_owner(pg->connection, pg->path, query);

	return error == NULL ? NULL : without_values(error->sqlerrcode, trial_error_text(error));
}

static const char *
run_there(TableReader *reader, const TableQuery *query)
{
	PgSession *session = ((PgReader *) reader)->session;
	const char *problem;

	session->timeout_ms = query->timeout_ms;
	problem =
		session->run(session, &(PgQuery){query->sql, NULL, "0", query->on_row, query->argument});

	return problem == NULL ? NULL : without_values(session->sqlstate, problem);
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
	*pg = (PgReader){{table.data, is_local ? run_here : run_there},
					 connection,
					 path,
					 is_local ? pg_local_session(connection) : pg_remote_session(connection)};
	return &pg->reader;
}
