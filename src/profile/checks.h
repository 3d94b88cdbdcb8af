/*
 * checks.h
 *		Running the quality rules of a table at its source, and storing the results.
 *
 * A rule is a condition that each row should meet, such as "price > 0". It belongs to a data
 * product, which is a named group of datasets. A check counts the rows that break the rule.
 */
#ifndef CATALOG_CHECKS_H
#define CATALOG_CHECKS_H

#include "profile/profile_target.h"

typedef struct CheckRun CheckRun;

/* Return a CheckRun for each ProfileTarget, with any rules that data products have on it. */
extern List *checks_load(const List *targets);

/* Connect, run the rules and disconnect. Any error but a cancel is recorded in the run. */
extern void checks_evaluate(CheckRun *run);

/*
 * Store these CheckRuns, and raise or resolve incidents. Returns the ids of the stored runs as
 * a JSON array.
 */
extern Jsonb *checks_store(const List *runs);

#endif
