/*
 * sorted_set.c
 *		Sets of strings, as lists that are sorted by strcmp and have no duplicates.
 */
#include "postgres.h"

#include "base/sorted_set.h"

static int
compare_cells(const ListCell *left, const ListCell *right)
{
	return strcmp(lfirst(left), lfirst(right));
}

List *
sorted_set(List *strings)
{
	int kept = 0;

	list_sort(strings, compare_cells);
	for (int i = 0; i < list_length(strings); i++)
	{
		if (kept == 0 || strcmp(list_nth(strings, kept - 1), list_nth(strings, i)) != 0)
			lfirst(list_nth_cell(strings, kept++)) = list_nth(strings, i);
	}
	return list_truncate(strings, kept);
}

static int
compare_with_cell(const void *string, const void *cell)
{
	return strcmp(string, lfirst((const ListCell *) cell));
}

bool
sorted_set_has(const List *set, const char *string)
{
	return set != NIL &&
		   bsearch(string, set->elements, set->length, sizeof(ListCell), compare_with_cell) != NULL;
}
