/*
 * shared.h
 *		The HTTP server's shared memory: process slots, rate limits and counters.
 *
 * A worker (worker.c) accepts connections, and an executor (executor.c) runs writes and slow
 * requests for it. Each of these processes has a slot here.
 */
#ifndef CATALOG_SHARED_H
#define CATALOG_SHARED_H

#include "lib/stringinfo.h"
#include "storage/dsm.h"

#include "server/message.h"

/* Reserve the shared memory. Call it while the library is being preloaded. */
extern void shared_install(void);

/* A process claims its slot when it starts. The slot is cleared when it exits. */
extern void shared_claim_worker_slot(int index);
extern void shared_claim_executor_slot(int index);

/* The executor that was given a request. The pid tells it from a successor in the same slot. */
typedef struct ExecutorAssignment
{
	int slot;
	int pid;
} ExecutorAssignment;

/*
 * Could a request of this queue be assigned? One queue may use all executors but one, so
 * that it cannot block the others.
 */
extern bool shared_has_free_executor(RequestQueue queue);

/* Give a request's channel to a free executor and wake it, or return false if none is free. */
extern bool shared_assign(RequestQueue queue, dsm_handle channel, ExecutorAssignment *assignment);

/* Is the executor that was assigned still in its slot? */
extern bool shared_is_alive(ExecutorAssignment assignment);

/* Cancel the executor's query, if it is still running the request of this channel. */
extern void shared_cancel(ExecutorAssignment assignment, dsm_handle channel);

/* For an executor: get the request that is assigned to it, or return false if there is none. */
extern bool shared_assigned_request(RequestQueue *queue, dsm_handle *channel);

/* Mark this process as free, and wake the workers, whose requests may be waiting for it. */
extern void shared_set_idle(void);

/* Count a request against its token's rate limit. Return false if it is over the limit. */
extern bool shared_charge_token(int64 token_id);

/* The counters for /metrics. The last function writes them in Prometheus's text format. */
extern void shared_count_response(int status);
extern void shared_count_connections(int open);
extern void shared_write_metrics(StringInfo out);

#endif
