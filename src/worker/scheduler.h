/*
 * scheduler.h
 *		Running what is due in one database.
 */
#ifndef CATALOG_SCHEDULER_H
#define CATALOG_SCHEDULER_H

#include "postmaster/bgworker.h"

/*
 * Start a process that runs what is due, reports to the launcher when it is
 * wanted again, and ends.  NULL if the server has no free slot.
 */
extern BackgroundWorkerHandle *scheduler_start(Oid database);

#endif
