/*
 * popularity.h
 *		Counting how often calls read each dataset, and who made those calls.
 *
 * A call is one recorded SQL statement.  Its "reader" is the name of the user who ran it.
 */
#ifndef CATALOG_POPULARITY_H
#define CATALOG_POPULARITY_H

#include "db/lookup.h"
#include "json/jsonb_build.h"

/*
 * Count one read of a dataset.  Returns true if the search index, which ranks by popularity,
 * should be updated.  To keep such updates rare, that is only when this reader's count for the
 * day becomes 1, 2, 4, 8 and so on.
 */
extern bool popularity_count(const char *dataset_ref, const char *reader, TimestampTz at);

/* Return how many calls read a dataset in the last 30 days. */
extern int64 popularity_of(const char *dataset_ref);

/* Add an array of those who read any of these datasets in the last 30 days, the latest first. */
extern void popularity_build_readers(JsonbBuilder *out, const char *key, const List *dataset_refs);

/*
 * The same as popularity_of, but faster for many datasets.  Prepare a Lookup once, call
 * popularity_in for each dataset, and then call lookup_close.
 */
extern void popularity_lookup_init(Lookup *uses);
extern int64 popularity_in(Lookup *uses, Datum dataset_ref);

/* Delete at most "limit" counts that are older than 30 days, and return how many. */
extern int64 popularity_expire(int limit);

#endif
