/*
 * remote.c
 *		The PgSession that queries another database through libpq.
 *
 * Only libpq's asynchronous calls are used, so that cancels and timeouts work. PQcancel()
 * blocks on a hung host, so we never call it. To stop a query we close the socket, which the
 * other server notices because we set client_connection_check_interval there.
 */
#include "postgres.h"

#include "libpq-fe.h"
#include "storage/fd.h"
#include "storage/latch.h"

#include "base/scratch.h"
#include "jobs/progress.h"
#include "net/resolve.h"
#include "net/waiting.h"
#include "sources/postgres/conninfo.h"
#include "sources/postgres/session.h"
#include "text/duration.h"
#include "text/utf8.h"

#define POLL_INTERVAL_MS 100
#define OLDEST_SERVER 120000

typedef struct RemoteSession
{
	PgSession session; /* must be first */
	const Connection *connection;
	MemoryContextCallback release; /* closes the connection with its memory context */
	bool holds_descriptor;		   /* AcquireExternalFD() succeeded */
	PGconn *server;
	PGresult *result; /* kept here so that an error does not leak it */
	int64 timeout_ms; /* the running query's timeout; 0 for a scan's query */
	int sqlstate;	  /* of the last error */
} RemoteSession;

static void
disconnect(RemoteSession *remote)
{
	PQclear(remote->result);
	remote->result = NULL;
	PQfinish(remote->server);
	remote->server = NULL;
}

static void
release_session(void *argument)
{
	RemoteSession *remote = argument;

	disconnect(remote);
	if (remote->holds_descriptor)
		ReleaseExternalFD();
}

static const char *
one_line(const char *message)
{
	return utf8_excerpt(message, strlen(message), 1000);
}

static void
ignore_notice(void *argument, const char *message)
{
}

static const char **
terminated_array(const List *strings)
{
	const char **array = palloc0((list_length(strings) + 1) * sizeof(char *));

	for (int i = 0; i < list_length(strings); i++)
		array[i] = list_nth(strings, i);
	return array;
}

/* Connect to one address. Returns NULL, or why it failed. */
static const char *
connect_once(RemoteSession *remote, Conninfo conninfo)
{
	int64 timeout = connection_connect_timeout(remote->connection);
	TimestampTz deadline = deadline_after(timeout);
	PostgresPollingStatusType status = PGRES_POLLING_WRITING;

	disconnect(remote);
	remote->server = PQconnectStartParams(terminated_array(conninfo.keywords),
										  terminated_array(conninfo.values), false);
	PQsetNoticeProcessor(remote->server, ignore_notice, NULL);

	while (status != PGRES_POLLING_OK)
	{
		int event = status == PGRES_POLLING_READING ? WL_SOCKET_READABLE : WL_SOCKET_WRITEABLE;

		if (status == PGRES_POLLING_FAILED || PQstatus(remote->server) == CONNECTION_BAD)
			return one_line(PQerrorMessage(remote->server));
		if (deadline_passed(deadline))
			return psprintf("timed out waiting for \"%s\" (connect_timeout is %s)",
							one_line(PQhost(remote->server)), duration_text(timeout));
		if (wait_briefly(event, PQsocket(remote->server), POLL_INTERVAL_MS) != 0)
			status = PQconnectPoll(remote->server);
	}
	return NULL;
}

/*
 * Try each address of the nth host. Returns NULL, or why the last one failed. We resolve the
 * name ourselves because libpq's lookup cannot be cancelled.
 */
