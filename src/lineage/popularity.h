/*
 * popularity.h
 *		Counting how often calls read each dataset, and who made those calls.
 */
#ifndef CATALOG_POPULARITY_H
#define CATALOG_POPULARITY_H

#include "db/lookup.h"
#include "json/jsonb_build.h"

/*
 * Count one read.  Returns true if the count for that day and reader has reached a power of two,
 * including 1, which is when the dataset's popularity is worth indexing again.
 */
extern bool popularity_count(const char *dataset_ref, const char *reader, TimestampTz at);

/* Return how many calls read a dataset in the last 30 days. */
extern int64 popularity_of(const char *dataset_ref);

/* Add an array of those who read any of these datasets in the last 30 days, the latest first. */
extern void popularity_build_readers(JsonbBuilder *out, const char *key, const List *dataset_refs);

/* The same as popularity_of, for many datasets through one Lookup, which the caller closes. */
extern void popularity_lookup_init(Lookup *uses);
extern int64 popularity_in(Lookup *uses, Datum dataset_ref);

/* Delete at most "limit" counts that are older than 30 days, and return how many. */
extern int64 popularity_expire(int limit);

#endif
