/*
 * keyed.c
 *		Reading rows by one key, with their text left where it lies.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/array.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "search/keyed.h"

Keyed
keyed_begin(const char *name, const char *index, const char *const *columns)
{
	return (Keyed){.probe = {.table_name = name, index, 1, CurrentMemoryContext}, columns};
}

bool
keyed_next(Keyed *table)
{
	return probe_next(&table->probe, table->width) != NULL;
}

void
keyed_start(Keyed *table, Datum key)
{
	probe_start(&table->probe, key, 0);
	if (table->width > 0)
		return;
	for (int i = 0; table->columns[i] != NULL; i++)
	{
		table->places[i] = SPI_fnumber(RelationGetDescr(table->probe.table), table->columns[i]) - 1;
		if (table->places[i] < 0)
			elog(ERROR, "table \"%s\" has no column \"%s\"", table->probe.table_name,
				 table->columns[i]);
		table->width = Max(table->width, table->places[i] + 1);
	}
}

bool
keyed_find(Keyed *table, Datum key)
{
	keyed_start(table, key);
	return keyed_next(table);
}

Span
keyed_text(const Keyed *table, int column)
{
	const text *value;

	if (keyed_is_null(table, column))
		return (Span){0};
	value = DatumGetTextPP(keyed_value(table, column));
	return (Span){VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value)};
}

Span *
keyed_texts(const Keyed *table, int column, int *count)
{
	ArrayType *array = DatumGetArrayTypeP(keyed_value(table, column));
	const bits8 *present = ARR_NULLBITMAP(array);
	const char *at = array_data(array);
	Span *texts;

	*count = ARR_NDIM(array) == 0 ? 0 : ARR_DIMS(array)[0];
	texts = palloc0(*count * sizeof(Span));
	for (int i = 0; i < *count; i++)
	{
		if (present != NULL && (present[i / 8] & (1 << (i % 8))) == 0)
			continue;
		texts[i] = (Span){VARDATA_ANY(at), (int) VARSIZE_ANY_EXHDR(at)};
		at += INTALIGN(VARSIZE_ANY(at));
	}
	return texts;
}

void
keyed_end(Keyed *table)
{
	probe_close(&table->probe);
}
