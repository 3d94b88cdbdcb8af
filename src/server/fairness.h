/*
 * fairness.h
 *		The rules by which queues and roles share the executors.
 */
#ifndef CATALOG_FAIRNESS_H
#define CATALOG_FAIRNESS_H

#include "server/slots.h"

/*
 * Return how many more executors "a" has than "b", counting those that are promised. This compares
 * their roles, or their tokens if the role is the same.
 */
extern int fairness_lead(const ExecutorTable *table, Sender a, Sender b, TimestampTz now);

/* Return the slot of an idle executor that may be put to this use, or -1. */
extern int fairness_find_idle(const ExecutorTable *table, ExecutorUse use, TimestampTz now);

/*
 * For a request that finds no idle executor, return the slot whose request should be displaced in
 * its favour, and set *reason. Return -1 if there is none. "was_locked" says that the waiting
 * request has itself been displaced while it waited for a lock.
 */
extern int fairness_find_displaced(const ExecutorTable *table, ExecutorUse use, bool was_locked,
								   TimestampTz now, StopReason *reason);

#endif
