/*
 * pool.h
 *		The workers of one job kind that a scheduler supervises.
 *
 * A worker is "stalled" if it scans a source that has sent nothing for STALLED_AFTER_MS. To
 * "preempt" a worker is to terminate it and request its work again.
 */
#ifndef CATALOG_POOL_H
#define CATALOG_POOL_H

#include "postmaster/bgworker.h"

#include "worker/job_kind.h"

typedef struct PoolWorker
{
	int32 assignment; /* see JobTask */
	int32 revision;	  /* of the assigned connection, when the worker started */
	BackgroundWorkerHandle *handle;
	bool is_preempted; /* we have terminated it, so its work has not failed */
} PoolWorker;

/* A scheduler has one of these for each job kind, for as long as it runs. */
struct WorkerPool
{
	const JobKind *kind;
	MemoryContext context;	   /* holds the lists below */
	List *workers;			   /* PoolWorkers, oldest first */
	List *stalled;			   /* assignments that stalled, and wait for another turn */
	List *started;			   /* assignments that this scheduler has started */
	TimestampTz no_slot_since; /* since when no worker could be started at all, or 0 */
};

/* Start a worker.  Returns false if the pool is full, or the server has no process slot. */
extern bool pool_start(WorkerPool *pool, int32 assignment, int32 revision);
extern bool pool_is_running(const WorkerPool *pool, int32 assignment);

/*
 * Forget the workers that have ended, and call "requeue" for those that were preempted.
 * Preempt the workers that "must_stop" picks, and a stalled one if its process slot is
 * wanted.
 */
extern void pool_review(WorkerPool *pool, bool (*must_stop)(const PoolWorker *worker),
						void (*requeue)(int32 assignment));

/* After pool_start() has failed: have a stalled worker preempted, in any database. */
extern void pool_free_slot(WorkerPool *pool);

extern void pool_terminate(WorkerPool *pool);

#endif
