/*
 * scan_policy.h
 *		The policy for scans, which run on a schedule and are retried with backoff.
 */
#ifndef CATALOG_SCAN_POLICY_H
#define CATALOG_SCAN_POLICY_H

#include "worker/job_kind.h"

/* A task's assignment is a connection, whose LOCK_SCANNING the kind's function finds held. */
extern const JobPolicy scan_policy;

#endif