static const char *
connect_to_host(RemoteSession *remote, Conninfo conninfo, int n)
{
	const char *host = conninfo_of_host(conninfo, "host", n);
	const char *given_address = conninfo_of_host(conninfo, "hostaddr", n);
	List *addresses = list_make1(unconstify(char *, given_address));
	const char *problem = NULL;

	/* A host that begins with "/" or "@" is a Unix socket, and needs no lookup. */
	if (*given_address == '\0' && *host != '\0' && *host != '/' && *host != '@')
	{
		addresses = resolve_host(
			host, deadline_after(connection_connect_timeout(remote->connection)), &problem);
		problem = psprintf("could not find host \"%s\": %s", host, problem);
	}

	for (int i = 0; i < list_length(addresses); i++)
	{
		Conninfo one = {list_copy(conninfo.keywords), list_copy(conninfo.values)};
		const char *const target[][2] = {{"host", host},
										 {"hostaddr", list_nth(addresses, i)},
										 {"port", conninfo_of_host(conninfo, "port", n)}};

		for (size_t j = 0; j < lengthof(target); j++)
			conninfo_set(&one, target[j][0], target[j][1]);
		problem = connect_once(remote, one);
		if (problem == NULL)
			break;
	}
	return problem;
}

static void
connect_to_any_host(RemoteSession *remote)
{
	Conninfo conninfo = conninfo_for_scan(remote->connection);
	int hosts = conninfo_host_count(conninfo);
	const char *problem = NULL;

	for (int n = 0; n < hosts; n++)
	{
		problem = connect_to_host(remote, conninfo, n);
		if (problem == NULL)
			return;
	}
	ereport(ERROR, errcode(ERRCODE_SQLCLIENT_UNABLE_TO_ESTABLISH_SQLCONNECTION),
			errmsg("could not connect to PostgreSQL: %s", problem));
}

static void
raise_if_lost(const RemoteSession *remote, bool failed)
{
	if (failed)
		ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
				errmsg("lost the connection to PostgreSQL: %s",
					   one_line(PQerrorMessage(remote->server))));
}

/* Wait for the next result and put it in remote->result. Returns false after the last. */
static bool
next_result(RemoteSession *remote)
{
	int64 timeout = PQisBusy(remote->server) ? connection_read_timeout(remote->connection) : 0;
	TimestampTz deadline = deadline_after(remote->timeout_ms + timeout);

	while (PQisBusy(remote->server))
	{
		if (deadline_passed(deadline))
			ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
					errmsg("timed out waiting for PostgreSQL to answer (read_timeout is %s)",
						   duration_text(timeout)));
		if (wait_briefly(WL_SOCKET_READABLE, PQsocket(remote->server), POLL_INTERVAL_MS) != 0)
			raise_if_lost(remote, !PQconsumeInput(remote->server));
	}

	progress_scan_received();
	PQclear(remote->result);
	remote->result = PQgetResult(remote->server);
	return remote->result != NULL;
}

/* The values of a result's only row, with NULL for a null. */
static const char **
row_values(const PGresult *result)
{
	const char **values = palloc(PQnfields(result) * sizeof(char *));

	for (int i = 0; i < PQnfields(result); i++)
		values[i] = PQgetisnull(result, 0, i) ? NULL : PQgetvalue(result, 0, i);
	return values;
}

/* Read all results, and pass their rows to the query if one is given. Returns NULL or the error. */
static const char *
read_results(RemoteSession *remote, const TableQuery *query)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	const char *problem = NULL;

	for (; next_result(remote); scratch_reset(scratch))
	{
		ExecStatusType status = PQresultStatus(remote->result);

		raise_if_lost(remote, PQstatus(remote->server) == CONNECTION_BAD);
		if (status == PGRES_SINGLE_TUPLE && query != NULL &&
			PQnfields(remote->result) == query->column_count)
			query->on_row(row_values(remote->result), query->argument);
		else if (status == PGRES_FATAL_ERROR)
		{
			const char *code = PQresultErrorField(remote->result, PG_DIAG_SQLSTATE);

			problem = MemoryContextStrdup(caller, one_line(PQresultErrorMessage(remote->result)));
			remote->sqlstate = code != NULL && strlen(code) == 5
								   ? MAKE_SQLSTATE(code[0], code[1], code[2], code[3], code[4])
								   : ERRCODE_INTERNAL_ERROR;
		}
		else if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK)
			ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
					errmsg("PostgreSQL gave an unexpected result: %s", PQresStatus(status)));
	}
	scratch_end(scratch);
	return problem;
}

