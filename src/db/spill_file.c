/*
 * spill_file.c
 *		Records put aside in order, on disk once they are many.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "utils/tuplestore.h"

#include "db/spill_file.h"

/* Small, because a scan of all connections holds one shelf for each. */
#define SHELF_MEMORY_KB 128

struct SpillFile
{
	Tuplestorestate *store;
	TupleTableSlot *slot;
	MemoryContext context;
};

SpillFile *
spill_begin(void)
{
	SpillFile *shelf = palloc(sizeof(SpillFile));
	TupleDesc description = CreateTemplateTupleDesc(1);

	TupleDescInitEntry(description, 1, "record", BYTEAOID, -1, 0);
	shelf->store = tuplestore_begin_heap(false, false, SHELF_MEMORY_KB);
	shelf->slot = MakeSingleTupleTableSlot(description, &TTSOpsMinimalTuple);
	shelf->context = CurrentMemoryContext;
	return shelf;
}

void
spill_put(SpillFile *shelf, Datum record)
{
	bool isnull = false;

	tuplestore_putvalues(shelf->store, shelf->slot->tts_tupleDescriptor, &record, &isnull);
}

bool
spill_next(SpillFile *shelf, Datum *record)
{
	/* The slot frees each record at the next call, so the caller's context must not hold it. */
	MemoryContext caller = MemoryContextSwitchTo(shelf->context);
	bool found = tuplestore_gettupleslot(shelf->store, true, false, shelf->slot);
	bool isnull;

	MemoryContextSwitchTo(caller);
	if (found)
		*record = slot_getattr(shelf->slot, 1, &isnull);
	return found;
}

void
spill_end(SpillFile *shelf)
{
	ExecDropSingleTupleTableSlot(shelf->slot);
	tuplestore_end(shelf->store);
}
