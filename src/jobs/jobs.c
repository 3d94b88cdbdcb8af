/*
 * jobs.c
 *		Recording jobs: the long work that the view catalog.jobs shows.
 *
 * A job's process holds LOCK_JOB while it runs the job (see interrupt.h).  A row
 * that says "running" while nobody holds that lock belongs to an interrupted job.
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
#include "jobs/interrupt.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"

#define EXPIRY_BATCH_SIZE 5000

/* The job that this process runs, or 0. */
static int64 own_job;

/* The subtransaction that started it, or invalid once the start is committed. */
static SubTransactionId started_in;

static JobBeginCallback begin_callback;
static void *begin_argument;

static void
forget_own_job(void)
{
	if (own_job == 0)
		return;
	progress_job_end();
	interrupt_disarm();
	own_job = 0;
	begin_callback = NULL;
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_ABORT)
		forget_own_job();
	else if (event == XACT_EVENT_COMMIT)
		started_in = InvalidSubTransactionId;
}

/* A job also stops when the subtransaction that started it, or one around that, aborts. */
static void
at_subtransaction_end(SubXactEvent event, SubTransactionId ended, SubTransactionId parent,
					  void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB && ended <= started_in)
		forget_own_job();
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

void
jobs_start(int64 id)
{
	static bool has_callbacks = false;
	TimestampTz now = GetCurrentTimestamp();
	SqlRows rows = sql_exec("UPDATE catalog_store.job SET status = 'running', started_at = $2 "
							"WHERE id = $1 AND status = 'queued' RETURNING kind",
							arg_int8(id), arg_time(now));

	Assert(own_job == 0);
	if (rows.count == 0)
		elog(ERROR, "job " INT64_FORMAT " is not queued", id);
	if (!has_callbacks)
	{
		RegisterXactCallback(at_transaction_end, NULL);
		RegisterSubXactCallback(at_subtransaction_end, NULL);
		has_callbacks = true;
	}

	interrupt_arm(JOB_KEY(id));
	own_job = id;
	started_in = GetCurrentSubTransactionId();
	progress_job_begin(id, row_text(sql_row(rows, 0), 0), caller_role(), now);
}

int64
jobs_begin(const char *kind, const char *target)
{
	JobBeginCallback callback = begin_callback;
	int64 id;

	begin_callback = NULL;
	if (callback != NULL)
		callback(begin_argument, target);
	if (own_job != 0)
		return 0;
	id = jobs_queue(kind, target, NULL);
	jobs_start(id);
	return id;
}

void
jobs_on_nested_begin(JobBeginCallback callback, void *argument)
{
	Assert(own_job != 0);
	begin_callback = callback;
	begin_argument = argument;
}

void
jobs_set_target(int64 id, const char *target)
{
	sql_exec("UPDATE catalog_store.job SET target = $2 WHERE id = $1", arg_int8(id),
			 arg_text(target));
}

void
jobs_delete(int64 id)
{
	Assert(id == own_job);
	sql_exec("DELETE FROM catalog_store.job WHERE id = $1", arg_int8(id));
	jobs_release();
}

int64
jobs_current(void)
{
	return own_job;
}

void
jobs_release(void)
{
	if (own_job == 0)
		return;

	/* Exchange the session lock for one that lasts until the transaction ends. */
	lock_wait(LOCK_JOB, JOB_KEY(own_job));
	forget_own_job();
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
		jobs_release();
}

void
jobs_succeed(int64 id, Jsonb *result)
{
	finish(id, result, NULL);
}

void
jobs_fail(int64 id, const char *error)
{
	Assert(error != NULL);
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
					arg_int4(setting_history_retention_minutes), arg_int4(EXPIRY_BATCH_SIZE))
			   .count == EXPIRY_BATCH_SIZE;
}

/* Return the error of a job whose row says "running" although no process runs it, else NULL. */
PG_FUNCTION_INFO_V1(catalog_job_fate);
Datum
catalog_job_fate(PG_FUNCTION_ARGS)
{
	int64 id = PG_GETARG_INT64(0);
	bool is_unfinished;

	/* A standby cannot see the primary's locks, so it assumes that the job is running. */
	if (id == own_job || RecoveryInProgress() || lock_is_held(LOCK_JOB, JOB_KEY(id)))
		PG_RETURN_NULL();

	/* The job may have ended normally since the reader's snapshot was taken. */
	PushActiveSnapshot(GetLatestSnapshot());
	is_unfinished =
		sql_read("SELECT FROM catalog_store.job WHERE id = $1 AND status = 'running'", arg_int8(id))
			.count > 0;
	PopActiveSnapshot();
	if (!is_unfinished)
		PG_RETURN_NULL();
	return CStringGetTextDatum("the job was interrupted: it was cancelled, or its process ended");
}
