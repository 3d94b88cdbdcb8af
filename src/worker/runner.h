/*
 * runner.h
 *		Running tasks of any job kind, in a new worker or in this process.
 */
#ifndef CATALOG_RUNNER_H
#define CATALOG_RUNNER_H

#include "postmaster/bgworker.h"

#include "worker/job_kind.h"

/* What a worker is started with. */
typedef struct WorkerArguments
{
	int32 assignment; /* see JobTask */
	char kind[BGW_EXTRALEN - sizeof(int32)];
} WorkerArguments;

/* Start a worker in this database.  Returns NULL if the server has no free process slot. */
extern BackgroundWorkerHandle *runner_start_worker(const JobKind *kind, int32 assignment);

/* In the new worker: return what it was started with. */
extern WorkerArguments runner_worker_arguments(void);

/* Make a task for the scheduler to run itself, in the current memory context. */
extern JobTask *runner_own_task(const JobKind *kind, int32 assignment);

/*
 * Claim and run the tasks of the queue or connection that "assigned" names. Call it between two
 * worker transactions. A task that is cancelled with catalog_cancel_job() ends without an error.
 */
extern void runner_run(const JobTask *assigned);

#endif
