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

/* For the launcher.  Collecting gives the count, or -1 if some were lost: then wake all. */
extern void wakeup_listen(void);
extern int wakeup_collect(Wakeup wakeups[MAX_WAKEUPS]);

#endif
