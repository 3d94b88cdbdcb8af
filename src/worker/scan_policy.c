/*
 * scan_policy.c
 *		The policy for scans, which run on a schedule and are retried with backoff.
 *
 * The view catalog_store.schedule says when each connection is due.  The scheduler
 * commits an attempt, a row of catalog_store.scan, for every scan that it starts.  An
 * attempt whose process died then counts as a failure and delays the next one, so a
 * source that crashes the server cannot do so in a loop.
 *
 * A job of the kind "scan", from catalog_request_scan(), has no process of its own. It makes its
 * connections due, and takes its progress and outcome from their next scans (see
 * sql/install/scan/jobs.sql). Several jobs may wait for the same scan.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "db/locks.h"
#include "db/sql.h"
#include "jobs/interrupt.h"
#include "net/waiting.h"
#include "scan/log.h"
#include "worker/pool.h"
#include "worker/process.h"
#include "worker/runner.h"
#include "worker/scan_policy.h"

/*
 * How long the scheduler waits for a process slot before it runs a scan itself. That leaves time
 * for a stalled worker in another database to be stopped.
 */
#define WAIT_FOR_SLOT_MS (STALLED_AFTER_MS + 2000)

typedef struct DueScan
{
	int32 connection_id;
	int32 revision;
} DueScan;

/*
 * Return whether a worker must be stopped: its connection was altered or dropped, or a session is
 * waiting to scan that connection. That session may hold row locks that the worker is going to
 * need.
 */
static bool
must_stop(const PoolWorker *worker)
{
	return sql_exec("SELECT FROM catalog_store.connection WHERE id = $1 AND revision = $2",
					arg_int4(worker->assignment), arg_int4(worker->revision))
				   .count == 0 ||
		   lock_is_awaited(LOCK_SCANNING, worker->assignment);
}

/*
 * Request a scan again after we have stopped its worker. The scan has not failed, so its attempt is
 * deleted. If the attempt's row is locked, the scan is being cancelled, and is left alone.
 */
static void
request_again(int32 connection_id)
{
	sql_exec("WITH attempt AS ("
			 "  DELETE FROM catalog_store.scan WHERE id = ANY (ARRAY("
			 "    SELECT id FROM catalog_store.scan "
			 "    WHERE connection_id = $1 AND finished_at IS NULL FOR UPDATE SKIP LOCKED)) "
			 "  RETURNING started_at) "
			 "INSERT INTO catalog_store.scan_request SELECT c.id, started_at "
			 "FROM attempt, catalog_store.connection c WHERE c.id = $1 AND c.dropped_at IS NULL",
			 arg_int4(connection_id));
}

/* Lock an attempt's row, if it has no outcome yet and nobody is cancelling it. */
static bool
try_lock_attempt(int64 scan_id)
{
	return sql_exec("SELECT FROM catalog_store.scan "
					"WHERE id = $1 AND finished_at IS NULL FOR UPDATE SKIP LOCKED",
					arg_int8(scan_id))
			   .count > 0;
}

/* Record a failure for each attempt that no process is running any more. */
static void
fail_dead_attempts(const WorkerPool *pool)
{
	static const ScanOutcome interrupted = {
		.error = "the scan was interrupted: it was cancelled, or its process ended",
		.read_ms = -1,
		.write_ms = -1};
	SqlRows rows =
		sql_exec("SELECT connection_id, id FROM catalog_store.scan WHERE finished_at IS NULL");

	for (int64 i = 0; i < rows.count; i++)
	{
		int32 connection_id = row_int4(sql_row(rows, i), 0);
		int64 scan_id = row_int8(sql_row(rows, i), 1);

		if (!pool_is_running(pool, connection_id) && lock_try(LOCK_SCANNING, connection_id) &&
			try_lock_attempt(scan_id))
			scan_log_finish(scan_id, &interrupted);
	}
}

