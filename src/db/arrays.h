/*
 * arrays.h
 *		Between C arrays and SQL arrays.
 */
#ifndef CATALOG_ARRAYS_H
#define CATALOG_ARRAYS_H

#include "nodes/pg_list.h"
#include "utils/array.h"

/* ARR_DATA_PTR, which mixes signs in a way that -Wextra refuses. */
static inline char *
array_data(ArrayType *array)
{
	return (char *) array + (ARR_HASNULL(array) ? (size_t) array->dataoffset
												: ARR_OVERHEAD_NONULLS(ARR_NDIM(array)));
}

/* A NULL string is a null element, in both directions. */
extern Datum text_array(const char *const *strings, int count);
extern Datum text_array_of_list(const List *strings);
extern const char **text_array_elements(Datum array, int *count);

/* Without unpacking it. */
extern bool text_array_has(Datum array, const char *string);

extern Datum bool_array(const bool *values, int count);
extern bool *bool_array_elements(Datum array);

extern Datum int4_array_of_list(const List *integers);
extern bool int4_array_overlaps(Datum array, const List *integers);

#endif
