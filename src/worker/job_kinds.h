/*
 * job_kinds.h
 *		The table of job kinds.
 */
#ifndef CATALOG_JOB_KINDS_H
#define CATALOG_JOB_KINDS_H

#include "worker/job_kind.h"

/* The table ends with a NULL name. */
extern const JobKind job_kinds[];

/* Raises an error if there is no such kind. */
extern const JobKind *job_kind_named(const char *name);

#endif
