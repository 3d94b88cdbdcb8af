/*
 * sorter.c
 *		Sorting records in bounded memory, spilling to temporary files.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/datum.h"
#include "utils/tuplesort.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "db/sorter.h"

/* A sort uses this in place of work_mem, so that a scan's memory does not depend on who runs it. */
#define SORT_MEMORY_KB (32 * 1024)

struct RecordSorter
{
	Tuplesortstate *state; /* NULL if the records come from sorted_file */
	SpillFile *sorted_file;
	MemoryContext context;
	bool sorted;
	void *next; /* the record that was peeked at, or NULL */
};

RecordSorter *
sorter_begin(void)
{
	RecordSorter *sorter = palloc0(sizeof(RecordSorter));
	Oid less_than = lookup_type_cache(BYTEAOID, TYPECACHE_LT_OPR)->lt_opr;

	sorter->state = tuplesort_begin_datum(BYTEAOID, less_than, InvalidOid, false, SORT_MEMORY_KB,
										  NULL, TUPLESORT_NONE);
	sorter->context = CurrentMemoryContext;
	return sorter;
}

RecordSorter *
sorter_of_spill(SpillFile *file)
{
	RecordSorter *sorter;

	if (spill_is_sorted(file))
	{
		sorter = palloc(sizeof(RecordSorter));
		*sorter = (RecordSorter){.sorted_file = file, .sorted = true};
		return sorter;
	}
	sorter = sorter_begin();
	for (Datum record; spill_next(file, &record);)
		sorter_put(sorter, record);
	return sorter;
}

void
sorter_put(RecordSorter *sorter, Datum record)
{
	Assert(!sorter->sorted);
	tuplesort_putdatum(sorter->state, record, false);
}

/* Return the next record, or NULL at the end.  One from the tuplesort must be freed. */
static void *
read_next(RecordSorter *sorter)
{
	MemoryContext caller;
	Datum value;
	bool isnull;
	bool found;

	if (sorter->sorted_file != NULL)
		return spill_next(sorter->sorted_file, &value) ? DatumGetPointer(value) : NULL;
	caller = MemoryContextSwitchTo(sorter->context);
	if (!sorter->sorted)
		tuplesort_performsort(sorter->state);
	sorter->sorted = true;
	found = compat_sorted_copy(sorter->state, &value, &isnull);
	MemoryContextSwitchTo(caller);
	return found ? DatumGetPointer(value) : NULL;
}

bool
sorter_peek(RecordSorter *sorter, RecordReader *record)
{
	if (sorter->next == NULL)
		sorter->next = read_next(sorter);
	if (sorter->next != NULL)
		*record = record_open(PointerGetDatum(sorter->next));
	return sorter->next != NULL;
}

RecordReader
sorter_take(RecordSorter *sorter)
{
	Datum copy;

	Assert(sorter->next != NULL);
	copy = datumCopy(PointerGetDatum(sorter->next), false, -1);
	if (sorter->state != NULL)
		pfree(sorter->next);
	sorter->next = NULL;
	return record_open(copy);
}

void
sorter_end(RecordSorter *sorter)
{
	if (sorter->state != NULL)
		tuplesort_end(sorter->state);
	pfree(sorter);
}
