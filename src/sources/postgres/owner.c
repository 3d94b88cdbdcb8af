/*
 * owner.c
 *		Running a profile's or check's query on a table of this database, as the table's owner.
 *
 * A profile computes statistics of a table's data, and a check tests its rows against quality
 * rules. The table may be a view. Reading a view runs code that its owner wrote, which must not
 * get the rights of the connection's role. So we only check that this role may read the whole
 * table. The query then runs as ANALYZE does: as the owner, in a security-restricted operation.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "pgstat.h"
#include "storage/latch.h"
#include "utils/snapmgr.h"
#include "utils/timeout.h"

#include "base/scratch.h"
#include "db/identity.h"
#include "db/sql.h"
#include "db/subtransaction.h"
#include "net/waiting.h"
#include "sources/postgres/owner.h"
#include "sources/postgres/session.h"

/* After a timeout the cancel is repeated, because a PL/pgSQL function can catch it. */
#define CANCEL_EVERY_MS 100

typedef struct OwnerRun
{
	const Connection *connection;
	NamePath path;
	const TableQuery *query;
	bool is_refused; /* the connection's role may not read the whole table */
} OwnerRun;

static volatile sig_atomic_t has_timed_out;

/* Runs in a signal handler. It cancels the query as SIGINT would. */
static void
on_timeout(void)
{
	has_timed_out = true;
	QueryCancelPending = true;
	InterruptPending = true;
	SetLatch(MyLatch);
}

/*
 * Return the relation's owner, or raise an error unless the current user, who is the connection's
 * role, may read all of its columns and rows.
 *
 * PostgreSQL checks the relations under a security_invoker view against the user who runs the
 * query, however deeply the view is nested. That user will be the owner, so those relations are
 * checked against the connection's role here as well.
 *
 * In the query, "used" is the relation and everything that its views read. is_asked marks those
 * that the role must be able to read: the relation itself, and each one that a security_invoker
 * view reads directly.
 */
static Oid
owner_if_readable(OwnerRun *run, Oid relation)
{
	SqlRow row = sql_row(
		sql_read(
			"WITH RECURSIVE used (oid, is_asked) AS ("
			"  SELECT $1, true UNION "
			"  SELECT d.refobjid, EXISTS (SELECT FROM pg_options_to_table(v.reloptions) "
			"    WHERE CASE option_name WHEN 'security_invoker' THEN option_value::boolean END) "
			"  FROM used JOIN pg_class v ON v.oid = used.oid AND v.relkind = 'v' "
			"  JOIN pg_rewrite r ON r.ev_class = v.oid AND r.ev_type = '1' "
			"  JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid "
			"    AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> v.oid) "
			"SELECT relowner, has_schema_privilege(relnamespace, 'USAGE') AND NOT EXISTS ("
			"    SELECT FROM used WHERE is_asked AND NOT has_table_privilege(oid, 'SELECT') "
			"      AND NOT coalesce((SELECT bool_and(has_column_privilege(attrelid, attnum, 'SELECT')) "
			"        FROM pg_attribute WHERE attrelid = used.oid AND attnum > 0 AND NOT attisdropped), false)), "
			"  EXISTS (SELECT FROM used WHERE is_asked AND row_security_active(oid)) "
			"FROM pg_class WHERE oid = $1",
			arg_datum(OIDOID, ObjectIdGetDatum(relation))),
		0);

	run->is_refused = !row_bool(row, 1) || row_bool(row, 2);
	if (run->is_refused)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("the role of connection \"%s\" may not read all of \"%s\"",
					   run->connection->name, path_text(run->path)),
				row_bool(row, 1) ? errdetail("Row security applies to it.")
								 : errdetail("It takes SELECT on every column."));
	return DatumGetObjectId(row_datum(row, 0));
}

/* Fetch one row at a time, so that the job's progress is updated as rows arrive. */
static void
read_rows(const TableQuery *query)
{
	Portal portal;

	SPI_connect();
	portal = SPI_cursor_open_with_args(NULL, query->sql, 0, NULL, NULL, NULL, true,
									   CURSOR_OPT_NO_SCROLL);
	for (SPI_cursor_fetch(portal, true, 1); SPI_processed > 0; SPI_cursor_fetch(portal, true, 1))
	{
		MemoryContext scratch = scratch_begin();
		const char **values = palloc(query->column_count * sizeof(char *));

		Assert(SPI_tuptable->tupdesc->natts == query->column_count);
		for (int i = 0; i < query->column_count; i++)
			values[i] = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, i + 1);
		query->on_row(values, query->argument);
		scratch_end(scratch);
		SPI_freetuptable(SPI_tuptable);
	}
	SPI_cursor_close(portal);
	SPI_finish();
}

/* The caller's subtransaction rollback restores the user, the settings and read-write mode. */
static void
check_and_read(OwnerRun *run)
{
	SavedIdentity saved = identity_enter(run->connection->role);
	Oid relation =
		RangeVarGetRelid(makeRangeVar(pstrdup(run->path.parts[1]), pstrdup(run->path.parts[2]), -1),
						 AccessShareLock, false);

	Assert(IsSubTransaction());
	PushActiveSnapshot(GetTransactionSnapshot());
	SetUserIdAndSecContext(owner_if_readable(run, relation), saved.security_context |
																 SECURITY_LOCAL_USERID_CHANGE |
																 SECURITY_RESTRICTED_OPERATION);

	/*
	 * Set the variable directly: from PostgreSQL 16 on, the setting transaction_read_only cannot
	 * be changed temporarily.
	 */
	XactReadOnly = true;
	identity_set_all(pg_output_settings);
	identity_set_all(pg_table_settings);
	pgstat_clear_snapshot();
	read_rows(run->query);
	PopActiveSnapshot();
}

static void
stop_timer(TimeoutId timer)
{
	disable_timeout(timer, false);
	if (has_timed_out)
		QueryCancelPending = false;
}

/* A timeout is raised as an ordinary error, because a cancel would end the whole transaction. */
static void
run_with_timeout(void *argument)
{
	static TimeoutId timer = MAX_TIMEOUTS;
	OwnerRun *run = argument;

	if (timer == MAX_TIMEOUTS)
		timer = RegisterTimeout(USER_TIMEOUT, on_timeout);
	has_timed_out = false;
	enable_timeout_every(timer, deadline_after(run->query->timeout_ms), CANCEL_EVERY_MS);
	PG_TRY();
	{
		check_and_read(run);
	}
	PG_CATCH();
	{
		stop_timer(timer);
		if (!has_timed_out)
			PG_RE_THROW();
		FlushErrorState();
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("the query timed out"));
	}
	PG_END_TRY();
	stop_timer(timer);
}

ErrorData *
pg_run_as_owner(const Connection *connection, NamePath path, const TableQuery *query)
{
	OwnerRun run = {connection, path, query, false};
	ErrorData *error = run_in_subtransaction(run_with_timeout, &run, SUBTRANSACTION_ROLL_BACK);

	if (run.is_refused)
		ReThrowError(error);
	return error;
}
