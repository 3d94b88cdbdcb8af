/*
 * scheduler.h
 *		Running the background work that is due in one database.
 */
#ifndef CATALOG_SCHEDULER_H
#define CATALOG_SCHEDULER_H

#include "postmaster/bgworker.h"

/*
 * Start a process that runs what is due, tells the launcher when there will be work
 * again, and exits.  Returns NULL if the server has no free process slot.
 */
extern BackgroundWorkerHandle *scheduler_start(Oid database);

#endif
