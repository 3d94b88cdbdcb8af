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

/* Return whether a foreign key points at exactly these columns, which are a JSON array. */
extern bool key_has_dependents(const char *dataset, Jsonb *columns);

#endif
