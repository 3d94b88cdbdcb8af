/*
 * arrays.h
 *		Converting between C arrays or lists and SQL arrays.
 */
#ifndef CATALOG_ARRAYS_H
#define CATALOG_ARRAYS_H

#include "nodes/pg_list.h"
#include "utils/array.h"

/* Return an array's data, as ARR_DATA_PTR does.  That macro draws a warning from -Wextra. */
static inline char *
array_data(ArrayType *array)
{
	return (char *) array + (ARR_HASNULL(array) ? (size_t) array->dataoffset
												: ARR_OVERHEAD_NONULLS(ARR_NDIM(array)));
}

/* Convert to and from a text[].  A NULL string is a null element. */
extern Datum text_array(const char *const *strings, int count);
extern Datum text_array_of_list(const List *strings);
extern const char **text_array_elements(Datum array, int *count);

/* Raise an error if a list of references is too large for one column.  "what" names the list. */
extern void ref_list_require_storable(const List *refs, const char *what);

/* Like text_array_of_list, with that check. */
extern Datum stored_ref_array(const List *refs, const char *what);

/* Return whether a text[] has this string, without deconstructing the array. */
extern bool text_array_has(Datum array, const char *string);

/* Convert to and from a boolean[] without nulls. */
extern Datum bool_array(const bool *values, int count);
extern bool *bool_array_elements(Datum array);

extern Datum int4_array_of_list(const List *integers);

/* Return whether an integer[] has any member of a list of integers. */
extern bool int4_array_overlaps(Datum array, const List *integers);

#endif
