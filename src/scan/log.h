/*
 * log.h
 *		Writing the rows of catalog_store.scan, which record each scan and its outcome.
 *
 * A row that has no outcome yet is called an "attempt".
 */
#ifndef CATALOG_SCAN_LOG_H
#define CATALOG_SCAN_LOG_H

#include "scan/report.h"

typedef struct ScanOutcome
{
	const char *error;		  /* NULL if the scan was written */
	const ScanReport *report; /* NULL if it was not */
	bool is_cancelled; /* the error is a cancel, which does not count as a failure of the source */
	int64 read_ms;	   /* this and the next are negative if the step never ran */
	int64 write_ms;
} ScanOutcome;

/* Insert a scan's row with no outcome, and return its id.  The caller holds LOCK_SCANNING. */
extern int64 scan_log_attempt(int32 connection_id, int32 revision, TimestampTz started_at);

/* Record an attempt's outcome.  The caller holds LOCK_SCANNING, or has stopped the attempt. */
extern void scan_log_finish(int64 scan_id, const ScanOutcome *outcome);

/*
 * Return the id of the attempt that the scheduler has recorded for the connection, or 0 if it was
 * cancelled or deleted. The caller holds LOCK_SCANNING. This calls interrupt_arm() so that the scan
 * can be cancelled, and the caller must later call interrupt_disarm().
 */
extern int64 scan_log_claim_attempt(int32 connection_id);

/* Return whether version 0.1.0 made the connection's last successful scan. */
extern bool scan_log_is_from_first_release(int32 connection_id);

#endif
