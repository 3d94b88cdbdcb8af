/*
 * waiting.c
 *		Interruptible waits and deadlines, for code that talks to other servers.
 */
#include "postgres.h"

#include <pthread.h>

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "net/waiting.h"

static WaitObserver observer;

void
wait_set_observer(WaitObserver new_observer)
{
	observer = new_observer;
}

void
wait_report(bool received_data)
{
	if (observer != NULL)
		observer(received_data);
}

TimestampTz
deadline_after(int64 milliseconds)
{
	return TimestampTzPlusMilliseconds(GetCurrentTimestamp(), milliseconds);
}

bool
deadline_passed(TimestampTz deadline)
{
	return GetCurrentTimestamp() >= deadline;
}

int
wait_briefly(int events, pgsocket socket, long milliseconds)
{
	int occurred;

	/* Drop the cached catalog snapshot, which would hold back VACUUM during a long wait. */
	InvalidateCatalogSnapshotConditionally();
	occurred = WaitLatchOrSocket(MyLatch, events | WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
								 socket, milliseconds, PG_WAIT_EXTENSION);
	if (occurred & WL_LATCH_SET)
		ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
	wait_report(false);
	return occurred & events;
}

void
wait_until(TimestampTz deadline)
{
	while (!deadline_passed(deadline))
		wait_briefly(0, PGINVALID_SOCKET,
					 Min(TimestampDifferenceMilliseconds(GetCurrentTimestamp(), deadline), 500));
}

sigset_t
signals_block(void)
{
	sigset_t all;
	sigset_t saved;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &saved);
	return saved;
}

void
signals_restore(const sigset_t *saved)
{
	pthread_sigmask(SIG_SETMASK, saved, NULL);
}
