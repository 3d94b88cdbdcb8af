/*
 * packed.c
 *		Converting a dataset's columns to and from the four parallel arrays in its row.
 */
#include "postgres.h"

#include "scan/packed.h"

PackedColumns
columns_pack(const SourceColumn *columns, int count)
{
	const char **names = palloc(count * sizeof(char *));
	const char **types = palloc(count * sizeof(char *));
	const char **comments = palloc(count * sizeof(char *));
	bool *nullable = palloc(count * sizeof(bool));

	for (int i = 0; i < count; i++)
	{
		names[i] = columns[i].name;
		types[i] = columns[i].type;
		nullable[i] = columns[i].nullable;
		comments[i] = columns[i].comment;
	}
	return (PackedColumns){arg_texts(names, count), arg_texts(types, count),
						   arg_datum(BOOLARRAYOID, bool_array(nullable, count)),
						   arg_texts(comments, count)};
}

const SourceColumn *
columns_unpack(SqlRow row, int first, int *count)
{
	const char **names = text_array_elements(row_datum(row, first), count);
	const char **types = text_array_elements(row_datum(row, first + 1), count);
	const bool *nullable = bool_array_elements(row_datum(row, first + 2));
	const char **comments = text_array_elements(row_datum(row, first + 3), count);
	SourceColumn *columns = palloc(*count * sizeof(SourceColumn));

	for (int i = 0; i < *count; i++)
		columns[i] = (SourceColumn){names[i], types[i], comments[i], nullable[i], 0};
	return columns;
}

SqlArg
column_numbers_pack(const SourceColumn *columns, int count)
{
	Datum *numbers;

	if (count == 0 || columns[0].number == 0)
		return arg_null(INT2ARRAYOID);

	/* The numbers ascend, so there is no gap if the last one is the count. */
	if (columns[count - 1].number == count)
		count = 0;
	numbers = palloc(count * sizeof(Datum));
	for (int i = 0; i < count; i++)
		numbers[i] = Int16GetDatum(columns[i].number);
	return arg_datum(INT2ARRAYOID,
					 PointerGetDatum(construct_array(numbers, count, INT2OID, sizeof(int16), true,
													 TYPALIGN_SHORT)));
}

const SourceColumn *
numbered_columns_unpack(SqlRow row, int first, int numbers_at, int *count)
{
	SourceColumn *columns = unconstify(SourceColumn *, columns_unpack(row, first, count));
	Datum *numbers;
	int stored;

	if (row_is_null(row, numbers_at))
		return columns;
	deconstruct_array(DatumGetArrayTypeP(row_datum(row, numbers_at)), INT2OID, sizeof(int16), true,
					  TYPALIGN_SHORT, &numbers, NULL, &stored);
	for (int i = 0; i < *count; i++)
		columns[i].number = (int16) (i < stored ? DatumGetInt16(numbers[i]) : i + 1);
	return columns;
}
