/*
 * scan.h
 *		One scan of one connection, in steps.
 *
 * A session (session.c) and a worker (worker/scan_job.c) call the steps in different
 * orders. The steps that wait for the source, scan_read() and scan_describe(), hold no
 * lock on a table or a row, and need no snapshot. A failure of the source or of the
 * write becomes the scan's error; only a cancel or a serialization failure is raised.
 */
#ifndef CATALOG_SCAN_H
#define CATALOG_SCAN_H

#include "sources/source.h"

typedef struct ScanRun ScanRun;

/*
 * Begin a scan in a child of the current memory context. The caller holds the connection's
 * LOCK_SCANNING until it has called scan_write().
 *
 * With "in_session", the scan sends its client notices of its progress. Otherwise it is a
 * background scan, and takes over its "attempt": the row that the scheduler has inserted for it
 * (see log.h). Returns NULL if there is nothing to do, because the connection was dropped or the
 * attempt was cancelled or deleted.
 */
extern ScanRun *scan_begin(int32 connection_id, bool in_session);

/*
 * List the source's datasets, choose those whose details (see details.h) must be read, and write
 * the datasets and the outcome. Call these in this order, in the transaction of scan_begin().
 */
extern void scan_read(ScanRun *scan);
extern void scan_plan_details(ScanRun *scan);
extern void scan_write(ScanRun *scan);

/*
 * scan_describe() reads the details, and may run before or after scan_write(). scan_write_details()
 * stores them, and must come after both. These two may run in later transactions.
 */
extern void scan_describe(ScanRun *scan);
extern void scan_write_details(ScanRun *scan);

/*
 * After scan_write(), follow the renames if scan_follows_renames() says that the option
 * follow_renames may ask for it. That locks curation, so the transaction must scan nothing later.
 */
extern bool scan_follows_renames(const ScanRun *scan);
extern void scan_follow_renames(ScanRun *scan);

extern const char *scan_connection_name(const ScanRun *scan);
extern void scan_end(ScanRun *scan);

#endif
