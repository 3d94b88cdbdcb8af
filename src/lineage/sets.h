/*
 * sets.h
 *		Lists of strings, sorted by their bytes and without repeats.
 */
#ifndef CATALOG_SETS_H
#define CATALOG_SETS_H

#include "nodes/pg_list.h"

/* It uses the given list up. */
extern List *sorted_set(List *strings);
extern bool sorted_set_has(const List *set, const char *string);

#endif
