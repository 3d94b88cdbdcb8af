/*
 * jobs.h
 *		Long work of any kind, as catalog.jobs shows it.
 *
 * A process runs one job at a time, and reports how far it has come with
 * progress_job() (jobs/progress.h); a scan inside a job does so by itself.
 * Others see that at once, even if the job's row is not committed yet.
 *
 * A job lives from jobs_start until it is finished, its process ends, or a
 * transaction of that process aborts.  One that was committed as running and
 * no longer lives counts as failed.
 *
 * These run as the extension's owner (see db/sql.h) and check no right.
 */
#ifndef CATALOG_JOBS_H
#define CATALOG_JOBS_H

#include "utils/jsonb.h"

/*
 * Record the caller's request.  The kind has at most 8 bytes: "scan", "import".
 * The target (a reference, or a connection's name) and the options may be NULL.
 * The options are dumped, so they must hold no secret.
 */
extern int64 jobs_queue(const char *kind, const char *target, Jsonb *options);

/* Run it in this process.  False if it is no longer queued. */
extern bool jobs_start(int64 id);

/* Both at once.  Inside another job it gives 0, and the work counts as that job's. */
extern int64 jobs_begin(const char *kind, const char *target);

/* Be told, once, when work that calls jobs_begin joins this process's job. */
typedef void (*JobJoin)(void *argument, const char *target);
extern void jobs_await_join(JobJoin callback, void *argument);

/* For a job that was begun before its work had been checked. */
extern void jobs_set_target(int64 id, const char *target);
extern void jobs_withdraw(int64 id);

/* The job that this process runs, or 0. */
extern int64 jobs_current(void);

/* These do nothing for 0, or for a job that has ended.  The result may be NULL. */
extern void jobs_succeed(int64 id, Jsonb *result);
extern void jobs_fail(int64 id, const char *error);

/* For the scheduler: record the dead as failed, and forget the old.  True if there are more. */
extern bool jobs_expire(void);

#endif
