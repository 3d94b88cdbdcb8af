/*
 * sorted_set.h
 *		Sets of strings, as lists that are sorted by strcmp and have no duplicates.
 */
#ifndef CATALOG_SORTED_SET_H
#define CATALOG_SORTED_SET_H

#include "nodes/pg_list.h"

/* Sort a list and remove its duplicates, in place.  Use only the returned list afterwards. */
extern List *sorted_set(List *strings);
extern bool sorted_set_has(const List *set, const char *string);

#endif
