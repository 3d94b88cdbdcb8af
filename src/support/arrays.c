/*
 * arrays.c
 *		Between C arrays and SQL arrays.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "support/arrays.h"

Datum
text_array(const char *const *strings, int count)
{
	Datum *values = palloc(count * sizeof(Datum));
	bool *nulls = palloc(count * sizeof(bool));
	int lower_bound = 1;

	for (int i = 0; i < count; i++)
	{
		nulls[i] = strings[i] == NULL;
		values[i] = nulls[i] ? (Datum) 0 : CStringGetTextDatum(strings[i]);
	}
	return PointerGetDatum(construct_md_array(values, nulls, 1, &count, &lower_bound, TEXTOID, -1,
											  false, TYPALIGN_INT));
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

Datum
bool_array(const bool *values, int count)
{
	Datum *datums = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		datums[i] = BoolGetDatum(values[i]);
	return PointerGetDatum(construct_array(datums, count, BOOLOID, 1, true, TYPALIGN_CHAR));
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
