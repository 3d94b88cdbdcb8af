/*
 * queue_policy.c
 *		The policy for jobs that wait in catalog_store.job, and are never retried.
 *
 * A job is committed as running before its function starts, so one that crashes the
 * server is not tried again.
 *
 * A kind has one or two workers, and each has a queue of its own. With two, queue 0 has the jobs
 * with options, which users requested. Queue 1 has those without, which the catalog queued by
 * itself. So a user's request does not wait for bulk work. A worker runs until its queue is empty.
 * The scheduler does not supervise it, and may exit meanwhile.
 */
#include "postgres.h"

#include "db/locks.h"
#include "db/sql.h"
#include "jobs/interrupt.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"
#include "json/jsonb_values.h"
#include "net/waiting.h"
#include "worker/pool.h"
#include "worker/process.h"
#include "worker/queue_policy.h"
#include "worker/runner.h"
#include "worker/transaction.h"

/* The waiting jobs of kind $1 in queue number $2, where the kind has $3 queues. */
#define WAITING_IN_QUEUE                                                                           \
	"FROM catalog_store.job WHERE finished_at IS NULL AND status = 'queued' AND kind = $1 "        \
	"AND (options IS NULL)::integer % $3 = $2 "

/* The key of the lock that a queue's worker holds, so that the queue has only one. */
static int32
queue_lock_key(const JobKind *kind, int32 queue)
{
	return (int32) progress_kind_hash(kind->name) ^ queue;
}

static void
dispatch_queues(WorkerPool *pool, SchedulerRound *round)
{
	const JobKind *kind = pool->kind;

	Assert(*kind->max_workers == 1 || *kind->max_workers == 2);
	for (int32 queue = 0; queue < *kind->max_workers; queue++)
	{
		if (sql_exec("SELECT " WAITING_IN_QUEUE "LIMIT 1", arg_text(kind->name), arg_int4(queue),
					 arg_int4(*kind->max_workers))
				.count == 0)
			continue;

		/* Check again soon, in case the queue's worker is just exiting and misses the job. */
		round_schedule_next(round, deadline_after(RETRY_BUSY_MS));

		/*
		 * CALL catalog_run_due() runs the jobs itself, so that they have ended when it returns. A
		 * background scheduler does so only if it cannot start a worker.
		 */
		if (round->in_procedure || (!lock_is_held(LOCK_JOB_QUEUE, queue_lock_key(kind, queue)) &&
									runner_start_worker(kind, queue) == NULL))
			round->run_last = lappend(round->run_last, runner_own_task(kind, queue));
	}
}

/* Start the oldest job of the queue, and commit that. */
static bool
claim_job(JobTask *task)
{
	const JobKind *kind = task->kind;
	SqlRows rows;

	/* A worker holds this lock until it exits. */
	if (task->in_worker &&
		!lock_try_session(LOCK_JOB_QUEUE, queue_lock_key(kind, task->assignment)))
		return false;
	if (!worker_transaction_begin())
		return false;
	rows = sql_exec("SELECT id, target, options " WAITING_IN_QUEUE
					"ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED",
					arg_text(kind->name), arg_int4(task->assignment), arg_int4(*kind->max_workers));
	if (rows.count > 0)
	{
		task->job = row_int8(sql_row(rows, 0), 0);
		task->target = row_text(sql_row(rows, 0), 1);
		task->options = jsonb_copy(row_jsonb(sql_row(rows, 0), 2));
		jobs_start(task->job);
		process_report_activity(kind->name, task->target != NULL ? task->target : "the catalog");
	}
	worker_transaction_commit();
	return rows.count > 0;
}

/*
 * Stop a job for catalog_cancel_job(). If it is still queued, locking its row is enough, since
 * workers skip locked rows. Otherwise it is running or has just ended, so interrupt it.
 */
static void
stop_job(int64 job, const char *cancelled_by)
{
	if (sql_exec("SELECT FROM catalog_store.job WHERE id = $1 AND status = 'queued' FOR UPDATE",
				 arg_int8(job))
			.count == 0)
		interrupt_and_wait(JOB_KEY(job));
}

const JobPolicy queue_policy = {
	.dispatch = dispatch_queues, .claim = claim_job, .runs_until_empty = true, .stop = stop_job};
