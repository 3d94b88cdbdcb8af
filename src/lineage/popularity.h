/*
 * popularity.h
 *		How often calls read each dataset, and who made them.
 */
#ifndef CATALOG_POPULARITY_H
#define CATALOG_POPULARITY_H

#include "db/lookup.h"
#include "json/jsonb_build.h"

/* Returns whether the count of that day and reader has doubled, or is new. */
extern bool popularity_count(const char *dataset_ref, const char *reader, TimestampTz at);

/* These cover the last 30 days.  The readers come as an array, the latest first. */
extern int64 popularity_of(const char *dataset_ref);
extern void popularity_build_readers(Builder *out, const char *key, const List *dataset_refs);

/* popularity_of for many datasets, each as a value of mcp_ref.  The caller closes the probe. */
extern void popularity_lookup_init(Lookup *uses);
extern int64 popularity_in(Lookup *uses, Datum dataset_ref);

/* Delete at most so many counts that are older, and return how many. */
extern int64 popularity_expire(int limit);

#endif
