/*
 * profiler.h
 *		Profiles and checks in the background.
 */
#ifndef CATALOG_PROFILER_H
#define CATALOG_PROFILER_H

typedef enum Backlog
{
	BACKLOG_NONE,
	BACKLOG_IN_HAND,  /* a worker is to run it, though that may be just ending */
	BACKLOG_UNSTAFFED /* no worker was started for it */
} Backlog;

/* Within a step: see what is queued, and start workers for it if that is allowed. */
extern Backlog profiler_review(bool may_start);

/* Run what is queued in this process, between two steps. */
extern void profiler_run(void);

#endif
