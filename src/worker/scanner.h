/*
 * scanner.h
 *		The scan of one connection in the background.
 */
#ifndef CATALOG_SCANNER_H
#define CATALOG_SCANNER_H

#include "postmaster/bgworker.h"

/*
 * Start a process for it, or return NULL if the server has no free slot.  It
 * waits for the connection's LOCK_SCANNING, and then looks for an attempt.
 */
extern BackgroundWorkerHandle *scanner_start(int32 connection_id);

/* The same work in this process, between two steps. */
extern void scanner_run(int32 connection_id);

#endif
