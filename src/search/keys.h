/*
 * keys.h
 *		Growable arrays of the keys that identify search entries.
 *
 * A dataset's key is its id.  The key of a definition or page is its id negated.
 */
#ifndef CATALOG_KEYS_H
#define CATALOG_KEYS_H

#include "nodes/pg_list.h"

typedef struct EntryKeys
{
	int64 *items;
	int64 count;
	int64 capacity;
} EntryKeys;

/* Make an empty array. All its memory, even as it grows, is in the current context. */
extern EntryKeys keys_begin(void);
extern void keys_add(EntryKeys *keys, int64 key);

/* Convert from and to a bigint[] without nulls. */
extern void keys_add_array(EntryKeys *keys, Datum array);
extern Datum keys_to_array(const EntryKeys *keys);

/* Sort the keys in ascending order, and remove duplicates. */
extern void keys_sort(EntryKeys *keys);

/* Return whether a sorted array has this key. */
extern bool keys_have(const EntryKeys *keys, int64 key);

/* Return whether the keys are as keys_sort leaves them.  This is for assertions. */
static inline bool
keys_are_sorted(const EntryKeys *keys)
{
	for (int64 i = 1; i < keys->count; i++)
	{
		if (keys->items[i - 1] >= keys->items[i])
			return false;
	}
	return true;
}

/* Add the keys of the datasets, definitions and pages that have these stored references. */
extern void keys_add_refs(EntryKeys *keys, const List *refs);

/* Add the key of every entry. */
extern void keys_add_all(EntryKeys *keys);

/*
 * Add the keys of the entries that link to this glossary term or domain.  They are indexed under
 * its names, so they must be indexed again when it changes.
 */
extern void keys_add_members(EntryKeys *keys, int64 definition_key);

#endif
