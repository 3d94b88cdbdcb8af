/*
 * waiting.h
 *		Interruptible waits and deadlines, for code that talks to other servers.
 */
#ifndef CATALOG_WAITING_H
#define CATALOG_WAITING_H

#include <signal.h>

#include "datatype/timestamp.h"

/*
 * A callback that runs during waits, which scans use to report their progress.
 * wait_report calls it, if one is set: with false after each wait, and with true when data
 * has arrived.
 */
typedef void (*WaitObserver)(bool received_data);
extern void wait_set_observer(WaitObserver observer);
extern void wait_report(bool received_data);

extern TimestampTz deadline_after(int64 milliseconds);
extern bool deadline_passed(TimestampTz deadline);

/*
 * Wait once, for WL_SOCKET_* events on a socket, the process latch or the timeout, and
 * then check for interrupts.  "events" may be 0.  Returns the socket events that occurred,
 * if any.
 */
extern int wait_briefly(int events, pgsocket socket, long milliseconds);

/* Sleep until the deadline, checking for interrupts. */
extern void wait_until(TimestampTz deadline);

/*
 * Block all signals and return the previous mask.  Call this before starting a thread: the
 * thread inherits the mask, and PostgreSQL's signal handlers must never run in it.
 */
extern sigset_t signals_block(void);
extern void signals_restore(const sigset_t *saved);

#endif
