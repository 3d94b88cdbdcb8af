/*
 * sorted_set.h
 *		Lists of strings, sorted by their bytes and without repeats.
 */
#ifndef CATALOG_SORTED_SET_H
#define CATALOG_SORTED_SET_H

#include "nodes/pg_list.h"

/* It uses the given list up. */
extern List *sorted_set(List *strings);
extern bool sorted_set_has(const List *set, const char *string);

#endif
