/*
 * waiting.h
 *		Waiting on the outside world, without missing a cancel.
 */
#ifndef CATALOG_WAITING_H
#define CATALOG_WAITING_H

#include <signal.h>

#include "datatype/timestamp.h"

/* A callback that is told after each short wait whether data arrived.  Scans report progress with
 * it. */
typedef void (*WaitObserver)(bool received_data);
extern void wait_set_observer(WaitObserver observer);
extern void wait_report(bool received_data);

extern TimestampTz deadline_after(int64 milliseconds);
extern bool deadline_passed(TimestampTz deadline);

/*
 * Wait for WL_SOCKET_* events on a socket, or with no events for the latch
 * alone.  Returns the events that came, or 0 at the latch or the timeout.
 */
extern int wait_briefly(int events, pgsocket socket, long milliseconds);
extern void wait_until(TimestampTz deadline);

/* A thread inherits its maker's mask, and the server's handlers must never run on one. */
extern sigset_t signals_block(void);
extern void signals_restore(const sigset_t *saved);

#endif
