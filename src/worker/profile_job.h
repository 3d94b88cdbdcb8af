/*
 * profile_job.h
 *		Running a job of the kind "profile": profiles and quality checks in the background.
 */
#ifndef CATALOG_PROFILE_JOB_H
#define CATALOG_PROFILE_JOB_H

#include "worker/job_kind.h"

extern void profile_job_run(const JobTask *task);

#endif
