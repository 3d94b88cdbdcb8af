/*
 * jobs.c
 *		Long work of any kind, as catalog.jobs shows it.
 *
 * A job lives while its process holds its LOCK_JOB.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "db/locks.h"
#include "db/settings.h"
#include "db/sql.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"

#define EXPIRED_AT_ONCE 5000

static int64 own_job;
static SubTransactionId own_start; /* invalid once the start is committed */
static JobJoin on_join;
static void *join_argument;

static void
let_go(void)
{
	if (own_job == 0)
		return;
	progress_job_end();
	lock_release_session(LOCK_JOB, (int32) own_job);
	own_job = 0;
	on_join = NULL;
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_ABORT)
		let_go();
	else if (event == XACT_EVENT_COMMIT)
		own_start = InvalidSubTransactionId;
}

static void
at_subtransaction_end(SubXactEvent event, SubTransactionId ended, SubTransactionId parent,
					  void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB && ended <= own_start)
		let_go();
}

int64
jobs_queue(const char *kind, const char *target, Jsonb *options)
{
	SqlRows rows = sql_exec(
		"INSERT INTO catalog_store.job (kind, target, options, requested_by, principal_id) "
		"VALUES ($1, $2, $3, $4, catalog_store.principal_of($4)) RETURNING id",
		arg_text(kind), arg_text(target), arg_jsonb(options), arg_text(caller_name()));

	return row_int8(sql_row(rows, 0), 0);
}

bool
jobs_start(int64 id)
{
	static bool is_watching = false;
	TimestampTz now = GetCurrentTimestamp();
	SqlRows rows = sql_exec("UPDATE catalog_store.job SET status = 'running', started_at = $2 "
							"WHERE id = $1 AND status = 'queued' RETURNING kind",
							arg_int8(id), arg_time(now));

	if (rows.count == 0)
		return false;
	if (!is_watching)
	{
		RegisterXactCallback(at_transaction_end, NULL);
		RegisterSubXactCallback(at_subtransaction_end, NULL);
		is_watching = true;
	}

	let_go();
	lock_wait_session(LOCK_JOB, (int32) id);
	own_job = id;
	own_start = GetCurrentSubTransactionId();
	progress_job_begin(id, row_text(sql_row(rows, 0), 0), caller_role(), now);
	return true;
}

int64
jobs_begin(const char *kind, const char *target)
{
	JobJoin callback = on_join;
	int64 id;

	on_join = NULL;
	if (callback != NULL)
		callback(join_argument, target);
	if (own_job != 0)
		return 0;
	id = jobs_queue(kind, target, NULL);
	jobs_start(id);
	return id;
}

void
jobs_await_join(JobJoin callback, void *argument)
{
	on_join = callback;
	join_argument = argument;
}

void
jobs_set_target(int64 id, const char *target)
{
	sql_exec("UPDATE catalog_store.job SET target = $2 WHERE id = $1", arg_int8(id),
			 arg_text(target));
}

void
jobs_withdraw(int64 id)
{
	jobs_fail(id, "withdrawn");
	sql_exec("DELETE FROM catalog_store.job WHERE id = $1", arg_int8(id));
}

int64
jobs_current(void)
{
	return own_job;
}

static void
finish(int64 id, Jsonb *result, const char *error)
{
	JobProgress progress = id == own_job ? progress_of_own_job() : (JobProgress){.total = -1};

	if (id == 0)
		return;
	sql_exec("UPDATE catalog_store.job "
			 "SET status = CASE WHEN $3 IS NULL THEN 'succeeded' ELSE 'failed' END, "
			 "  finished_at = clock_timestamp(), result = $2, error = $3, total = $5, "
			 "  done = CASE WHEN $3 IS NULL THEN greatest($4, $5) ELSE $4 END "
			 "WHERE id = $1 AND finished_at IS NULL",
			 arg_int8(id), arg_jsonb(result), arg_text(error), arg_int8(progress.done),
			 arg_count(progress.total));
	if (id == own_job)
	{
		/* To others it lives until its end is committed. */
		lock_wait(LOCK_JOB, (int32) id);
		let_go();
	}
}

void
jobs_succeed(int64 id, Jsonb *result)
{
	finish(id, result, NULL);
}

void
jobs_fail(int64 id, const char *error)
{
	finish(id, NULL, error);
}

bool
jobs_expire(void)
{
	sql_exec(
		"UPDATE catalog_store.job "
		"SET status = 'failed', finished_at = clock_timestamp(), error = catalog.job_fate(id) "
		"WHERE status = 'running' AND finished_at IS NULL AND catalog.job_fate(id) IS NOT NULL");
	return sql_exec("DELETE FROM catalog_store.job WHERE id = ANY (ARRAY("
					"  SELECT id FROM catalog_store.job "
					"  WHERE finished_at < now() - make_interval(mins => $1) "
					"  LIMIT $2 FOR UPDATE SKIP LOCKED))",
					arg_int4(setting_history_retention_minutes), arg_int4(EXPIRED_AT_ONCE))
			   .count == EXPIRED_AT_ONCE;
}

PG_FUNCTION_INFO_V1(catalog_job_fate);
Datum
catalog_job_fate(PG_FUNCTION_ARGS)
{
	int64 id = PG_GETARG_INT64(0);
	bool is_unfinished;

	/* A standby knows nothing of the primary's processes. */
	if (id == own_job || RecoveryInProgress() || lock_is_held(LOCK_JOB, (int32) id))
		PG_RETURN_NULL();

	/* It may have ended in good order since the reader's snapshot was taken. */
	PushActiveSnapshot(GetLatestSnapshot());
	is_unfinished =
		sql_read("SELECT FROM catalog_store.job WHERE id = $1 AND status = 'running'", arg_int8(id))
			.count > 0;
	PopActiveSnapshot();
	if (!is_unfinished)
		PG_RETURN_NULL();
	return CStringGetTextDatum("the job was interrupted: it was cancelled, or its process ended");
}
