/*
 * progress.h
 *		Showing other sessions how far a scan or a job has come, before it commits.
 */
#ifndef CATALOG_PROGRESS_H
#define CATALOG_PROGRESS_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

typedef enum ScanPhase
{
	PHASE_READING = 1,
	PHASE_WRITING,
	PHASE_DESCRIBING
} ScanPhase;

/*
 * Show this process in catalog.scan_progress.  With "notify", a long scan also sends
 * its client a NOTICE every two seconds.  The name must last until progress_scan_end().
 */
extern void progress_scan_begin(int32 connection_id, const char *name, TimestampTz started_at,
								bool notify);
extern void progress_scan_end(void);

/* Start a phase of "total" datasets (negative if unknown).  Does nothing outside a scan. */
extern void progress_scan_phase(ScanPhase phase, int64 total);

/* Count one more dataset in this phase.  Does nothing outside a scan. */
extern void progress_scan_count(void);

/* Note that the source sent data, so the scan is not stalled.  Does nothing outside a scan. */
extern void progress_scan_received(void);

/* Return when the process last had data from its source, or 0 if it is not listing a source. */
extern TimestampTz progress_silent_since(int pid);

typedef struct JobProgress
{
	int64 done;
	int64 total; /* negative if unknown */
} JobProgress;

/* Report how far this process's job has come.  Does nothing outside a job. */
extern void progress_job(int64 done, int64 total);

/* Only jobs/jobs.c calls these three. */
extern void progress_job_begin(int64 id, const char *kind, Oid role, TimestampTz started_at);
extern void progress_job_end(void);
extern JobProgress progress_of_own_job(void);

/* What a process reports about its job. */
typedef struct RunningJob
{
	int64 id;
	int64 kind_hash; /* see progress_kind_hash() */
	Oid role;		 /* the caller in the job's process */
	TimestampTz started_at;
	JobProgress progress;
} RunningJob;

/* Return the RunningJobs of this database, as of the transaction's pg_stat_activity snapshot. */
extern List *progress_running_jobs(void);

/* A progress slot holds one integer, so it identifies a job kind by this hash of its name. */
extern int64 progress_kind_hash(const char *kind);

#endif