/* Return the DueScans in the order of their turns: healthy first, and those that stalled last. */
static List *
find_due(const WorkerPool *pool, SchedulerRound *round)
{
	SqlRows rows = sql_exec("SELECT connection_id, revision, due_at, asked_for, running "
							"FROM catalog_store.schedule WHERE due_at IS NOT NULL "
							"ORDER BY connection_id = ANY ($1), failures > 0, due_at, 1",
							arg_datum(INT4ARRAYOID, int4_array_of_list(pool->stalled)));
	List *found = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		int32 id = row_int4(row, 0);
		TimestampTz due_at = row_int8(row, 2);
		bool is_requested = row_bool(row, 3);
		bool is_running = row_bool(row, 4);

		/*
		 * Skip a connection that is being scanned. CALL catalog_run_due() also skips one that it
		 * has scanned already, unless there is a new request; otherwise it might never return.
		 */
		if (pool_is_running(pool, id) ||
			(round->in_procedure && !is_requested && list_member_int(pool->started, id)))
			continue;
		if (is_running)
			round_schedule_next(round, deadline_after(RETRY_BUSY_MS));
		else if (!deadline_passed(due_at))
			round_schedule_next(round, due_at);
		else
		{
			DueScan *due = palloc(sizeof(DueScan));

			*due = (DueScan){id, row_int4(row, 1)};
			found = lappend(found, due);
		}
	}
	return found;
}

/* Lock a connection's requests.  Returns false if a cancel is deleting some of them. */
static bool
try_lock_requests(int32 connection_id)
{
	return sql_exec("SELECT id FROM catalog_store.scan_request WHERE connection_id = $1 "
					"EXCEPT SELECT * FROM (SELECT id FROM catalog_store.scan_request "
					"  WHERE connection_id = $1 FOR UPDATE SKIP LOCKED) AS locked",
					arg_int4(connection_id))
			   .count == 0;
}

/*
 * Check again that a scan is due, now that we hold its locks. A session's scan, or a cancel, may
 * have committed since find_due().
 */
static bool
is_still_due(const DueScan *due)
{
	return sql_exec("SELECT FROM catalog_store.schedule "
					"WHERE connection_id = $1 AND due_at <= clock_timestamp()",
					arg_int4(due->connection_id))
			   .count > 0;
}

/*
 * Insert the scan's attempt, and delete the connection's requests, which this scan answers. A later
 * request gets a scan of its own.
 */
static void
record_attempt(WorkerPool *pool, const DueScan *due)
{
	MemoryContext caller;

	sql_exec("DELETE FROM catalog_store.scan_request WHERE connection_id = $1",
			 arg_int4(due->connection_id));
	scan_log_attempt(due->connection_id, due->revision, GetCurrentTimestamp());
	caller = MemoryContextSwitchTo(pool->context);
	pool->started = list_append_unique_int(pool->started, due->connection_id);
	MemoryContextSwitchTo(caller);
}

/*
 * No worker could be started for a scan, so try to free a slot.  If others have held all
 * of max_worker_processes for a while, have the scheduler run the scan itself.
 */
static void
handle_no_slot(WorkerPool *pool, SchedulerRound *round, const DueScan *due,
			   TimestampTz no_slot_since)
{
	if (!list_member_int(pool->stalled, due->connection_id))
		pool_free_slot(pool);
	if (pool->workers != NIL)
		return;

	pool->no_slot_since = no_slot_since != 0 ? no_slot_since : GetCurrentTimestamp();
	if (TimestampDifferenceExceeds(pool->no_slot_since, GetCurrentTimestamp(), WAIT_FOR_SLOT_MS))
	{
		record_attempt(pool, due);
		round->run_next = lappend(round->run_next, runner_own_task(pool->kind, due->connection_id));
	}
}

