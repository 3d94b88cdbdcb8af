/*
 * job_kind.h
 *		The definition of a kind of job.  job_kinds.c has the table of them.
 *
 * Each kind has a function that does its work, and a "policy" that finds the work which is due. In
 * each round of its loop, the scheduler (scheduler.c) asks every policy to start workers. A worker
 * (runner.c) has the policy claim a task, and passes it to the kind's function.
 */
#ifndef CATALOG_JOB_KIND_H
#define CATALOG_JOB_KIND_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"
#include "utils/jsonb.h"

typedef struct JobKind JobKind;
typedef struct WorkerPool WorkerPool;

/* One piece of work for a kind's function: a queued job, or the scan of one connection. */
typedef struct JobTask
{
	const JobKind *kind;
	int32 assignment; /* what the process was started for: a queue, or a connection's id */
	bool in_worker;	  /* false if the scheduler runs it itself */

	/* Claiming a queued job fills these in from its row. */
	int64 job;
	const char *target;
	Jsonb *options;
} JobTask;

/* What the policies tell the scheduler during one of its rounds. */
typedef struct SchedulerRound
{
	bool in_procedure;	  /* the scheduler is a session's CALL catalog_run_due() */
	TimestampTz next_due; /* when the next round is due; DT_NOEND if no work is ahead */
	List *run_next;		  /* JobTasks for the scheduler itself to run after this round */
	List *run_last;		  /* JobTasks for it to run at its end, if this round is its last */
} SchedulerRound;

/* Where a kind's work comes from, and whether it is retried. */
typedef struct JobPolicy
{
	/* In the scheduler's transaction: start workers for the work that is due. */
	void (*dispatch)(WorkerPool *pool, SchedulerRound *round);

	/* Before the kind's function: claim the assignment's next task.  False if there is none. */
	bool (*claim)(JobTask *task);

	/* Whether a worker goes on to claim another task, or runs only one. */
	bool runs_until_empty;

	/*
	 * For catalog_cancel_job(): stop the job's work, and keep it from starting until the
	 * caller commits.  The caller then fails the job, unless it has ended meanwhile.
	 */
	void (*stop)(int64 job, const char *cancelled_by);
} JobPolicy;

struct JobKind
{
	const char *name; /* as catalog.jobs shows it */
	const JobPolicy *policy;

	/*
	 * The function that does a task's work, in transactions of its own (transaction.h). It is
	 * NULL, like "worker_name" and "max_workers", if the kind only runs in its requester's
	 * process.
	 */
	void (*run)(const JobTask *task);
	const char *worker_name; /* pg_stat_activity.backend_type shows "catalog " and this */
	const int *max_workers;	 /* in one database */
};

static inline void
round_schedule_next(SchedulerRound *round, TimestampTz time)
{
	round->next_due = Min(round->next_due, time);
}

/* How soon the scheduler checks again on work that another process is doing. */
#define RETRY_BUSY_MS 2000

#endif
