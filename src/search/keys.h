/*
 * keys.h
 *		Growing arrays of search entries' keys.
 *
 * A dataset's key is its id.  The key of a definition or page is its id negated.
 */
#ifndef CATALOG_KEYS_H
#define CATALOG_KEYS_H

#include "nodes/pg_list.h"

typedef struct Keys
{
	int64 *items;
	int64 count;
	int64 capacity;
} Keys;

/* Make an empty array.  It stays in the current memory context, wherever it later grows. */
extern Keys keys_begin(void);
extern void keys_add(Keys *keys, int64 key);

/* Convert from and to a bigint[] without nulls. */
extern void keys_add_array(Keys *keys, Datum array);
extern Datum keys_to_array(const Keys *keys);

/* Sort the keys in ascending order, and remove duplicates. */
extern void keys_sort(Keys *keys);

/* Return whether a sorted array has this key. */
extern bool keys_have(const Keys *keys, int64 key);

/* Return whether the keys are as keys_sort leaves them.  This is for assertions. */
static inline bool
keys_are_sorted(const Keys *keys)
{
	for (int64 i = 1; i < keys->count; i++)
	{
		if (keys->items[i - 1] >= keys->items[i])
			return false;
	}
	return true;
}

/* Add the keys of the datasets, definitions and pages that have these stored references. */
extern void keys_add_refs(Keys *keys, const List *refs);

/* Add the key of every entry. */
extern void keys_add_all(Keys *keys);

/*
 * Add the keys of the entries that link to this glossary term or domain.  They are indexed under
 * its names, so they must be indexed again when it changes.
 */
extern void keys_add_members(Keys *keys, int64 definition_key);

#endif
