/*
 * log.h
 *		The rows that record scans, from the attempt to the outcome.
 */
#ifndef CATALOG_SCAN_LOG_H
#define CATALOG_SCAN_LOG_H

#include "scan/report.h"

typedef struct Outcome
{
	const char *error;	  /* NULL for a scan that was written */
	const Report *report; /* NULL for one that was not */
	int64 read_ms;		  /* negative if it never came to that */
	int64 write_ms;
} Outcome;

/* The caller holds the connection's LOCK_SCANNING for all of these. */
extern int64 scan_log_attempt(int32 connection_id, int32 revision, TimestampTz started_at);
extern void scan_log_finish(int64 scan_id, const Outcome *outcome);

/* The connection's attempt that has no outcome yet, or 0. */
extern int64 scan_log_open_attempt(int32 connection_id);

#endif
