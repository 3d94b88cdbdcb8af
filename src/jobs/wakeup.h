/*
 * wakeup.h
 *		Telling the launcher when a database has work due.
 *
 * These functions do nothing unless the library was preloaded.
 */
#ifndef CATALOG_WAKEUP_H
#define CATALOG_WAKEUP_H

#include "datatype/timestamp.h"

#define MAX_WAKEUPS 128

/* A request to start a database's scheduler. */
typedef struct Wakeup
{
	TimestampTz at;
	Oid database;
	bool is_report; /* sent by wakeup_report(), so the scheduler did not die */
} Wakeup;

/* Reserve the shared memory, while the library is being preloaded. */
extern void wakeup_install(void);
extern bool wakeup_installed(void);

/* Return whether the launcher (worker/launcher.c) is running. */
extern bool wakeup_has_listener(void);

/* Have this database's scheduler started as soon as the current transaction commits. */
extern void wakeup_at_commit(void);

/* For a scheduler that exits normally: say when it should be started again. */
extern void wakeup_report(TimestampTz next);

/* For a scheduler that is about to run a task itself: say when other work will be due. */
extern void wakeup_at(TimestampTz time);

/*
 * These let a stalled scan, whose source has stopped sending, give up its process slot. All
 * databases share the slots of max_worker_processes.
 *
 * Each time that a process fails to start a worker, it calls wakeup_want_slot(). A process that
 * supervises a stalled scan calls wakeup_offer_slot(), and stops that scan if the result is true.
 * Only one caller gets true for each wakeup_want_slot(), so only one scan is stopped.
 */
extern void wakeup_want_slot(void);
extern bool wakeup_slot_is_wanted(void);
extern bool wakeup_offer_slot(void);

/* For the launcher: have its latch set at each wake-up. */
extern void wakeup_listen(void);

/*
 * For the launcher: take the wake-ups, and return their number. Returns -1 if some
 * were lost, in which case every database must be woken.
 */
extern int wakeup_collect(Wakeup wakeups[MAX_WAKEUPS]);

#endif
