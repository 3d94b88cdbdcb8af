/*
 * space_counts.c
 *		Keeping the counts of datasets in each space (a database or schema), for writer.c.
 *
 * Datasets come in the order of their paths, so the changes of one space are added up here and
 * then written as one row. Each open writer has rows of its own, so the counts make nobody wait.
 * scan/counts.sql explains the table.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/memutils.h"

#include "db/batch.h"
#include "json/arguments.h"
#include "scan/space_counts.h"
#include "scan/write_locks.h"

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
	int32 slot;
	RowBatch *changes;			 /* NULL if the connection's counts are not kept */
	bool has_late_time;			 /* a space's registered_at may be later than its datasets give */
	MemoryContext space_context; /* holds "space" */
	NamePath space;				 /* the one that "change" is of */
	SpaceChange change;
};

/* A change counts in its space and all above it. $2 is the time, $4 the part, $5 the slot. */
static const char *const add_sql[] = {
	"INSERT INTO catalog_store.space_count AS s "
	"SELECT $3, depth, $4, coalesce(sum(r.datasets) FILTER (WHERE cardinality(r.path) = depth), 0), "
	"  sum(r.datasets), sum(r.scanned), sum(r.operations), "
	"  CASE WHEN bool_or(r.is_registered) THEN $2 END, r.path[:depth], $5 "
	"FROM unnest($1) AS r (path text[], datasets bigint, scanned bigint, operations bigint, "
	"  is_registered boolean), generate_series(0, cardinality(r.path)) AS depth "
	"GROUP BY depth, r.path[:depth] "
	"ON CONFLICT (connection_id, depth, path, slot, part) DO UPDATE "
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
space_counter_begin(int32 connection, int32 slot, TimestampTz at)
{
	SpaceCounter *counter = palloc0(sizeof(SpaceCounter));
	int32 part = (int32) (count_earlier_writers() / WRITERS_PER_PART);
	SqlRows is_kept = sql_exec("SELECT catalog_store.prepare_space_counts($1, $2, $3)",
							   arg_int4(connection), arg_int4(slot), arg_bool(part == 0));

	counter->connection = connection;
	counter->slot = slot;
	if (row_bool(sql_row(is_kept, 0), 0))
		counter->changes = batch_create_inserts(
			add_sql, (const SqlArg[]){
						 arg_time(at), arg_int4(connection), arg_int4(part), arg_int4(slot), {0}});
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
	if (!dataset.is_live || dataset.class != CLASS_DATA)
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
	bool was_data = before.type != NULL && before.class == CLASS_DATA;
	bool is_registered_data = after.class == CLASS_DATA && !after.scanned;

	Assert(path.length > 0 && after.type != NULL);
	if (counter->changes == NULL || (!was_data && after.class != CLASS_DATA))
		return;
	if (path_compare(space, counter->space) != 0)
		enter_space(counter, space);
	if (was_data)
		add_dataset(&counter->change, before, -1);
	add_dataset(&counter->change, after, 1);
	counter->change.is_registered |= is_dated && is_registered_data;
	counter->has_late_time |= was_data && !before.scanned && !is_registered_data;
}

void
space_counter_end(SpaceCounter *counter)
{
	if (counter->changes != NULL)
	{
		write_change(counter);
		batch_flush(counter->changes);
	}

	/* Counting again replaces the rows of every slot, so it takes the whole connection. */
	if (counter->has_late_time && counter->slot == WHOLE_CONNECTION_SLOT)
		sql_exec("SELECT catalog_store.recount_spaces($1)", arg_int4(counter->connection));
	MemoryContextDelete(counter->space_context);
}
