/*
 * space_counts.c
 *		Keeping the counts of datasets in each space (a database or schema), for writer.c.
 *
 * Datasets come in the order of their paths, so the changes of one space are added up here and
 * then written as one row. A connection has one writer at a time, so the counts make nobody wait.
 * scan/counts.sql explains the table.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/memutils.h"

#include "db/batch.h"
#include "json/arguments.h"
#include "scan/space_counts.h"

#define WRITERS_PER_PART 50

typedef struct SpaceChange
{
	int64 datasets;
	int64 scanned;
	int64 operations;
	bool is_registered; /* a dataset that no scan has seen was changed */
} SpaceChange;

struct SpaceCounter
{
	int32 connection;
	RowBatch *changes;
	bool must_recount;
	MemoryContext space_context; /* holds "space" */
	NamePath space;				 /* the one that "change" is of */
	SpaceChange change;
};

/* A change counts in its own space and in all above it. $2 is the time, and $4 the part. */
static const char *const add_sql[] = {
	"INSERT INTO catalog_store.space_count AS s "
	"SELECT $3, depth, $4, coalesce(sum(r.datasets) FILTER (WHERE cardinality(r.path) = depth), 0), "
	"  sum(r.datasets), sum(r.scanned), sum(r.operations), "
	"  CASE WHEN bool_or(r.is_registered) THEN $2 END, r.path[:depth] "
	"FROM unnest($1) AS r (path text[], datasets bigint, scanned bigint, operations bigint, "
	"  is_registered boolean), generate_series(0, cardinality(r.path)) AS depth "
	"GROUP BY depth, r.path[:depth] "
	"ON CONFLICT (connection_id, depth, path, part) DO UPDATE "
	"SET direct = s.direct + excluded.direct, datasets = s.datasets + excluded.datasets, "
	"  scanned = s.scanned + excluded.scanned, operations = s.operations + excluded.operations, "
	"  registered_at = greatest(s.registered_at, excluded.registered_at)",
	NULL};

static bool
is_operation(const char *type)
{
	return strcmp(type, "operation") == 0 || strcmp(type, "query") == 0 ||
		   strcmp(type, "mutation") == 0;
}

PG_FUNCTION_INFO_V1(catalog_store_is_operation);
Datum
catalog_store_is_operation(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(is_operation(optional_text_argument(fcinfo, 0)));
}

/* Return how many writers this transaction has begun before this one. */
static int64
count_earlier_writers(void)
{
	static FullTransactionId transaction;
	static int64 writers;

	if (!FullTransactionIdEquals(transaction, GetTopFullTransactionId()))
		writers = 0;
	transaction = GetTopFullTransactionId();
	return writers++;
}

SpaceCounter *
space_counter_begin(int32 connection, TimestampTz at)
{
	SpaceCounter *counter = palloc0(sizeof(SpaceCounter));
	int32 part = (int32) (count_earlier_writers() / WRITERS_PER_PART);

	sql_exec("SELECT catalog_store.prepare_space_counts($1, $2)", arg_int4(connection),
			 arg_bool(part == 0));
	counter->connection = connection;
	counter->changes = batch_create_inserts(
		add_sql, (const SqlArg[]){arg_time(at), arg_int4(connection), arg_int4(part), {0}});
	counter->space_context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog counted space", ALLOCSET_SMALL_SIZES);
	return counter;
}

static void
write_change(SpaceCounter *counter)
{
	const SpaceChange *change = &counter->change;

	if (change->datasets != 0 || change->scanned != 0 || change->operations != 0 ||
		change->is_registered)
		batch_add(counter->changes, arg_texts(counter->space.parts, counter->space.length),
				  arg_int8(change->datasets), arg_int8(change->scanned),
				  arg_int8(change->operations), arg_bool(change->is_registered));
	counter->change = (SpaceChange){0};
}

static void
enter_space(SpaceCounter *counter, NamePath space)
{
	MemoryContext caller;

	write_change(counter);
	MemoryContextReset(counter->space_context);
	caller = MemoryContextSwitchTo(counter->space_context);
	counter->space = path_copy(space);
	MemoryContextSwitchTo(caller);
}

static void
add_dataset(SpaceChange *change, CountedDataset dataset, int sign)
{
	if (!dataset.is_live)
		return;
	change->datasets += sign;
	change->scanned += dataset.scanned ? sign : 0;
	change->operations += is_operation(dataset.type) ? sign : 0;
}

void
space_counter_add(SpaceCounter *counter, NamePath path, CountedDataset before, CountedDataset after,
				  bool is_dated)
{
	NamePath space = {path.length - 1, path.parts};

	Assert(path.length > 0 && after.type != NULL);
	counter->must_recount |= before.type != NULL && before.class != after.class;
	if (after.class != CLASS_DATA)
		return;
	if (path_compare(space, counter->space) != 0)
		enter_space(counter, space);
	add_dataset(&counter->change, before, -1);
	add_dataset(&counter->change, after, 1);
	counter->change.is_registered |= is_dated && !after.scanned;

	/* When a scan takes a registered dataset over, registered_at may go back to another's time. */
	counter->must_recount |= before.type != NULL && !before.scanned && after.scanned;
}

void
space_counter_end(SpaceCounter *counter)
{
	write_change(counter);
	batch_flush(counter->changes);
	if (counter->must_recount)
		sql_exec("SELECT catalog_store.recount_spaces($1)", arg_int4(counter->connection));
	MemoryContextDelete(counter->space_context);
}
