/*
 * shared.c
 *		The HTTP server's shared memory: process slots, rate limits and counters.
 *
 * One spinlock protects the slots and the rate limits. The counts of responses are atomic.
 */
#include "postgres.h"

#include <signal.h>

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/spin.h"
#include "utils/timestamp.h"

#include "db/shared_memory.h"
#include "server/settings.h"
#include "server/shared.h"

/* A token's bucket is its id modulo this. Ids are consecutive, so active tokens seldom collide. */
#define RATE_BUCKETS 4096
#define BURST_USECS (2 * USECS_PER_SEC)
#define STATUSES 600

/* The slot of one worker or executor. */
typedef struct ProcessSlot
{
	Latch *latch; /* NULL while no process has the slot */
	int pid;
	RequestQueue queue; /* the queue of an executor's request; QUEUE_QUICK while it is idle */
	dsm_handle channel; /* the channel of an executor's request */
	int connections;	/* a worker's open connections */
} ProcessSlot;

/*
 * The rate limit of one token. Each request moves paid_until forward by a second divided by
 * the limit. A request is refused while paid_until is BURST_USECS or more ahead of the
 * clock.
 */
typedef struct RateBucket
{
	int64 token_id;
	TimestampTz paid_until;
} RateBucket;

typedef struct HttpSharedState
{
	slock_t mutex;
	ProcessSlot workers[MAX_HTTP_WORKERS];
	ProcessSlot executors[MAX_HTTP_EXECUTORS];
	RateBucket buckets[RATE_BUCKETS];
	pg_atomic_uint64 responses[STATUSES];
} HttpSharedState;

static HttpSharedState *shared;
static ProcessSlot *my_slot;

static void
initialize_shared(void *area)
{
	shared = area;
	SpinLockInit(&shared->mutex);
	for (int i = 0; i < STATUSES; i++)
		pg_atomic_init_u64(&shared->responses[i], 0);
}

void
shared_install(void)
{
	shared_memory_reserve("catalog http", sizeof(HttpSharedState), initialize_shared);
}

/* This reads the slots without the lock: it is harmless to set the latch of an exited process. */
static void
wake_workers(void)
{
	for (int i = 0; i < setting_http_workers; i++)
	{
		Latch *latch = ((volatile ProcessSlot *) &shared->workers[i])->latch;

		if (latch != NULL)
			SetLatch(latch);
	}
}

static void
set_my_slot(ProcessSlot slot)
{
	Assert(my_slot != NULL);
	SpinLockAcquire(&shared->mutex);
	*my_slot = slot;
	SpinLockRelease(&shared->mutex);
	wake_workers();
}

static void
clear_my_slot(int code, Datum unused)
{
	set_my_slot((ProcessSlot){0});
}

void
shared_set_idle(void)
{
	set_my_slot((ProcessSlot){.latch = MyLatch, .pid = MyProcPid});
}

static void
claim_slot(ProcessSlot *slot)
{
	Assert(my_slot == NULL);
	my_slot = slot;
	before_shmem_exit(clear_my_slot, (Datum) 0);
	shared_set_idle();
}

void
shared_claim_worker_slot(int index)
{
	Assert(index >= 0 && index < setting_http_workers);
	claim_slot(&shared->workers[index]);
}

void
shared_claim_executor_slot(int index)
{
	Assert(index >= 0 && index < setting_http_executors);
	claim_slot(&shared->executors[index]);
}

/* Return the lowest idle executor that the queue may use, or -1. The caller holds the mutex. */
static int
find_free_executor(RequestQueue queue)
{
	int found = -1;
	int in_same_queue = 0;

	for (int i = setting_http_executors - 1; i >= 0; i--)
	{
		const ProcessSlot *slot = &shared->executors[i];

		in_same_queue += slot->queue == queue;
		if (slot->latch != NULL && slot->queue == QUEUE_QUICK)
			found = i;
	}
	return in_same_queue < setting_http_executors - 1 ? found : -1;
}

bool
shared_has_free_executor(RequestQueue queue)
{
	int found;

	SpinLockAcquire(&shared->mutex);
	found = find_free_executor(queue);
	SpinLockRelease(&shared->mutex);
	return found >= 0;
}

