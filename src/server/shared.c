/*
 * shared.c
 *		What the HTTP server's processes share: executors' seats, rates and counts.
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

/* Tokens have consecutive ids, so two that are in use seldom meet in one meter. */
#define METERS 4096
#define BURST_USECS (2 * USECS_PER_SEC)
#define STATUSES 600

typedef struct Seat
{
	Latch *latch; /* NULL while it is empty */
	int pid;	  /* an executor's */
	Lane lane;	  /* of an executor's request; LANE_QUICK when it has none */
	dsm_handle parcel;
	int connections; /* a worker's */
} Seat;

/* Each request moves the time on by its share of a second; it may run ahead by one burst. */
typedef struct Meter
{
	int64 token_id;
	TimestampTz paid_until;
} Meter;

typedef struct Shared
{
	slock_t mutex;
	Seat workers[MAX_HTTP_WORKERS];
	Seat executors[MAX_HTTP_EXECUTORS];
	Meter meters[METERS];
	pg_atomic_uint64 responses[STATUSES];
} Shared;

static Shared *shared;
static Seat *my_seat;

static void
adopt_shared(void *area)
{
	shared = area;
	SpinLockInit(&shared->mutex);
	for (int i = 0; i < STATUSES; i++)
		pg_atomic_init_u64(&shared->responses[i], 0);
}

void
shared_install(void)
{
	shared_memory_reserve("catalog http", sizeof(Shared), adopt_shared);
}

/* Setting the latch of a process that has just left does no harm. */
static void
wake_workers(void)
{
	for (int i = 0; i < setting_http_workers; i++)
	{
		Latch *latch = ((volatile Seat *) &shared->workers[i])->latch;

		if (latch != NULL)
			SetLatch(latch);
	}
}

static void
set_my_seat(Seat seat)
{
	SpinLockAcquire(&shared->mutex);
	*my_seat = seat;
	SpinLockRelease(&shared->mutex);
	wake_workers();
}

static void
leave_seat(int code, Datum unused)
{
	set_my_seat((Seat){0});
}

/* The process is in its seat, and has no request. */
void
shared_finish_work(void)
{
	set_my_seat((Seat){.latch = MyLatch, .pid = MyProcPid});
}

static void
take_seat(Seat *seat)
{
	my_seat = seat;
	before_shmem_exit(leave_seat, (Datum) 0);
	shared_finish_work();
}

void
shared_seat_worker(int index)
{
	take_seat(&shared->workers[index]);
}

void
shared_seat_executor(int index)
{
	take_seat(&shared->executors[index]);
}

/* With the mutex held.  -1 if there is none. */
static int
free_executor(Lane lane)
{
	int found = -1;
	int in_lane = 0;

	for (int i = setting_http_executors - 1; i >= 0; i--)
	{
		const Seat *seat = &shared->executors[i];

		in_lane += seat->lane == lane;
		if (seat->latch != NULL && seat->lane == LANE_QUICK)
			found = i;
	}
	return in_lane < setting_http_executors - 1 ? found : -1;
}

bool
shared_has_room(Lane lane)
{
	int found;

	SpinLockAcquire(&shared->mutex);
	found = free_executor(lane);
	SpinLockRelease(&shared->mutex);
	return found >= 0;
}

bool
shared_assign(Lane lane, dsm_handle parcel, Assignment *assignment)
{
	Latch *latch = NULL;

	SpinLockAcquire(&shared->mutex);
	assignment->seat = free_executor(lane);
	if (assignment->seat >= 0)
	{
		Seat *seat = &shared->executors[assignment->seat];

		seat->lane = lane;
		seat->parcel = parcel;
		assignment->pid = seat->pid;
		latch = seat->latch;
	}
	SpinLockRelease(&shared->mutex);

	if (latch != NULL)
		SetLatch(latch);
	return latch != NULL;
}

bool
shared_is_alive(Assignment assignment)
{
	int pid;

	SpinLockAcquire(&shared->mutex);
	pid = shared->executors[assignment.seat].pid;
	SpinLockRelease(&shared->mutex);
	return pid == assignment.pid;
}

void
shared_cancel(Assignment assignment, dsm_handle parcel)
{
	const Seat *seat = &shared->executors[assignment.seat];
	bool is_at_it;

	SpinLockAcquire(&shared->mutex);
	is_at_it = seat->pid == assignment.pid && seat->parcel == parcel;
	SpinLockRelease(&shared->mutex);
	if (is_at_it)
		(void) kill(assignment.pid, SIGINT);
}

bool
shared_take_work(Lane *lane, dsm_handle *parcel)
{
	SpinLockAcquire(&shared->mutex);
	*lane = my_seat->lane;
	*parcel = my_seat->parcel;
	SpinLockRelease(&shared->mutex);
	return *lane != LANE_QUICK;
}

bool
shared_charge(int64 token_id)
{
	Meter *meter = &shared->meters[token_id % METERS];
	TimestampTz now;
	bool allowed;

	if (setting_http_rate_limit == 0)
		return true;

	now = GetCurrentTimestamp();
	SpinLockAcquire(&shared->mutex);

	/* It is that far ahead only after the clock was set back. */
	if (meter->token_id != token_id || meter->paid_until < now ||
		meter->paid_until > now + 2 * BURST_USECS)
		*meter = (Meter){token_id, now};
	allowed = meter->paid_until < now + BURST_USECS;
	if (allowed)
		meter->paid_until += USECS_PER_SEC / setting_http_rate_limit;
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
	my_seat->connections = open;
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
		busy += shared->executors[i].lane != LANE_QUICK;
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