static void
start_due(WorkerPool *pool, SchedulerRound *round)
{
	List *found = find_due(pool, round);
	TimestampTz no_slot_since = pool->no_slot_since;

	pool->no_slot_since = 0;
	for (int i = 0; i < list_length(found); i++)
	{
		const DueScan *due = list_nth(found, i);

		if (!lock_try(LOCK_SCANNING, due->connection_id) || !try_lock_requests(due->connection_id))
			round_schedule_next(round, deadline_after(RETRY_BUSY_MS));
		else if (!is_still_due(due))
			round_schedule_next(round, GetCurrentTimestamp());
		else if (pool_start(pool, due->connection_id, due->revision))
			record_attempt(pool, due);
		else
		{
			handle_no_slot(pool, round, due, no_slot_since);
			if (i + 1 < list_length(found))
				round_schedule_next(round, GetCurrentTimestamp());
			break;
		}
	}
}

static void
dispatch_scans(WorkerPool *pool, SchedulerRound *round)
{
	pool_review(pool, must_stop, request_again);
	fail_dead_attempts(pool);
	start_due(pool, round);
	sql_exec("SELECT catalog_store.update_scan_jobs()");
}

/*
 * Take the connection's LOCK_SCANNING. The scheduler holds it until it has committed the attempt,
 * so a new worker waits here until that row is visible.
 */
static bool
claim_connection(JobTask *task)
{
	lock_wait(LOCK_SCANNING, task->assignment);
	return true;
}

/*
 * Interrupt an attempt and record it as cancelled, unless it has ended.  Its row is locked
 * first, so that neither its process nor the scheduler can give it another outcome.
 */
static bool
cancel_attempt(int64 scan_id, const char *cancelled_by)
{
	ScanOutcome cancelled = {.error = psprintf("the scan was cancelled by \"%s\"", cancelled_by),
							 .is_cancelled = true,
							 .read_ms = -1,
							 .write_ms = -1};

	if (sql_exec("SELECT FROM catalog_store.scan WHERE id = $1 AND finished_at IS NULL FOR UPDATE",
				 arg_int8(scan_id))
			.count == 0)
		return false;
	interrupt_and_wait(SCAN_ATTEMPT_KEY(scan_id));
	scan_log_finish(scan_id, &cancelled);
	return true;
}

/*
 * Stop a scan job for catalog_cancel_job(): delete its requests and cancel its attempts, except
 * those that another job is also waiting for.
 */
static void
stop_scans(int64 job, const char *cancelled_by)
{
	bool has_cancelled = false;
	SqlRows rows;

	/*
	 * Let only one cancel run at a time. If two jobs that share a scan were cancelled at once, each
	 * cancel would leave the scan running for the other job.
	 */
	lock_wait(LOCK_JOB, 0);
	sql_exec("SELECT FROM catalog_store.job WHERE id = $1 FOR UPDATE", arg_int8(job));

	/* The scheduler may turn a request into an attempt meanwhile, or the reverse, so repeat. */
	do
	{
		/*
		 * Find and delete in one statement, so that both use one snapshot. A request that another
		 * job has just made is then not deleted.
		 */
		rows =
			sql_exec("WITH unshared AS (SELECT * FROM catalog_store.unshared_scans($1)), "
					 "withdrawn AS (DELETE FROM catalog_store.scan_request WHERE connection_id IN "
					 "  (SELECT connection_id FROM unshared WHERE scan_id IS NULL)) "
					 "SELECT scan_id FROM unshared",
					 arg_int8(job));
		for (int64 i = 0; i < rows.count; i++)
		{
			if (!row_is_null(sql_row(rows, i), 0))
				has_cancelled |= cancel_attempt(row_int8(sql_row(rows, i), 0), cancelled_by);
		}
	} while (rows.count > 0);

	/*
	 * If nothing was cancelled, all the job's scans may have ended without the scheduler having
	 * noticed. Update the job now, so that it keeps its real outcome.
	 */
	if (!has_cancelled)
		sql_exec("SELECT catalog_store.update_scan_jobs($1)", arg_int8(job));
}

const JobPolicy scan_policy = {
	.dispatch = dispatch_scans, .claim = claim_connection, .stop = stop_scans};
