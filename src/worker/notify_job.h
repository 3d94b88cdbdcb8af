/*
 * notify_job.h
 *		The job kind "notify": posting the events of all the notifiers of a database.
 */
#ifndef CATALOG_NOTIFY_JOB_H
#define CATALOG_NOTIFY_JOB_H

#include "worker/job_kind.h"

extern const JobPolicy notify_policy;
extern void notify_job_run(const JobTask *task);

#endif
