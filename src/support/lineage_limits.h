/*
 * lineage_limits.h
 *		The stated limits of lineage and calls.
 */
#ifndef CATALOG_LINEAGE_LIMITS_H
#define CATALOG_LINEAGE_LIMITS_H

#include "support/limits.h"

#define MAX_WALKED_EDGES 100000
#define MAX_DEPENDENTS 10000
#define MAX_LISTED_READERS 100
#define MAX_RECORDED_EDGES 100000
#define MAX_EVENT_DATASETS 10000
#define MAX_RESULT_ROWS 100000
#define MAX_RESULT_BYTES (16 * MEBIBYTE)

#endif
