/*
 * column_text.c
 *		Reading the text columns of a Lookup's current row as spans.
 */
#include "postgres.h"

#include "utils/array.h"

#include "base/compat.h"
#include "search/column_text.h"

TextSpan
column_text(const Lookup *row, int column)
{
	const text *value;

	if (row->nulls[column])
		return (TextSpan){0};
	value = DatumGetTextPP(row->values[column]);
	return (TextSpan){VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value)};
}

TextSpan *
column_text_array(const Lookup *row, int column, int *count)
{
	ArrayType *array;
	const bits8 *present;
	const char *at;
	TextSpan *texts;

	Assert(!row->nulls[column]);
	array = DatumGetArrayTypeP(row->values[column]);
	Assert(ARR_ELEMTYPE(array) == TEXTOID);
	present = ARR_NULLBITMAP(array);
	at = array_data(array);
	*count = ARR_NDIM(array) == 0 ? 0 : ARR_DIMS(array)[0];
	texts = palloc0(*count * sizeof(TextSpan));
	for (int i = 0; i < *count; i++)
	{
		if (present != NULL && (present[i / 8] & (1 << (i % 8))) == 0)
			continue;
		Assert(at + VARSIZE_ANY(at) <= (const char *) array + VARSIZE(array));
		texts[i] = (TextSpan){VARDATA_ANY(at), (int) VARSIZE_ANY_EXHDR(at)};
		at += INTALIGN(VARSIZE_ANY(at));
	}
	return texts;
}
