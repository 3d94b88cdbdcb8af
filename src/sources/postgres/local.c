/*
 * local.c
 *		The PgSession that queries this database, with the rights of the connection's role.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "db/identity.h"
#include "db/sql.h"
#include "db/subtransaction.h"
#include "sources/postgres/session.h"

typedef struct LocalSession
{
	PgSession session; /* must be first */
	Oid role;
	const PgQuery *query; /* the one that is running */
} LocalSession;

static void
read_rows(void *argument)
{
	const LocalSession *local = argument;
	const PgQuery *query = local->query;
	SavedIdentity saved = identity_enter(local->role);
	MemoryContext scratch;
	SqlCursor *cursor;
	SqlRow row;

	identity_set("lock_timeout", query->lock_timeout);
	identity_set("jit", "off");
	identity_set_all(pg_output_settings);

	/* A background scan holds no snapshot of its own while it reads. */
	PushActiveSnapshot(GetTransactionSnapshot());
	cursor = query->parameter != NULL ? sql_cursor(query->sql, arg_text(query->parameter))
									  : sql_cursor(query->sql);
	scratch = scratch_begin();
	for (; sql_cursor_next(cursor, &row); scratch_reset(scratch))
		query->on_row(row_text(row, 0), query->argument);
	scratch_end(scratch);
	PopActiveSnapshot();
	identity_leave(saved);
}

/* Run the query in a subtransaction and roll it back, which releases the locks that it took. */
static const char *
run_local(PgSession *session, const PgQuery *query)
{
	LocalSession *local = (LocalSession *) session;
	ErrorData *error;

	local->query = query;
	error = run_in_subtransaction(read_rows, local, SUBTRANSACTION_ROLL_BACK);
	return error == NULL ? NULL : error_as_line(error);
}

bool
pg_is_local(const Connection *connection)
{
	return connection_option(connection, "conninfo") == NULL;
}

void
pg_require_role(const Connection *connection)
{
	if (!OidIsValid(connection->role))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the role of connection \"%s\" was dropped or renamed", connection->name),
			errdetail("Set the option \"role\" again, or after a restore call catalog_resume()."));
}

PgSession *
pg_local_session(const Connection *connection)
{
	LocalSession *local = palloc0(sizeof(LocalSession));

	pg_require_role(connection);
	local->session.run = run_local;
	local->role = connection->role;
	return &local->session;
}
