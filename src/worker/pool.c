/*
 * pool.c
 *		The workers of one job kind that a scheduler supervises.
 *
 * The pool keeps to the kind's max_workers, and makes sure that workers whose sources hang do not
 * use up that limit or the server's process slots. Such a worker is preempted: it is terminated,
 * and its work is requested again.
 */
#include "postgres.h"

#include "jobs/wakeup.h"
#include "worker/pool.h"
#include "worker/process.h"
#include "worker/runner.h"

static bool
is_full(const WorkerPool *pool)
{
	return list_length(pool->workers) >= *pool->kind->max_workers;
}

bool
pool_start(WorkerPool *pool, int32 assignment, int32 revision)
{
	BackgroundWorkerHandle *handle;
	MemoryContext caller;

	Assert(!pool_is_running(pool, assignment));

	/*
	 * Work that stalled is not restarted while a slot is wanted. It would take back the slot that
	 * it was preempted to free.
	 */
	if (is_full(pool) || (list_member_int(pool->stalled, assignment) && wakeup_slot_is_wanted()))
		return false;

	caller = MemoryContextSwitchTo(pool->context);
	handle = runner_start_worker(pool->kind, assignment);
	if (handle != NULL)
	{
		PoolWorker *worker = palloc(sizeof(PoolWorker));

		*worker = (PoolWorker){assignment, revision, handle, false};
		pool->workers = lappend(pool->workers, worker);
		pool->stalled = list_delete_int(pool->stalled, assignment);
	}
	MemoryContextSwitchTo(caller);
	return handle != NULL;
}

bool
pool_is_running(const WorkerPool *pool, int32 assignment)
{
	for (int i = 0; i < list_length(pool->workers); i++)
	{
		if (((PoolWorker *) list_nth(pool->workers, i))->assignment == assignment)
			return true;
	}
	return false;
}

static void
preempt(PoolWorker *worker)
{
	worker->is_preempted = true;
	TerminateBackgroundWorker(worker->handle);
}

static bool
is_stalled(const PoolWorker *worker)
{
	return !worker->is_preempted && process_is_stalled(worker->handle);
}

/* Preempt a stalled worker, and put its work behind all other work that is due. */
static void
preempt_stalled(WorkerPool *pool, PoolWorker *worker)
{
	MemoryContext caller = MemoryContextSwitchTo(pool->context);

	pool->stalled = lappend_int(pool->stalled, worker->assignment);
	MemoryContextSwitchTo(caller);
	preempt(worker);
}

void
pool_review(WorkerPool *pool, bool (*must_stop)(const PoolWorker *worker),
			void (*requeue)(int32 assignment))
{
	for (int i = list_length(pool->workers) - 1; i >= 0; i--)
	{
		PoolWorker *worker = list_nth(pool->workers, i);

		if (process_has_ended(worker->handle))
		{
			if (worker->is_preempted)
				requeue(worker->assignment);
			pool->workers = list_delete_nth_cell(pool->workers, i);
			pfree(worker->handle);
			pfree(worker);
		}
		else if (!worker->is_preempted && must_stop(worker))
			preempt(worker);
		else if (wakeup_slot_is_wanted() && is_stalled(worker) && wakeup_offer_slot())
			preempt_stalled(pool, worker);
	}
}

static bool
all_are_stalled(const WorkerPool *pool)
{
	for (int i = 0; i < list_length(pool->workers); i++)
	{
		if (!is_stalled(list_nth(pool->workers, i)))
			return false;
	}
	return true;
}

void
pool_free_slot(WorkerPool *pool)
{
	if (pool->workers != NIL && all_are_stalled(pool))
		preempt_stalled(pool, llast(pool->workers));
	else if (!is_full(pool))
		wakeup_want_slot();
}

void
pool_terminate(WorkerPool *pool)
{
	for (int i = 0; i < list_length(pool->workers); i++)
		TerminateBackgroundWorker(((PoolWorker *) list_nth(pool->workers, i))->handle);
}
