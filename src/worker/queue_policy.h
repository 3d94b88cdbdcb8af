/*
 * queue_policy.h
 *		The policy for jobs that wait in catalog_store.job, and are never retried.
 */
#ifndef CATALOG_QUEUE_POLICY_H
#define CATALOG_QUEUE_POLICY_H

#include "worker/job_kind.h"

/*
 * With this policy, the job is already marked running when the kind's function is called. The
 * function must end it with jobs_succeed() or jobs_fail().
 */
extern const JobPolicy queue_policy;

#endif
