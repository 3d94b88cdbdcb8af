/*
 * keys.h
 *		Lists of entries' keys.
 *
 * An entry is what a search can find.  A dataset's key is its id, and that of a
 * definition or page is its id negated.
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

/* It lives, and grows, in the current memory context. */
extern Keys keys_begin(void);
extern void keys_add(Keys *keys, int64 key);

/* From and to a bigint[] without nulls. */
extern void keys_add_array(Keys *keys, Datum array);
extern Datum keys_to_array(const Keys *keys);

/* Ascending, and each once, as keys_have needs them. */
extern void keys_sort(Keys *keys);
extern bool keys_have(const Keys *keys, int64 key);

/* Add the key of a dataset, definition or page by its stored reference, if it is there. */
extern void keys_add_refs(Keys *keys, const List *refs);

/* Add every entry. */
extern void keys_add_all(Keys *keys);

/* Add the entries that carry this term or domain, whose words are then theirs too. */
extern void keys_add_members(Keys *keys, int64 definition_key);

#endif
