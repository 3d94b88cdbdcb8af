/*
 * session.h
 *		Querying a PostgreSQL database, be it this one or another.
 */
#ifndef CATALOG_PG_SESSION_H
#define CATALOG_PG_SESSION_H

#include "sources/source.h"

/* A query that returns one text column.  A local session needs a constant (see sql.h). */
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
 * What a query runs under, as pairs that end with NULL.  A definition must read
 * the same whoever scans, or each scan would see a change.
 */
extern const char *const pg_output_settings[][2];

/* The same, in addition, for a query of a user's table. */
extern const char *const pg_table_settings[][2];

typedef struct PgSession PgSession;

struct PgSession
{
	/*
	 * Run a query in a transaction of its own that is rolled back, so that it
	 * keeps no lock.  Returns NULL, or why the query failed.  Losing the server
	 * is an error.
	 */
	const char *(*run)(PgSession *session, const PgQuery *query);

	/* Of a session with another server. */
	int64 timeout_ms; /* if set, the next query reads a user's table, for at most so long */
	int sqlstate;	  /* of its last error */
};

/* Both live as long as the current memory context. */
extern PgSession *pg_local_session(const Connection *connection);
extern PgSession *pg_remote_session(const Connection *connection);

#endif