/* Run statements whose rows are not needed, or raise an error. */
static void
command(RemoteSession *remote, const char *sql)
{
	const char *problem;

	raise_if_lost(remote, !PQsendQuery(remote->server, sql));
	problem = read_results(remote, NULL);
	if (problem != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("PostgreSQL reported an error: %s", problem));
}

static void
append_settings(StringInfo out, const char *const settings[][2])
{
	for (int i = 0; settings[i][0] != NULL; i++)
		appendStringInfo(out, "SET LOCAL %s = '%s'; ", settings[i][0], settings[i][1]);
}

/* Run a query in a read-only transaction that is rolled back.  Returns NULL or its error. */
static const char *
run_query(RemoteSession *remote, const TableQuery *query, const char *parameter,
		  const char *lock_timeout)
{
	const char *encoding = PQparameterStatus(remote->server, "server_encoding");
	const char *problem;
	StringInfoData settings;

	remote->timeout_ms = query->timeout_ms;
	initStringInfo(&settings);
	append_settings(&settings, pg_output_settings);
	if (query->timeout_ms > 0)
	{
		append_settings(&settings, pg_table_settings);
		appendStringInfo(&settings, "SET LOCAL statement_timeout = " INT64_FORMAT "; ",
						 query->timeout_ms);
	}

	/*
	 * Every setting is local to the transaction, which is safe behind a connection pooler. A
	 * SQL_ASCII server is asked not to convert text, since one ill-formed byte would fail the
	 * query. We replace such bytes ourselves.
	 */
	command(remote,
			psprintf("BEGIN READ ONLY; SET LOCAL search_path = pg_catalog, pg_temp; "
					 "SET LOCAL jit = off; SET LOCAL lock_timeout = '%s'; "
					 "%s SET LOCAL client_encoding = '%s'; "
					 "SELECT set_config('client_connection_check_interval', '500', true) "
					 "WHERE current_setting('client_connection_check_interval', true) = '0' "
					 "AND version() ~ 'linux'",
					 lock_timeout, settings.data,
					 encoding != NULL && strcmp(encoding, "SQL_ASCII") == 0 ? encoding : "UTF8"));

	raise_if_lost(remote, !PQsendQueryParams(remote->server, query->sql, parameter != NULL, NULL,
											 &parameter, NULL, NULL, 0));
	PQsetSingleRowMode(remote->server);
	problem = read_results(remote, query);
	command(remote, "ROLLBACK");
	return problem;
}

static void
pass_only_value(const char *const *values, void *argument)
{
	const PgQuery *query = argument;

	query->on_row(values[0] != NULL ? values[0] : "", query->argument);
}

static const char *
run_remote(PgSession *session, const PgQuery *query)
{
	TableQuery rows = {.sql = query->sql,
					   .column_count = 1,
					   .on_row = pass_only_value,
					   .argument = unconstify(PgQuery *, query)};

	return run_query((RemoteSession *) session, &rows, query->parameter, query->lock_timeout);
}

const char *
pg_remote_query_table(PgSession *session, const TableQuery *query, int *sqlstate)
{
	RemoteSession *remote = (RemoteSession *) session;
	const char *problem;

	Assert(session->run == run_remote && query->timeout_ms > 0);
	problem = run_query(remote, query, NULL, "0");
	*sqlstate = remote->sqlstate;
	return problem;
}

PgSession *
pg_remote_session(const Connection *connection)
{
	RemoteSession *remote = palloc0(sizeof(RemoteSession));

	remote->session.run = run_remote;
	remote->connection = connection;
	remote->release.func = release_session;
	remote->release.arg = remote;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &remote->release);

	remote->holds_descriptor = AcquireExternalFD();
	if (!remote->holds_descriptor)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				errmsg("could not connect to PostgreSQL: this server has too many open files"));
	connect_to_any_host(remote);

	if (!connection->trusted && !PQconnectionUsedPassword(remote->server))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("the other server did not ask for the password"),
				errdetail("Only a superuser's connection may sign in without one."));
	if (PQserverVersion(remote->server) < OLDEST_SERVER)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the other server is older than PostgreSQL %d", OLDEST_SERVER / 10000));
	return &remote->session;
}
