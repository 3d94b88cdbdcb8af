/*
 * wakeup.h
 *		Telling the launcher when a database needs its attention.
 *
 * All of this does nothing unless the library was preloaded.
 */
#ifndef CATALOG_WAKEUP_H
#define CATALOG_WAKEUP_H

#include "datatype/timestamp.h"

#define MAX_WAKEUPS 128

typedef struct Wakeup
{
	TimestampTz at;
	Oid database;
	bool is_report; /* from the database's scheduler, as it ends in good order */
} Wakeup;

extern void wakeup_install(void);
extern bool wakeup_installed(void);
extern bool wakeup_has_listener(void);

/* Have this database looked at as soon as the current transaction commits. */
extern void wakeup_at_commit(void);
extern void wakeup_report(TimestampTz next);

/* The same for a scheduler that is about to scan by itself, and so stops looking. */
extern void wakeup_at(TimestampTz time);

/*
 * Process slots are shared by all databases.  Whoever gets none says so at each
 * try, and one stalled scan gives way: that of the process whose answer is taken.
 */
extern void wakeup_want_slot(void);
extern bool wakeup_slot_is_wanted(void);
extern bool wakeup_offer_slot(void);

/* For the launcher.  Collecting gives the count, or -1 if some were lost: then wake all. */
extern void wakeup_listen(void);
extern int wakeup_collect(Wakeup wakeups[MAX_WAKEUPS]);

#endif
