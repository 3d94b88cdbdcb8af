/*
 * loader.c
 *		Inserting many rows into one of our tables, without a statement.
 *
 * Rows go in as logical replication applies them.  A batch would copy a wide row
 * five times on its way through an array and unnest().
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "db/extension.h"
#include "db/loader.h"

/* Where a column's value comes from.  With neither, it is null. */
typedef struct ColumnSource
{
	int position; /* among the given values, or -1 */
	ExprState *default_value;
} ColumnSource;

struct Loader
{
	Relation table;
	EState *executor;
	ResultRelInfo *target;
	TupleTableSlot *row;
	ColumnSource *sources; /* one for each column of the table */
	int identity;		   /* that column's place in the row */
};

static void
find_sources(Loader *loader, const char *const *columns)
{
	TupleDesc description = RelationGetDescr(loader->table);

	loader->sources = palloc(description->natts * sizeof(ColumnSource));
	for (int i = 0; i < description->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(description, i);
		ColumnSource *source = &loader->sources[i];

		*source = (ColumnSource){-1, NULL};
		for (int given = 0; columns[given] != NULL; given++)
		{
			if (strcmp(columns[given], NameStr(column->attname)) == 0)
				source->position = given;
		}
		if (source->position < 0 && !column->attisdropped && !column->attgenerated)
			source->default_value = ExecPrepareExpr(
				(Expr *) build_column_default(loader->table, i + 1), loader->executor);
		if (column->attidentity)
			loader->identity = i;
	}
}

Loader *
loader_begin(const char *table, const char *const *columns)
{
	Loader *loader = palloc0(sizeof(Loader));
	MemoryContext caller;

	PreventCommandIfReadOnly("INSERT");
	extension_require_own_version();
	PushActiveSnapshot(GetTransactionSnapshot());
	loader->executor = CreateExecutorState();
	caller = MemoryContextSwitchTo(loader->executor->es_query_cxt);

	loader->table =
		table_openrv(makeRangeVar("catalog_store", pstrdup(table), -1), RowExclusiveLock);
	loader->target = makeNode(ResultRelInfo);
	InitResultRelInfo(loader->target, loader->table, 0, NULL, 0);
	ExecOpenIndices(loader->target, false);
	loader->executor->es_opened_result_relations = list_make1(loader->target);
	loader->row =
		ExecInitExtraTupleSlot(loader->executor, RelationGetDescr(loader->table), &TTSOpsVirtual);
	find_sources(loader, columns);

	MemoryContextSwitchTo(caller);
	AfterTriggerBeginQuery();
	return loader;
}

void
loader_insert_row(Loader *loader, const SqlArg *values)
{
	ExprContext *evaluation = GetPerTupleExprContext(loader->executor);
	TupleTableSlot *row = loader->row;
	MemoryContext caller;

	ExecClearTuple(row);
	ResetExprContext(evaluation);
	caller = MemoryContextSwitchTo(evaluation->ecxt_per_tuple_memory);
	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
	{
		const ColumnSource *source = &loader->sources[i];

		row->tts_isnull[i] = source->position < 0 || values[source->position].isnull;
		if (source->position >= 0)
			row->tts_values[i] = values[source->position].value;
		else if (source->default_value != NULL)
			row->tts_values[i] =
				ExecEvalExpr(source->default_value, evaluation, &row->tts_isnull[i]);
	}
	ExecSimpleRelationInsert(loader->target, loader->executor, ExecStoreVirtualTuple(row));
	MemoryContextSwitchTo(caller);
}

int64
loader_last_id(const Loader *loader)
{
	return DatumGetInt64(loader->row->tts_values[loader->identity]);
}

void
loader_end(Loader *loader)
{
	AfterTriggerEndQuery(loader->executor);
	ExecResetTupleTable(loader->executor->es_tupleTable, false);
	ExecCloseResultRelations(loader->executor);
	FreeExecutorState(loader->executor);
	table_close(loader->table, NoLock);
	PopActiveSnapshot();
	CommandCounterIncrement();
}
