/*
 * slots.c
 *		The slots in shared memory through which workers give requests to executors, and stop them.
 *
 * One spinlock protects them all. To stop a request, a worker writes the reason to the slot and
 * sends a signal, and the executor cancels its query only if its slot has a reason. A plain SIGINT
 * could arrive late, and cancel the next request.
 */
#include "postgres.h"

#include <signal.h>

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/spin.h"
#include "utils/timestamp.h"

#include "db/shared_memory.h"
#include "net/waiting.h"
#include "server/slots.h"

/* Background workers have no other use for this signal. */
#define STOP_SIGNAL SIGUSR2

/* How long a freed executor is reserved for the sender that displaced its request. */
#define PROMISE_MS 250

typedef struct WorkerSlot
{
	Latch *latch; /* NULL while no process has the slot */
	int connections;
	int waiting_requests;
} WorkerSlot;

typedef struct SharedSlots
{
	slock_t mutex;
	WorkerSlot workers[MAX_HTTP_WORKERS];
	ExecutorTable executors;
} SharedSlots;

static SharedSlots *shared;
static WorkerSlot *my_worker_slot;
static ExecutorSlot *my_executor_slot;
static volatile sig_atomic_t accepts_stop;

static void
initialize_shared(void *area)
{
	shared = area;
	SpinLockInit(&shared->mutex);
}

void
slots_install(void)
{
	shared_memory_reserve("catalog http slots", sizeof(SharedSlots), initialize_shared);
}

/* This reads the slots without the lock: it is harmless to set the latch of an exited process. */
static void
wake_workers(void)
{
	for (int i = 0; i < setting_http_workers; i++)
	{
		Latch *latch = ((volatile WorkerSlot *) &shared->workers[i])->latch;

		if (latch != NULL)
			SetLatch(latch);
	}
}

static void
set_worker_slot(WorkerSlot slot)
{
	SpinLockAcquire(&shared->mutex);
	*my_worker_slot = slot;
	SpinLockRelease(&shared->mutex);
}

static void
clear_worker_slot(int code, Datum unused)
{
	set_worker_slot((WorkerSlot){0});
}

void
slots_claim_for_worker(int index)
{
	Assert(index >= 0 && index < setting_http_workers);
	my_worker_slot = &shared->workers[index];
	before_shmem_exit(clear_worker_slot, (Datum) 0);
	slots_report_load(0, 0);
}

void
slots_report_load(int connections, int waiting_requests)
{
	set_worker_slot((WorkerSlot){MyLatch, connections, waiting_requests});
}

ServerLoad
slots_total_load(void)
{
	ServerLoad load = {0};

	SpinLockAcquire(&shared->mutex);
	for (int i = 0; i < setting_http_workers; i++)
	{
		load.connections += shared->workers[i].connections;
		load.waiting_requests += shared->workers[i].waiting_requests;
	}
	for (int i = 0; i < setting_http_executors; i++)
	{
		load.executors += shared->executors.slots[i].process != NULL;
		load.busy_executors += is_in_use(shared->executors.slots[i].running);
	}
	SpinLockRelease(&shared->mutex);
	return load;
}

/* Forget this executor's request, but keep the slot's reservation, if it has one. */
static void
reset_executor_slot(PGPROC *process, int pid)
{
	TimestampTz promised_until = deadline_after(PROMISE_MS);
	ExecutorUse promised;

	accepts_stop = false;
	SpinLockAcquire(&shared->mutex);
	promised = process != NULL ? my_executor_slot->promised : (ExecutorUse){0};
	*my_executor_slot = (ExecutorSlot){
		.process = process, .pid = pid, .promised = promised, .promised_until = promised_until};
	shared->executors.version++;
	SpinLockRelease(&shared->mutex);
	wake_workers();
}

static void
clear_executor_slot(int code, Datum unused)
{
	reset_executor_slot(NULL, 0);
}

void
slots_set_idle(void)
{
	reset_executor_slot(MyProc, MyProcPid);
}

