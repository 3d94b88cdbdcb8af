/*
 * session.h
 *		One interface for querying a PostgreSQL database, whether it is this one or another.
 */
#ifndef CATALOG_PG_SESSION_H
#define CATALOG_PG_SESSION_H

#include "sources/source.h"

/* A scan's query, which returns one text column. The SQL must be a constant (see db/sql.h). */
typedef struct PgQuery
{
	const char *sql;
	const char *parameter; /* $1 as text, or NULL if it has none */
	const char *lock_timeout;

	/* Called for each row, in a memory context that is reset after it. */
	void (*on_row)(const char *value, void *argument);
	void *argument;
} PgQuery;

/*
 * The settings under which every query runs, as (name, value) pairs that end with NULL. They make
 * a view's SQL print the same whatever the role's own settings are. Otherwise a scan could take a
 * difference in formatting for a change.
 */
extern const char *const pg_output_settings[][2];

/* More settings, for a query that reads a user's table. */
extern const char *const pg_table_settings[][2];

typedef struct PgSession PgSession;

struct PgSession
{
	/*
	 * Run a query in its own transaction, which is rolled back so that no lock remains.
	 * Returns NULL, or why the query failed. Raises an error if the connection is lost.
	 */
	const char *(*run)(PgSession *session, const PgQuery *query);
};

/* Run a query, and raise an error if it fails. */
static inline void
pg_run_or_fail(PgSession *session, const PgQuery *query)
{
	const char *problem = session->run(session, query);

	if (problem != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("PostgreSQL reported an error: %s", problem));
}

/* True if the connection reads this database. */
extern bool pg_is_local(const Connection *connection);

/* Raise an error if the role of a local connection no longer exists. */
extern void pg_require_role(const Connection *connection);

/* Open a session, which lasts as long as the current memory context. */
extern PgSession *pg_local_session(const Connection *connection);
extern PgSession *pg_remote_session(const Connection *connection);

/* Query a user's table in a remote session.  Returns NULL, or the error and its *sqlstate. */
extern const char *pg_remote_query_table(PgSession *session, const TableQuery *query,
										 int *sqlstate);

#endif