bool
shared_assign(RequestQueue queue, dsm_handle channel, ExecutorAssignment *assignment)
{
	Latch *latch = NULL;

	Assert(queue != QUEUE_QUICK);
	SpinLockAcquire(&shared->mutex);
	assignment->slot = find_free_executor(queue);
	if (assignment->slot >= 0)
	{
		ProcessSlot *slot = &shared->executors[assignment->slot];

		slot->queue = queue;
		slot->channel = channel;
		assignment->pid = slot->pid;
		latch = slot->latch;
	}
	SpinLockRelease(&shared->mutex);

	if (latch != NULL)
		SetLatch(latch);
	return latch != NULL;
}

bool
shared_is_alive(ExecutorAssignment assignment)
{
	int pid;

	SpinLockAcquire(&shared->mutex);
	pid = shared->executors[assignment.slot].pid;
	SpinLockRelease(&shared->mutex);
	return pid == assignment.pid;
}

void
shared_cancel(ExecutorAssignment assignment, dsm_handle channel)
{
	const ProcessSlot *slot = &shared->executors[assignment.slot];
	bool is_running_it;

	SpinLockAcquire(&shared->mutex);
	is_running_it = slot->pid == assignment.pid && slot->channel == channel;
	SpinLockRelease(&shared->mutex);
	if (is_running_it)
		(void) kill(assignment.pid, SIGINT);
}

bool
shared_assigned_request(RequestQueue *queue, dsm_handle *channel)
{
	SpinLockAcquire(&shared->mutex);
	*queue = my_slot->queue;
	*channel = my_slot->channel;
	SpinLockRelease(&shared->mutex);
	return *queue != QUEUE_QUICK;
}

bool
shared_charge_token(int64 token_id)
{
	RateBucket *bucket = &shared->buckets[token_id % RATE_BUCKETS];
	TimestampTz now;
	bool allowed;

	if (setting_http_rate_limit == 0)
		return true;

	now = GetCurrentTimestamp();
	SpinLockAcquire(&shared->mutex);

	/* Start afresh for another token, after a pause, or when the clock was set back. */
	if (bucket->token_id != token_id || bucket->paid_until < now ||
		bucket->paid_until > now + 2 * BURST_USECS)
		*bucket = (RateBucket){token_id, now};
	allowed = bucket->paid_until < now + BURST_USECS;
	if (allowed)
		bucket->paid_until += USECS_PER_SEC / setting_http_rate_limit;
	SpinLockRelease(&shared->mutex);
	return allowed;
}

void
shared_count_response(int status)
{
	pg_atomic_fetch_add_u64(&shared->responses[status % STATUSES], 1);
}

void
shared_count_connections(int open)
{
	SpinLockAcquire(&shared->mutex);
	my_slot->connections = open;
	SpinLockRelease(&shared->mutex);
}

static void
write_gauge(StringInfo out, const char *name, const char *help, int value)
{
	appendStringInfo(out, "# HELP %s %s\n# TYPE %s gauge\n%s %d\n", name, help, name, name, value);
}

void
shared_write_metrics(StringInfo out)
{
	int connections = 0;
	int executors = 0;
	int busy = 0;

	SpinLockAcquire(&shared->mutex);
	for (int i = 0; i < setting_http_workers; i++)
		connections += shared->workers[i].connections;
	for (int i = 0; i < setting_http_executors; i++)
	{
		executors += shared->executors[i].latch != NULL;
		busy += shared->executors[i].queue != QUEUE_QUICK;
	}
	SpinLockRelease(&shared->mutex);

	write_gauge(out, "catalog_http_connections", "Open HTTP connections.", connections);
	write_gauge(out, "catalog_http_executors", "Executors that are running.", executors);
	write_gauge(out, "catalog_http_executors_busy", "Executors that have a request.", busy);
	appendStringInfoString(out, "# HELP catalog_http_responses_total HTTP responses, by status.\n"
								"# TYPE catalog_http_responses_total counter\n");
	for (int status = 0; status < STATUSES; status++)
	{
		uint64 count = pg_atomic_read_u64(&shared->responses[status]);

		if (count > 0)
			appendStringInfo(out, "catalog_http_responses_total{code=\"%d\"} " UINT64_FORMAT "\n",
							 status, count);
	}
}
