/*
 * scan_policy.h
 *		The policy for scans, which run on a schedule and are retried with backoff.
 */
#ifndef CATALOG_SCAN_POLICY_H
#define CATALOG_SCAN_POLICY_H

#include "worker/job_kind.h"

/*
 * With this policy, a task's assignment is a connection's id. The process holds that connection's
 * LOCK_SCANNING when the kind's function is called.
 */
extern const JobPolicy scan_policy;

#endif
