/*
 * wakeup.c
 *		Telling the launcher when a database has work due.
 *
 * Wake-ups pass through a queue in shared memory. They are only hints: each database's tables
 * say what is due, so a lost wake-up delays work but never loses it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/spin.h"
#include "utils/timestamp.h"

#include "db/shared_memory.h"
#include "jobs/wakeup.h"

/* A request for a process slot expires unless it is repeated, which happens every 200 ms. */
#define SLOT_REQUEST_EXPIRY_MS 600

typedef struct WakeupQueue
{
	slock_t mutex;				/* protects all the other fields */
	Latch *listener;			/* the launcher's, or NULL */
	TimestampTz slot_wanted_at; /* when a process last failed to get a process slot */
	bool slot_offered;			/* a stalled scan has freed its slot since then */
	bool overflowed;			/* a wake-up did not fit */
	int count;
	Wakeup wakeups[MAX_WAKEUPS];
} WakeupQueue;

static WakeupQueue *wakeup_queue;
static bool wake_at_commit;

/* Add a wake-up for this database, and set the launcher's latch. */
static void
post(TimestampTz at, bool is_report)
{
	Latch *listener;

	if (wakeup_queue == NULL)
		return;

	SpinLockAcquire(&wakeup_queue->mutex);
	if (wakeup_queue->count < MAX_WAKEUPS)
		wakeup_queue->wakeups[wakeup_queue->count++] = (Wakeup){at, MyDatabaseId, is_report};
	else
		wakeup_queue->overflowed = true;
	listener = wakeup_queue->listener;
	SpinLockRelease(&wakeup_queue->mutex);

	if (listener != NULL)
		SetLatch(listener);
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	/* DT_NOBEGIN is before any time, so it means "at once". */
	if (event == XACT_EVENT_COMMIT && wake_at_commit)
		post(DT_NOBEGIN, false);
	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		wake_at_commit = false;
}

static void
attach_queue(void *area)
{
	wakeup_queue = area;
	SpinLockInit(&wakeup_queue->mutex);
}

void
wakeup_install(void)
{
	shared_memory_reserve("catalog wakeups", sizeof(WakeupQueue), attach_queue);
	RegisterXactCallback(at_transaction_end, NULL);
}

bool
wakeup_installed(void)
{
	return wakeup_queue != NULL;
}

bool
wakeup_has_listener(void)
{
	return wakeup_queue != NULL && wakeup_queue->listener != NULL;
}

void
wakeup_at_commit(void)
{
	wake_at_commit = true;
}

void
wakeup_report(TimestampTz next)
{
	post(next, true);
}

void
wakeup_at(TimestampTz time)
{
	post(time, false);
}

void
wakeup_want_slot(void)
{
	TimestampTz now = GetCurrentTimestamp();

	if (wakeup_queue == NULL)
		return;
	SpinLockAcquire(&wakeup_queue->mutex);
	wakeup_queue->slot_wanted_at = now;
	wakeup_queue->slot_offered = false;
	SpinLockRelease(&wakeup_queue->mutex);
}

bool
wakeup_slot_is_wanted(void)
{
	TimestampTz wanted_at;

	if (wakeup_queue == NULL)
		return false;
	SpinLockAcquire(&wakeup_queue->mutex);
	wanted_at = wakeup_queue->slot_wanted_at;
	SpinLockRelease(&wakeup_queue->mutex);
	return !TimestampDifferenceExceeds(wanted_at, GetCurrentTimestamp(), SLOT_REQUEST_EXPIRY_MS);
}

bool
wakeup_offer_slot(void)
{
	bool was_offered;

	if (!wakeup_slot_is_wanted())
		return false;
	SpinLockAcquire(&wakeup_queue->mutex);
	was_offered = wakeup_queue->slot_offered;
	wakeup_queue->slot_offered = true;
	SpinLockRelease(&wakeup_queue->mutex);
	return !was_offered;
}

/* Set or clear the launcher's latch. The signature is that of an exit callback. */
static void
set_listener(int code, Datum latch)
{
	SpinLockAcquire(&wakeup_queue->mutex);
	wakeup_queue->listener = (Latch *) DatumGetPointer(latch);
	SpinLockRelease(&wakeup_queue->mutex);
}

void
wakeup_listen(void)
{
	Assert(wakeup_queue != NULL);
	before_shmem_exit(set_listener, PointerGetDatum(NULL));
	set_listener(0, PointerGetDatum(MyLatch));
}

int
wakeup_collect(Wakeup wakeups[MAX_WAKEUPS])
{
	int count;

	Assert(wakeup_queue != NULL && wakeup_queue->listener == MyLatch);
	SpinLockAcquire(&wakeup_queue->mutex);
	memcpy(wakeups, wakeup_queue->wakeups, wakeup_queue->count * sizeof(Wakeup));
	count = wakeup_queue->overflowed ? -1 : wakeup_queue->count;
	wakeup_queue->count = 0;
	wakeup_queue->overflowed = false;
	SpinLockRelease(&wakeup_queue->mutex);
	return count;
}
