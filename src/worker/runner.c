/*
 * runner.c
 *		Running tasks of any job kind, in a new worker or in this process.
 *
 * The scheduler and CALL catalog_run_due() run tasks through the same loop as a
 * worker does, when they can start no worker.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/scratch.h"
#include "worker/process.h"
#include "worker/runner.h"
#include "worker/transaction.h"

typedef struct TaskLoop
{
	const JobTask *assigned;
	bool has_claimed; /* whether the last try found a task */
} TaskLoop;

BackgroundWorkerHandle *
runner_start_worker(const JobKind *kind, int32 assignment)
{
	BackgroundWorker worker = process_describe(kind->worker_name, "catalog_worker_main");
	WorkerArguments arguments = {.assignment = assignment};

	StaticAssertStmt(sizeof(arguments) <= sizeof(worker.bgw_extra), "arguments are too large");
	Assert(strlen(kind->name) < sizeof(arguments.kind));
	strlcpy(arguments.kind, kind->name, sizeof(arguments.kind));
	memcpy(worker.bgw_extra, &arguments, sizeof(arguments));
	return process_start(&worker, MyDatabaseId);
}

WorkerArguments
runner_worker_arguments(void)
{
	WorkerArguments arguments;

	memcpy(&arguments, MyBgworkerEntry->bgw_extra, sizeof(arguments));
	return arguments;
}

JobTask *
runner_own_task(const JobKind *kind, int32 assignment)
{
	JobTask *task = palloc(sizeof(JobTask));

	*task = (JobTask){.kind = kind, .assignment = assignment};
	return task;
}

static void
run_one_task(void *argument)
{
	TaskLoop *loop = argument;
	JobTask task = *loop->assigned;

	loop->has_claimed = task.kind->policy->claim(&task);
	if (loop->has_claimed)
		task.kind->run(&task);
}

void
runner_run(const JobTask *assigned)
{
	TaskLoop loop = {.assigned = assigned};
	MemoryContext scratch = scratch_begin();

	Assert(assigned->kind->run != NULL);
	do
	{
		worker_run_cancellable(run_one_task, &loop);

		/* This also closes what a cancelled task left open at its source. */
		scratch_reset(scratch);
	} while (loop.has_claimed && assigned->kind->policy->runs_until_empty);
	scratch_end(scratch);
}