StopReason
slots_stop_reason(void)
{
	return accepts_stop ? ((volatile ExecutorSlot *) my_executor_slot)->stop : STOP_NONE;
}

void
slots_ignore_stop(void)
{
	accepts_stop = false;
}

static void
handle_stop_signal(SIGNAL_ARGS)
{
	int saved_errno = errno;

	if (slots_stop_reason() != STOP_NONE)
	{
		QueryCancelPending = true;
		InterruptPending = true;
		SetLatch(MyLatch);
	}
	errno = saved_errno;
}

void
slots_claim_for_executor(int index)
{
	Assert(index >= 0 && index < setting_http_executors);
	my_executor_slot = &shared->executors.slots[index];
	pqsignal(STOP_SIGNAL, handle_stop_signal);
	before_shmem_exit(clear_executor_slot, (Datum) 0);
	slots_set_idle();
}

bool
slots_assigned_request(RequestQueue *queue, dsm_handle *channel)
{
	SpinLockAcquire(&shared->mutex);
	*queue = my_executor_slot->running.queue;
	*channel = my_executor_slot->channel;
	SpinLockRelease(&shared->mutex);
	accepts_stop = is_in_use((ExecutorUse){.queue = *queue});
	return accepts_stop;
}

void
slots_copy_table(ExecutorTable *copy)
{
	SpinLockAcquire(&shared->mutex);
	memcpy(copy, &shared->executors,
		   offsetof(ExecutorTable, slots) + setting_http_executors * sizeof(ExecutorSlot));
	SpinLockRelease(&shared->mutex);
}

/* Replace a slot, unless the table has changed since it was copied. */
static bool
replace_slot(const ExecutorTable *copy, int index, const ExecutorSlot *slot)
{
	bool is_unchanged;

	SpinLockAcquire(&shared->mutex);
	is_unchanged = shared->executors.version == copy->version;
	if (is_unchanged)
	{
		shared->executors.slots[index] = *slot;
		shared->executors.version++;
	}
	SpinLockRelease(&shared->mutex);
	return is_unchanged;
}

bool
slots_assign(const ExecutorTable *copy, ExecutorAssignment assignment, ExecutorUse use)
{
	const ExecutorSlot *idle = &copy->slots[assignment.slot];
	ExecutorSlot busy = {.process = idle->process,
						 .pid = idle->pid,
						 .running = use,
						 .channel = assignment.channel,
						 .started_at = GetCurrentTimestamp()};

	Assert(is_in_use(use) && !is_in_use(idle->running));
	Assert(idle->process != NULL && idle->pid == assignment.pid);
	return replace_slot(copy, assignment.slot, &busy);
}

bool
slots_displace(const ExecutorTable *copy, int slot, StopReason reason, ExecutorUse use)
{
	ExecutorSlot stopping = copy->slots[slot];

	Assert(stopping.running.queue == QUEUE_READ || stopping.running.queue == QUEUE_WRITE);
	stopping.stop = reason;
	stopping.promised = use;
	stopping.promised_until = DT_NOEND;
	if (!replace_slot(copy, slot, &stopping))
		return false;
	(void) kill(stopping.pid, STOP_SIGNAL);
	return true;
}

bool
slots_is_alive(ExecutorAssignment assignment)
{
	int pid;

	SpinLockAcquire(&shared->mutex);
	pid = shared->executors.slots[assignment.slot].pid;
	SpinLockRelease(&shared->mutex);
	return pid == assignment.pid;
}

void
slots_cancel(ExecutorAssignment assignment)
{
	ExecutorSlot *slot = &shared->executors.slots[assignment.slot];
	bool is_running_it;

	SpinLockAcquire(&shared->mutex);
	is_running_it = slot->pid == assignment.pid && slot->channel == assignment.channel;
	if (is_running_it)
	{
		slot->stop = STOP_HUNG_UP;
		shared->executors.version++;
	}
	SpinLockRelease(&shared->mutex);
	if (is_running_it)
		(void) kill(assignment.pid, STOP_SIGNAL);
}
