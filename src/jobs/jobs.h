/*
 * jobs.h
 *		Recording jobs: the long work that the view catalog.jobs shows.
 *
 * A process runs one job at a time, and reports how far it has come with progress_job()
 * (jobs/progress.h); a scan inside a job reports without being asked. Other sessions see the
 * progress at once, even if the job's row is not committed yet.
 *
 * A job runs from jobs_start() until it is finished, its process ends, or a
 * transaction of that process aborts.  A job that was committed as running and
 * stops without an outcome counts as failed.  While it runs, catalog_cancel_job()
 * can raise a query cancel in its process.
 *
 * The caller runs as the extension's owner (see db/sql.h); nothing here checks a
 * right.  worker/job_kinds.c lists the kinds of job, and runs those that are queued.
 */
#ifndef CATALOG_JOBS_H
#define CATALOG_JOBS_H

#include "utils/jsonb.h"

/*
 * Queue a job for the caller, and return its id.  The target (a reference, or a
 * connection's name) and the options may be NULL.  The options are stored and
 * dumped, so they must hold no secret.
 */
extern int64 jobs_queue(const char *kind, const char *target, Jsonb *options);

/* Start a queued job in this process.  The caller has just queued it, or has locked its row. */
extern void jobs_start(int64 id);

/*
 * Queue a job and start it at once.  Inside another job this returns 0, and the work
 * counts as that job's.
 */
extern int64 jobs_begin(const char *kind, const char *target);

/*
 * Register a callback for the next jobs_begin() that is called inside this process's job. It
 * receives that call's target. The HTTP server uses this to learn that an import has accepted its
 * arguments (see server/background.c).
 */
typedef void (*JobBeginCallback)(void *argument, const char *target);
extern void jobs_on_nested_begin(JobBeginCallback callback, void *argument);

/*
 * These are for a job that was begun before its arguments were checked. Store its target once that
 * is known, or delete the job if the arguments were refused.
 */
extern void jobs_set_target(int64 id, const char *target);
extern void jobs_delete(int64 id);

/* Return the job that this process runs, or 0. */
extern int64 jobs_current(void);

/* Record a job's outcome, unless the id is 0 or the job has ended.  The result may be NULL. */
extern void jobs_succeed(int64 id, Jsonb *result);
extern void jobs_fail(int64 id, const char *error);

/*
 * Stop running this process's job, if it has one, without recording an outcome.
 * Others see it as running until the current transaction ends.
 */
extern void jobs_release(void);

/*
 * Record interrupted jobs as failed, and delete a batch of those that are past
 * catalog.history_retention.  Returns true if more may be left.
 */
extern bool jobs_expire(void);

#endif
