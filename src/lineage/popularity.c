/*
 * popularity.c
 *		Counting how often calls read each dataset, and who made those calls.
 *
 * Reads are counted by dataset, day and reader in the table dataset_use.  So catalog_fetch
 * stays fast however many calls there were, and the counts remain when old calls are deleted.
 * A writer that finds a count's row locked inserts another row instead of waiting, and the
 * queries here add such rows up.
 */
#include "postgres.h"

#include "access/xact.h"

#include "base/limits.h"
#include "lineage/popularity.h"

#define COUNTED_DAYS 30

/* clang-format off */
enum {USE_SERIAL, USE_CALLS, USE_LAST_READ_AT, USE_DAY};

static const char *const use_columns[] = {"serial", "calls", "last_read_at", "day", NULL};
/* clang-format on */

static int32
day_of(TimestampTz at)
{
	return (int32) (at / USECS_PER_DAY);
}

static int32
first_counted_day(void)
{
	return day_of(GetCurrentStatementStartTimestamp()) - COUNTED_DAYS;
}

/*
 * The query raises the count, or inserts a count of 1.  It returns a row only if the new count
 * is not a power of two, which is what "calls & (calls - 1) <> 0" tests.
 */
bool
popularity_count(const char *dataset_ref, const char *reader, TimestampTz at)
{
	SqlRows rows;

	if (day_of(at) < first_counted_day())
		return false;
	rows = sql_exec(
		"WITH counted AS ("
		"  UPDATE catalog_store.dataset_use "
		"  SET calls = calls + 1, last_read_at = greatest(last_read_at, $4) WHERE serial = ("
		"    SELECT serial FROM catalog_store.dataset_use "
		"    WHERE catalog_store.same_ref(ref, $1) AND day = $2 AND reader = $3 COLLATE \"C\" "
		"    LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) "
		"  RETURNING calls), added AS ( "
		"INSERT INTO catalog_store.dataset_use (ref, day, reader, last_read_at, calls) "
		"SELECT $1, $2, $3, $4, 1 WHERE NOT EXISTS (SELECT FROM counted)) "
		"SELECT FROM counted WHERE calls & (calls - 1) <> 0",
		arg_text(dataset_ref), arg_int4(day_of(at)), arg_text(reader), arg_time(at));
	return rows.count == 0;
}

void
popularity_lookup_init(Lookup *uses)
{
	lookup_init(uses, "dataset_use", "dataset_use_ref", 1, use_columns);
}

int64
popularity_in(Lookup *uses, Datum dataset_ref)
{
	int32 first_day = first_counted_day();
	int64 calls = 0;

	for (lookup_start(uses, dataset_ref); lookup_next(uses);)
	{
		if (DatumGetInt32(uses->values[USE_DAY]) >= first_day)
			calls += DatumGetInt64(uses->values[USE_CALLS]);
	}
	return calls;
}

int64
popularity_of(const char *dataset_ref)
{
	Lookup uses;
	int64 calls;

	popularity_lookup_init(&uses);
	calls = popularity_in(&uses, CStringGetTextDatum(dataset_ref));
	lookup_close(&uses);
	return calls;
}

/*
 * "day + 0" keeps the planner from using the index on day, which would read every dataset's
 * rows.
 */
void
popularity_build_readers(JsonbBuilder *out, const char *key, const List *dataset_refs)
{
	SqlRows rows = sql_read("SELECT reader, sum(calls)::bigint, max(last_read_at) "
							"FROM catalog_store.dataset_use "
							"WHERE catalog_store.ref_among(ref, $1) AND day + 0 >= $2 "
							"GROUP BY reader ORDER BY 3 DESC, 1 LIMIT $3",
							arg_datum(TEXTARRAYOID, text_array_of_list(dataset_refs)),
							arg_int4(first_counted_day()), arg_int4(MAX_LISTED_READERS));

	build_array(out, key);
	for (int64 i = 0; i < rows.count; i++)
	{
		build_object(out, NULL);
		build_column(out, "reader", sql_row(rows, i), 0);
		build_column(out, "reads", sql_row(rows, i), 1);
		build_column(out, "last_read_at", sql_row(rows, i), 2);
		build_end(out);
	}
	build_end(out);
}

int64
popularity_expire(int limit)
{
	return sql_exec("DELETE FROM catalog_store.dataset_use WHERE serial = ANY (ARRAY("
					"  SELECT serial FROM catalog_store.dataset_use WHERE day < $1 "
					"  LIMIT $2 FOR UPDATE SKIP LOCKED))",
					arg_int4(first_counted_day()), arg_int4(limit))
		.count;
}
