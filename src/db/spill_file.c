/*
 * spill_file.c
 *		A sequence of records that is written once and read once, and spills to disk.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "utils/tuplestore.h"

#include "db/spill_file.h"

/*
 * The memory that a spill file uses before it goes to disk. It is small because a scan of all
 * connections has spill files open for each of them.
 */
#define SPILL_MEMORY_KB 128

struct SpillFile
{
	Tuplestorestate *store;
	TupleTableSlot *slot;
	MemoryContext context;
};

SpillFile *
spill_begin(void)
{
	SpillFile *file = palloc(sizeof(SpillFile));
	TupleDesc description = CreateTemplateTupleDesc(1);

	TupleDescInitEntry(description, 1, "record", BYTEAOID, -1, 0);
	file->store = tuplestore_begin_heap(false, false, SPILL_MEMORY_KB);
	file->slot = MakeSingleTupleTableSlot(description, &TTSOpsMinimalTuple);
	file->context = CurrentMemoryContext;
	return file;
}

void
spill_put(SpillFile *file, Datum record)
{
	bool isnull = false;

	tuplestore_putvalues(file->store, file->slot->tts_tupleDescriptor, &record, &isnull);
}

bool
spill_next(SpillFile *file, Datum *record)
{
	/* The slot frees each record at the next call, so it must not be in the caller's context. */
	MemoryContext caller = MemoryContextSwitchTo(file->context);
	bool found = tuplestore_gettupleslot(file->store, true, false, file->slot);
	bool isnull;

	MemoryContextSwitchTo(caller);
	if (found)
		*record = slot_getattr(file->slot, 1, &isnull);
	return found;
}

void
spill_end(SpillFile *file)
{
	ExecDropSingleTupleTableSlot(file->slot);
	tuplestore_end(file->store);
}
