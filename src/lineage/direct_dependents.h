/*
 * direct_dependents.h
 *		Whether anything depends directly on a dataset, a column or a key.
 *
 * This is the first step of impact analysis (dependents.h), and cheap enough for each change that a
 * scan finds.  It reads with the active snapshot, and checks no access.
 */
#ifndef CATALOG_DIRECT_DEPENDENTS_H
#define CATALOG_DIRECT_DEPENDENTS_H

#include "utils/jsonb.h"

/*
 * A NULL column stands for the whole dataset.  What reads a dataset, without our knowing which of
 * its columns, counts for each of them.  A removed dataset does not count.
 */
extern bool has_dependents(const char *dataset, const char *column);

/*
 * For many calls of has_dependents with one snapshot.  Most datasets have no dependents, and a
 * finder keeps the indexes open by which it tells that.  It lives in the current memory context.
 */
typedef struct DependentFinder DependentFinder;

extern DependentFinder *dependent_finder_begin(void);
extern bool dependent_finder_finds(DependentFinder *finder, const char *dataset,
								   const char *column);
extern void dependent_finder_end(DependentFinder *finder);

/* Return whether a foreign key points at exactly these columns, which are a JSON array. */
extern bool key_has_dependents(const char *dataset, Jsonb *columns);

#endif
