/*
 * sql.c
 *		Running parameterized SQL on our own tables, with cached plans.
 *
 * Each call connects to SPI and disconnects again, so callers need not manage SPI.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "executor/spi.h"
#include "jit/jit.h"
#include "optimizer/cost.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "db/extension.h"
#include "db/plans.h"
#include "db/sql.h"

#define CURSOR_BATCH 200

typedef struct CachedPlanEntry
{
	const char *statement;
	SPIPlanPtr plan;
} CachedPlanEntry;

/* One mode for each of sql_read, sql_exec, sql_exec_active, sql_bulk and sql_cursor. */
typedef enum RunMode
{
	MODE_READ,
	MODE_EXEC,
	MODE_EXEC_ACTIVE,
	MODE_BULK,
	MODE_CURSOR
} RunMode;

struct SqlCursor
{
	Portal portal; /* NULL once the last batch is fetched */
	MemoryContext batch_context;
	SqlRows batch;
	int64 next; /* the position in "batch" of the next row */
};

/* Return a statement's plan.  It is prepared at its first use, and lasts for the session. */
static SPIPlanPtr
get_plan(const char *statement, int count, Oid *types, RunMode mode)
{
	static HTAB *plans;
	int planning = mode >= MODE_BULK ? CURSOR_OPT_CUSTOM_PLAN : CURSOR_OPT_GENERIC_PLAN;
	CachedPlanEntry *entry;
	SPIPlanPtr plan;

	if (plans == NULL)
	{
		HASHCTL control = {.keysize = sizeof(char *), .entrysize = sizeof(CachedPlanEntry)};

		plans = hash_create("catalog plans", 64, &control, HASH_ELEM | HASH_BLOBS);
	}

	entry = hash_search(plans, &statement, HASH_FIND, NULL);
	if (entry != NULL)
		return entry->plan;

	plan = SPI_prepare_cursor(statement, count, types, planning | CURSOR_OPT_NO_SCROLL);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\"", statement);
	entry = hash_search(plans, &statement, HASH_ENTER, NULL);
	entry->plan = plan;
	return plan;
}

/* Move SPI's last result into the owner's memory context, so that it outlives SPI_finish. */
static SqlRows
take_result(MemoryContext owner)
{
	SqlRows rows = {.count = (int64) SPI_processed};

	if (SPI_tuptable != NULL)
	{
		MemoryContextSetParent(SPI_tuptable->tuptabcxt, owner);
		rows.tuples = SPI_tuptable->vals;
		rows.description = SPI_tuptable->tupdesc;
	}
	return rows;
}

/* Run a statement.  A cursor is returned in *portal, and any other result in *rows. */
static void
execute(const char *statement, const SqlArg *args, RunMode mode, SqlRows *rows, Portal *portal)
{
	MemoryContext caller = CurrentMemoryContext;
	Oid types[SQL_MAX_ARGS];
	Datum values[SQL_MAX_ARGS];
	char nulls[SQL_MAX_ARGS];
	SPIPlanPtr plan;
	int count = 0;

	for (; OidIsValid(args[count].type); count++)
	{
		if (count == SQL_MAX_ARGS)
			elog(ERROR, "too many arguments for \"%s\"", statement);
		types[count] = args[count].type;
		values[count] = args[count].value;
		nulls[count] = args[count].isnull ? 'n' : ' ';
	}

	extension_require_own_version();
	plans_discard_outgrown();
	SPI_connect();
	plan = get_plan(statement, count, types, mode);
	if (mode == MODE_CURSOR)
		*portal = SPI_cursor_open(NULL, plan, values, nulls, false);
	else if (SPI_execute_snapshot(plan, values, nulls,
								  mode == MODE_EXEC_ACTIVE ? GetActiveSnapshot() : InvalidSnapshot,
								  InvalidSnapshot, mode == MODE_READ, true, 0) >= 0)
		*rows = take_result(caller);
	else
		elog(ERROR, "could not run \"%s\"", statement);
	SPI_finish();
}

