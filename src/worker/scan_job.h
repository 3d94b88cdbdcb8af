/*
 * scan_job.h
 *		The function of the job kind "scan": one connection's scan in the background.
 */
#ifndef CATALOG_SCAN_JOB_H
#define CATALOG_SCAN_JOB_H

#include "worker/job_kind.h"

extern void scan_job_run(const JobTask *task);

#endif
