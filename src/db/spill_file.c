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

/* Records that differ only after this many bytes count as not sorted. */
#define COMPARED_BYTES 256

struct SpillFile
{
	Tuplestorestate *store;
	TupleTableSlot *slot;
	MemoryContext context;
	bool is_sorted;
	char last[COMPARED_BYTES]; /* the start of the last record */
	size_t last_length;		   /* 0 before the first record */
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
	file->is_sorted = true;
	file->last_length = 0;
	return file;
}

/* Clear is_sorted unless this record is known to sort after the last one. */
static void
check_order(SpillFile *file, RecordReader record)
{
	size_t length = Min(record.end - record.at, COMPARED_BYTES);

	if (length == 0 || (file->last_length > 0 &&
						memcmp(file->last, record.at, Min(file->last_length, length)) >= 0))
		file->is_sorted = false;
	memcpy(file->last, record.at, length);
	file->last_length = length;
}

void
spill_put(SpillFile *file, Datum record)
{
	bool isnull = false;

	if (file->is_sorted)
		check_order(file, record_open(record));
	tuplestore_putvalues(file->store, file->slot->tts_tupleDescriptor, &record, &isnull);
}

bool
spill_is_sorted(const SpillFile *file)
{
	return file->is_sorted;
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
