/*
 * wakeup.c
 *		Telling the launcher when a database has work due.
 *
 * Wake-ups pass through a mailbox in shared memory. They are only hints: each
 * database's tables say what is due, so a lost wake-up delays work but never loses it.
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

typedef struct Mailbox
{
	slock_t mutex;				/* protects all the other fields */
	Latch *listener;			/* the launcher's, or NULL */
	TimestampTz slot_wanted_at; /* when a process last failed to get a process slot */
	bool slot_offered;			/* a stalled scan has given way since then */
	bool overflowed;			/* a wake-up did not fit */
	int count;
	Wakeup wakeups[MAX_WAKEUPS];
} Mailbox;

static Mailbox *mailbox;
static bool wake_at_commit;

/* Add a wake-up for this database, and set the launcher's latch. */
static void
post(TimestampTz at, bool is_report)
{
	Latch *listener;

	if (mailbox == NULL)
		return;

	SpinLockAcquire(&mailbox->mutex);
	if (mailbox->count < MAX_WAKEUPS)
		mailbox->wakeups[mailbox->count++] = (Wakeup){at, MyDatabaseId, is_report};
	else
		mailbox->overflowed = true;
	listener = mailbox->listener;
	SpinLockRelease(&mailbox->mutex);

	if (listener != NULL)
		SetLatch(listener);
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_COMMIT && wake_at_commit)
		post(DT_NOBEGIN, false);
	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		wake_at_commit = false;
}

static void
attach_mailbox(void *area)
{
	mailbox = area;
	SpinLockInit(&mailbox->mutex);
}

void
wakeup_install(void)
{
	shared_memory_reserve("catalog wakeups", sizeof(Mailbox), attach_mailbox);
	RegisterXactCallback(at_transaction_end, NULL);
}

bool
wakeup_installed(void)
{
	return mailbox != NULL;
}

bool
wakeup_has_listener(void)
{
	return mailbox != NULL && mailbox->listener != NULL;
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

	if (mailbox == NULL)
		return;
	SpinLockAcquire(&mailbox->mutex);
	mailbox->slot_wanted_at = now;
	mailbox->slot_offered = false;
	SpinLockRelease(&mailbox->mutex);
}

bool
wakeup_slot_is_wanted(void)
{
	TimestampTz wanted_at;

	if (mailbox == NULL)
		return false;
	SpinLockAcquire(&mailbox->mutex);
	wanted_at = mailbox->slot_wanted_at;
	SpinLockRelease(&mailbox->mutex);
	return !TimestampDifferenceExceeds(wanted_at, GetCurrentTimestamp(), SLOT_REQUEST_EXPIRY_MS);
}

bool
wakeup_offer_slot(void)
{
	bool was_offered;

	if (!wakeup_slot_is_wanted())
		return false;
	SpinLockAcquire(&mailbox->mutex);
	was_offered = mailbox->slot_offered;
	mailbox->slot_offered = true;
	SpinLockRelease(&mailbox->mutex);
	return !was_offered;
}

/* Set or clear the launcher's latch. The signature is that of an exit callback. */
static void
set_listener(int code, Datum latch)
{
	SpinLockAcquire(&mailbox->mutex);
	mailbox->listener = (Latch *) DatumGetPointer(latch);
	SpinLockRelease(&mailbox->mutex);
}

void
wakeup_listen(void)
{
	Assert(mailbox != NULL);
	before_shmem_exit(set_listener, PointerGetDatum(NULL));
	set_listener(0, PointerGetDatum(MyLatch));
}

int
wakeup_collect(Wakeup wakeups[MAX_WAKEUPS])
{
	int count;

	Assert(mailbox != NULL && mailbox->listener == MyLatch);
	SpinLockAcquire(&mailbox->mutex);
	memcpy(wakeups, mailbox->wakeups, mailbox->count * sizeof(Wakeup));
	count = mailbox->overflowed ? -1 : mailbox->count;
	mailbox->count = 0;
	mailbox->overflowed = false;
	SpinLockRelease(&mailbox->mutex);
	return count;
}