/*
 * Run a statement with sequential scans disabled, and with index scans and nested loops enabled
 * whatever the session has set. Our statements find their rows by key, and one plan serves all
 * keys, however skewed or outdated the statistics are. JIT is off too: a sequential scan that
 * cannot be avoided gets a huge cost when it is disabled, and that cost would trigger JIT.
 */
static void
execute_with_indexes(const char *statement, const SqlArg *args, RunMode mode, SqlRows *rows,
					 Portal *portal)
{
	bool saved_seqscan = enable_seqscan;
	bool saved_indexscan = enable_indexscan;
	bool saved_nestloop = enable_nestloop;
	bool saved_jit = jit_enabled;

	enable_seqscan = false;
	enable_indexscan = true;
	enable_nestloop = true;
	jit_enabled = false;
	PG_TRY();
	{
		execute(statement, args, mode, rows, portal);
	}
	PG_FINALLY();
	{
		enable_seqscan = saved_seqscan;
		enable_indexscan = saved_indexscan;
		enable_nestloop = saved_nestloop;
		jit_enabled = saved_jit;
	}
	PG_END_TRY();
}

SqlRows
sql_run_read(const char *statement, const SqlArg *args)
{
	SqlRows rows;

	execute_with_indexes(statement, args, MODE_READ, &rows, NULL);
	return rows;
}

SqlRows
sql_run_exec(const char *statement, const SqlArg *args)
{
	SqlRows rows;

	execute_with_indexes(statement, args, MODE_EXEC, &rows, NULL);
	return rows;
}

SqlRows
sql_run_exec_active(const char *statement, const SqlArg *args)
{
	SqlRows rows;

	execute_with_indexes(statement, args, MODE_EXEC_ACTIVE, &rows, NULL);
	return rows;
}

SqlRows
sql_run_bulk(const char *statement, const SqlArg *args)
{
	SqlRows rows;

	execute_with_indexes(statement, args, MODE_BULK, &rows, NULL);
	return rows;
}

SqlCursor *
sql_run_cursor(const char *statement, const SqlArg *args)
{
	SqlCursor *cursor = palloc0(sizeof(SqlCursor));

	cursor->batch_context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog cursor", ALLOCSET_SMALL_SIZES);
	execute_with_indexes(statement, args, MODE_CURSOR, NULL, &cursor->portal);
	return cursor;
}

bool
sql_cursor_next(SqlCursor *cursor, SqlRow *row)
{
	if (cursor->next == cursor->batch.count && cursor->portal != NULL)
	{
		MemoryContextReset(cursor->batch_context);
		SPI_connect();
		SPI_cursor_fetch(cursor->portal, true, CURSOR_BATCH);
		cursor->batch = take_result(cursor->batch_context);
		cursor->next = 0;
		if (cursor->batch.count < CURSOR_BATCH)
		{
			SPI_cursor_close(cursor->portal);
			cursor->portal = NULL;
		}
		SPI_finish();
	}
	if (cursor->next >= cursor->batch.count || cursor->batch.tuples == NULL)
		return false;
	*row = sql_row(cursor->batch, cursor->next++);
	return true;
}

bool
row_is_null(SqlRow row, int column)
{
	Assert(column >= 0 && column < row.description->natts);
	return heap_attisnull(row.tuple, column + 1, row.description);
}

Datum
row_datum(SqlRow row, int column)
{
	bool isnull;
	Datum value = SPI_getbinval(row.tuple, row.description, column + 1, &isnull);

	Assert(column >= 0 && column < row.description->natts);
	return isnull ? (Datum) 0 : value;
}

bool
row_bool(SqlRow row, int column)
{
	return DatumGetBool(row_datum(row, column));
}

int32
row_int4(SqlRow row, int column)
{
	return DatumGetInt32(row_datum(row, column));
}

int64
row_int8(SqlRow row, int column)
{
	return row_is_null(row, column) ? 0 : DatumGetInt64(row_datum(row, column));
}

char *
row_text(SqlRow row, int column)
{
	return row_is_null(row, column) ? NULL : TextDatumGetCString(row_datum(row, column));
}

Jsonb *
row_jsonb(SqlRow row, int column)
{
	return row_is_null(row, column) ? NULL : DatumGetJsonbP(row_datum(row, column));
}

void
snapshot_push_fresh(void)
{
	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
}
