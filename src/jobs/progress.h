/*
 * progress.h
 *		How far a scan or a job has come, visible to other sessions before it commits.
 */
#ifndef CATALOG_PROGRESS_H
#define CATALOG_PROGRESS_H

#include "datatype/timestamp.h"

typedef enum ScanPhase
{
	PHASE_READING = 1,
	PHASE_WRITING,
	PHASE_DESCRIBING
} ScanPhase;

/* With "notify", a scan that takes long also sends its client a NOTICE now and then. */
extern void progress_begin(int32 connection_id, const char *name, TimestampTz started_at,
						   bool notify);
extern void progress_end(void);

/* These do nothing outside a scan. */
extern void progress_phase(ScanPhase phase, int64 total); /* a negative total is unknown */
extern void progress_count(void);						  /* one more dataset in this phase */
extern void progress_heard(void);						  /* the source sent something useful */
extern void progress_waiting(void);						  /* call while waiting on a source */

/* Since when that process has waited on its source in vain, or 0 if it is not reading. */
extern TimestampTz progress_silent_since(int pid);

typedef struct JobProgress
{
	int64 done;
	int64 total; /* negative if unknown */
} JobProgress;

/* This does nothing outside a job. */
extern void progress_job(int64 done, int64 total);

/* For jobs/jobs.c. */
extern void progress_job_begin(int64 id, const char *kind, Oid role, TimestampTz started_at);
extern void progress_job_end(void);
extern JobProgress progress_of_own_job(void);

#endif
