/*
 * arrays.c
 *		Converting between C arrays or lists and SQL arrays.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "base/limits.h"
#include "db/arrays.h"

/*
 * Allocate a zeroed, one-dimensional array.  Its data is its last "data_bytes" bytes.  With
 * "has_nulls", it has a null bitmap in which every element starts as null.
 */
static ArrayType *
blank_array(Oid type, int count, size_t data_bytes, bool has_nulls)
{
	size_t header = has_nulls ? ARR_OVERHEAD_WITHNULLS(1, count) : ARR_OVERHEAD_NONULLS(1);
	ArrayType *array;

	if (count == 0)
		return construct_empty_array(type);
	if (!AllocSizeIsValid(header + data_bytes))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("array size exceeds the maximum allowed (%d)", (int) MaxAllocSize));

	array = palloc0(header + data_bytes);
	SET_VARSIZE(array, header + data_bytes);
	array->ndim = 1;
	array->dataoffset = has_nulls ? (int32) header : 0;
	array->elemtype = type;
	ARR_DIMS(array)[0] = count;
	ARR_LBOUND(array)[0] = 1;
	return array;
}

/*
 * The array is laid out by hand.  construct_md_array would need a text copy of each string
 * first, and a scan has millions of them.
 */
Datum
text_array(const char *const *strings, int count)
{
	size_t *lengths = palloc(count * sizeof(size_t));
	size_t data_bytes = 0;
	bool has_nulls = false;
	ArrayType *array;
	char *element;

	for (int i = 0; i < count; i++)
	{
		if (strings[i] == NULL)
			has_nulls = true;
		else
		{
			lengths[i] = strlen(strings[i]);
			data_bytes += INTALIGN(VARHDRSZ + lengths[i]);
		}
	}

	array = blank_array(TEXTOID, count, data_bytes, has_nulls);
	element = (char *) array + VARSIZE(array) - data_bytes;
	for (int i = 0; i < count; i++)
	{
		if (strings[i] == NULL)
			continue;
		if (has_nulls)
			ARR_NULLBITMAP(array)[i / BITS_PER_BYTE] |= 1 << (i % BITS_PER_BYTE);
		SET_VARSIZE(element, VARHDRSZ + lengths[i]);
		memcpy(VARDATA(element), strings[i], lengths[i]);
		element += INTALIGN(VARHDRSZ + lengths[i]);
	}
	Assert(element == (char *) array + VARSIZE(array));
	return PointerGetDatum(array);
}

Datum
text_array_of_list(const List *strings)
{
	const char **elements = palloc(list_length(strings) * sizeof(char *));

	for (int i = 0; i < list_length(strings); i++)
		elements[i] = list_nth(strings, i);
	return text_array(elements, list_length(strings));
}

const char **
text_array_elements(Datum array, int *count)
{
	Datum *values;
	bool *nulls;
	const char **strings;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &values, &nulls,
					  count);
	strings = palloc(*count * sizeof(char *));
	for (int i = 0; i < *count; i++)
		strings[i] = nulls[i] ? NULL : TextDatumGetCString(values[i]);
	return strings;
}

bool
text_array_has(Datum array, const char *string)
{
	ArrayType *elements = DatumGetArrayTypeP(array);
	const char *end = (char *) elements + VARSIZE(elements);
	size_t length = strlen(string);

	Assert(ARR_ELEMTYPE(elements) == TEXTOID);
	/* Null elements take no space in the data, so the null bitmap can be ignored. */
	for (char *at = array_data(elements); at < end; at += INTALIGN(VARSIZE_ANY(at)))
	{
		if (VARSIZE_ANY_EXHDR(at) == length && memcmp(VARDATA_ANY(at), string, length) == 0)
			return true;
	}
	return false;
}

Datum
bool_array(const bool *values, int count)
{
	ArrayType *array = blank_array(BOOLOID, count, count, false);

	memcpy((char *) array + VARSIZE(array) - count, values, count);
	return PointerGetDatum(array);
}

bool *
bool_array_elements(Datum array)
{
	Datum *datums;
	bool *values;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), BOOLOID, 1, true, TYPALIGN_CHAR, &datums, NULL,
					  &count);
	values = palloc(count * sizeof(bool));
	for (int i = 0; i < count; i++)
		values[i] = DatumGetBool(datums[i]);
	return values;
}

Datum
int4_array_of_list(const List *integers)
{
	Datum *datums = palloc(list_length(integers) * sizeof(Datum));

	for (int i = 0; i < list_length(integers); i++)
		datums[i] = Int32GetDatum(list_nth_int(integers, i));
	return PointerGetDatum(
		construct_array(datums, list_length(integers), INT4OID, 4, true, TYPALIGN_INT));
}

bool
int4_array_overlaps(Datum array, const List *integers)
{
	Datum *values;
	bool *nulls;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), INT4OID, 4, true, TYPALIGN_INT, &values, &nulls,
					  &count);
	for (int i = 0; i < count; i++)
	{
		if (!nulls[i] && list_member_int(integers, DatumGetInt32(values[i])))
			return true;
	}
	return false;
}

void
ref_list_require_storable(const List *refs, const char *what)
{
	size_t bytes = ARR_OVERHEAD_NONULLS(1);

	for (int i = 0; i < list_length(refs); i++)
		bytes += INTALIGN(VARHDRSZ + strlen(list_nth(refs, i)));
	if (bytes > MAX_REF_LIST_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the references of %s are larger than %d MiB together", what,
					   MAX_REF_LIST_BYTES / MEBIBYTE));
}

Datum
stored_ref_array(const List *refs, const char *what)
{
	ref_list_require_storable(refs, what);
	return text_array_of_list(refs);
}
