/*
 * slots.h
 *		The slots in shared memory through which workers give requests to executors, and stop them.
 *
 * A worker (worker.c) accepts connections, and an executor (executor.c) runs writes and slow
 * requests for it. Each of these processes has a slot here.
 */
#ifndef CATALOG_SLOTS_H
#define CATALOG_SLOTS_H

#include "storage/dsm.h"
#include "storage/proc.h"

#include "server/message.h"
#include "server/settings.h"

/* What an executor is used for. The queue is QUEUE_QUICK if it is used for nothing. */
typedef struct ExecutorUse
{
	RequestQueue queue;
	Sender sender;
} ExecutorUse;

/* No executor runs a request of QUEUE_QUICK, so that value stands for no request. */
static inline bool
is_in_use(ExecutorUse use)
{
	return use.queue != QUEUE_QUICK;
}

typedef struct ExecutorSlot
{
	PGPROC *process; /* NULL while no process has the slot */
	int pid;

	/* The request that it runs. */
	ExecutorUse running;
	dsm_handle channel;
	TimestampTz started_at;
	StopReason stop;

	/* The use for which that request is displaced. No other may have the slot until this time. */
	ExecutorUse promised;
	TimestampTz promised_until;
} ExecutorSlot;

/* The state of all executors. A worker decides on a copy of it, so that it holds no lock. */
typedef struct ExecutorTable
{
	uint64 version; /* grows with each change of a slot */

	ExecutorSlot slots[MAX_HTTP_EXECUTORS]; /* catalog.http_executors of them are used */
} ExecutorTable;

/* A request that was given to an executor. The pid tells that from a successor in its slot. */
typedef struct ExecutorAssignment
{
	int slot;
	int pid;
	dsm_handle channel;
} ExecutorAssignment;

/* Reserve the shared memory. Call it while the library is being preloaded. */
extern void slots_install(void);

/* A process claims its slot when it starts. The slot is cleared when it exits. */
extern void slots_claim_for_worker(int index);
extern void slots_claim_for_executor(int index);

/* For a worker: publish its load. slots_total_load adds that up, with the executors'. */
typedef struct ServerLoad
{
	int connections;
	int waiting_requests;
	int executors;
	int busy_executors;
} ServerLoad;
extern void slots_report_load(int connections, int waiting_requests);
extern ServerLoad slots_total_load(void);

extern void slots_copy_table(ExecutorTable *copy);

/*
 * Give a request's channel to an idle executor, or displace an executor's request in favour of
 * another use. Both do nothing and return false if the table has changed since it was copied.
 * After slots_assign, the caller must set the executor's latch.
 */
extern bool slots_assign(const ExecutorTable *copy, ExecutorAssignment assignment, ExecutorUse use);
extern bool slots_displace(const ExecutorTable *copy, int slot, StopReason reason, ExecutorUse use);

/* Is the executor that was assigned still in its slot? */
extern bool slots_is_alive(ExecutorAssignment assignment);

/* Stop the request because its client has hung up, if the executor is still running it. */
extern void slots_cancel(ExecutorAssignment assignment);

/* For an executor: get the request that is assigned to it, or return false if there is none. */
extern bool slots_assigned_request(RequestQueue *queue, dsm_handle *channel);

/*
 * Return why this executor's request is to stop, if it is. A stop cancels the process's query, but
 * only from slots_assigned_request until slots_ignore_stop. In a worker this is always STOP_NONE.
 */
extern StopReason slots_stop_reason(void);
extern void slots_ignore_stop(void);

/* Mark this executor as free, and wake the workers, whose requests may be waiting for it. */
extern void slots_set_idle(void);

#endif
