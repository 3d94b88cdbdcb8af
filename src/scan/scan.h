/*
 * scan.h
 *		One scan of one connection, in steps.
 *
 * The steps that wait on the source (read, describe) hold no lock on a table or
 * a row, and need no snapshot.  A failure of the source or of the write becomes
 * the scan's error; only a cancel or a serialization failure is raised.
 */
#ifndef CATALOG_SCAN_H
#define CATALOG_SCAN_H

#include "sources/source.h"

typedef struct ScanRun ScanRun;

/*
 * The caller holds the connection's LOCK_SCANNING until it has written.  A scan
 * in a session tells its client how it goes, and has no attempt on record yet.
 * It lives in a child of the current memory context.  NULL if there is nothing
 * to do: the connection was dropped, or the attempt was withdrawn.
 */
extern ScanRun *scan_begin(int32 connection_id, bool in_session);

/* These three run in the transaction of scan_begin, in this order. */
extern void scan_read(ScanRun *scan);
extern void scan_plan_details(ScanRun *scan);
extern void scan_write(ScanRun *scan);

/* Describing may come before or after the write, and in a later transaction. */
extern void scan_describe(ScanRun *scan);
extern void scan_write_details(ScanRun *scan);

extern const char *scan_connection_name(const ScanRun *scan);
extern void scan_end(ScanRun *scan);

#endif
