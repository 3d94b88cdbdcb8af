/*
 * ranges.h
 *		The datasets that a caller may see, as ranges in the order of their references.
 */
#ifndef CATALOG_RANGES_H
#define CATALOG_RANGES_H

#include "authz/caller.h"

typedef struct DatasetRanges DatasetRanges;

/* The result is valid for as long as the caller's rights. */
extern const DatasetRanges *dataset_ranges_of(const Caller *caller);

/*
 * For a hidden dataset or column, return a text after it (or before it, going backward) such that
 * every reference in between is hidden too.  Going forward, this works for a space as well.  NULL
 * means that nothing can be skipped.
 */
extern const char *dataset_ranges_skip(const DatasetRanges *ranges, const char *ref, bool backward);

#endif
