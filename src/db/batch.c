/*
 * batch.c
 *		Writing many rows with few statements.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/memutils.h"

#include "base/limits.h"
#include "db/batch.h"

/* A batch is flushed when it reaches either limit. */
#define BATCH_ROWS 500
#define BATCH_BYTES (4 * MEBIBYTE)

/*
 * The limit in bytes for batch_create_inserts. Its statements are planned only once, so a flush is
 * cheap, and batches small enough for the CPU cache are fastest.
 */
#define INSERT_BATCH_BYTES (32 * 1024)

struct RowBatch
{
	const char *const *statements;
	SqlRows (*run)(const char *statement, const SqlArg *args);
	size_t byte_limit;
	SqlArg args[SQL_MAX_ARGS + 1]; /* the rows, the fixed arguments, and a zeroed one */
	MemoryContext context;
	MemoryContext rows_context; /* reset after each flush */
	TupleDesc description;		/* taken from the first row */
	int count;
	size_t bytes;
	Datum rows[BATCH_ROWS];
};

RowBatch *
batch_create(const char *const *statements, const SqlArg *fixed)
{
	RowBatch *batch = palloc0(sizeof(RowBatch));

	batch->statements = statements;
	batch->run = sql_run_bulk;
	batch->byte_limit = BATCH_BYTES;
	for (int i = 0; OidIsValid(fixed[i].type); i++)
	{
		Assert(i + 1 < SQL_MAX_ARGS);
		batch->args[i + 1] = fixed[i];
	}
	batch->context = CurrentMemoryContext;
	batch->rows_context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog batch", ALLOCSET_DEFAULT_SIZES);
	return batch;
}

RowBatch *
batch_create_inserts(const char *const *statements, const SqlArg *fixed)
{
	RowBatch *batch = batch_create(statements, fixed);

	batch->run = sql_run_exec;
	batch->byte_limit = INSERT_BATCH_BYTES;
	return batch;
}

/* Register an anonymous record type that has the types of these values. */
static TupleDesc
describe_row(const SqlArg *values, int count)
{
	TupleDesc description = CreateTemplateTupleDesc(count);

	for (int i = 0; i < count; i++)
		TupleDescInitEntry(description, i + 1, NULL, values[i].type, -1, 0);
	return BlessTupleDesc(description);
}

void
batch_add_row(RowBatch *batch, const SqlArg *values)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->context);
	Datum datums[SQL_MAX_ARGS];
	bool nulls[SQL_MAX_ARGS];
	HeapTuple row;
	int count = 0;

	for (; OidIsValid(values[count].type); count++)
	{
		Assert(count < SQL_MAX_ARGS);
		Assert(batch->description == NULL ||
			   (count < batch->description->natts &&
				TupleDescAttr(batch->description, count)->atttypid == values[count].type));
		datums[count] = values[count].value;
		nulls[count] = values[count].isnull;
	}
	if (batch->description == NULL)
		batch->description = describe_row(values, count);

	Assert(count == batch->description->natts && batch->count < BATCH_ROWS);
	MemoryContextSwitchTo(batch->rows_context);
	row = heap_form_tuple(batch->description, datums, nulls);
	batch->rows[batch->count++] = HeapTupleGetDatum(row);
	batch->bytes += row->t_len;
	MemoryContextSwitchTo(caller);

	if (batch->count == BATCH_ROWS || batch->bytes >= batch->byte_limit)
		batch_flush(batch);
}

void
batch_flush(RowBatch *batch)
{
	MemoryContext caller;

	if (batch->count == 0)
		return;

	caller = MemoryContextSwitchTo(batch->rows_context);
	batch->args[0] = arg_datum(RECORDARRAYOID,
							   PointerGetDatum(construct_array(batch->rows, batch->count, RECORDOID,
															   -1, false, TYPALIGN_DOUBLE)));
	for (int i = 0; batch->statements[i] != NULL; i++)
		batch->run(batch->statements[i], batch->args);
	MemoryContextSwitchTo(caller);

	MemoryContextReset(batch->rows_context);
	batch->count = 0;
	batch->bytes = 0;
}
